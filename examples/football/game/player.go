package game

import (
	"cmp"
	"strconv"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// The teams. Blue attacks the goal at positive X.
const (
	Blue netsys.Team = 1 + iota
	Orange
)

// Driver names a car's player.
type Driver struct {
	Name string `net:"max=16"`
}

const maxName = 16

type car struct {
	Body   *Body
	Disc   *Disc
	Car    *Car
	Driver *Driver
}

// attack is the sign of X at the goal that a team shoots at.
func attack(team netsys.Team) float32 {
	if team == Blue {
		return 1
	}
	return -1
}

// join gives a player a car on the smaller team.
func join(g *netsys.Game, p *netsys.Player) {
	var sizes [Orange + 1]int
	for other := range g.Players() {
		sizes[other.Team()]++
	}
	team := Blue
	if sizes[Orange] < sizes[Blue] {
		team = Orange
	}
	e, c := ecs.NewView[car](g.World()).Spawn()
	*c.Disc = carDisc
	c.Driver.Name = cmp.Or(netsys.Printable(p.Data(), maxName), "car "+strconv.Itoa(int(p.ID())))
	c.lineUp(team, sizes[team])
	p.SetTeam(team)
	p.Control(e)
}

// spots is where Blue's cars start. Orange's are opposite.
var spots = [...]geom.Vec2{{X: -16, Y: -9}, {X: -20, Y: 9}, {X: -28}}

// lineUp puts a team's nth car on its spot, facing the middle. A session with more players has them side by side.
func (c car) lineUp(team netsys.Team, nth int) {
	at := spots[nth%len(spots)].AddScaled(geom.Vec2{Y: 3}, float32(nth/len(spots))).Scale(attack(team))
	*c.Body = Body{At: at}
	*c.Car = Car{Heading: geom.Radians(geom.Atan2(-at.Y, -at.X)), Fuel: 1, Wait: kickoffWait}
}
