package game

import (
	"cmp"
	"strconv"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
)

// The teams. Blue attacks the goal at positive X.
const (
	Blue netsys.Team = 1 + iota
	Orange
)

func opponent(team netsys.Team) netsys.Team { return Blue + Orange - team }

// Driver names a car's player.
type Driver struct {
	Name string `net:"max=16"`
}

const maxName = 16

// join gives a player a car on the smaller team.
func join(g *netsys.Game, pitch *pitch, p *netsys.Player) {
	var sizes [Orange + 1]int
	for other := range g.Players() {
		sizes[other.Team()]++
	}
	team := Blue
	if sizes[Orange] < sizes[Blue] {
		team = Orange
	}
	e, c := ecs.NewView[car](g.World()).Spawn()
	c.lineUp(pitch.sides[team], sizes[team])
	name := cmp.Or(netsys.Printable(p.Data(), maxName), "car "+strconv.Itoa(int(p.ID())))
	ecs.NewComponent[Driver](g.World()).Set(e, Driver{name})
	p.SetTeam(team)
	p.Control(e)
}

// lineUp puts a team's nth car on its spot. A session with more players has them side by side.
func (c car) lineUp(s side, nth int) {
	spot := s.kickoffs[nth%len(s.kickoffs)]
	spot.Position = spot.Position.AddScaled(spot.Rotation.Rotate(right), float32(nth/len(s.kickoffs)*3))
	place(c.rigid(), carBody, spot, rideHeight)
	*c.Car = Car{Fuel: 1, Wait: kickoffWait}
}
