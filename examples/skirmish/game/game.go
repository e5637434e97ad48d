// Package game is the rules of skirmish, which the server and every client run alike. Each player commands one of eight
// armies. Units shoot at whatever enemy is in range, and one that falls starts again from its camp.
package game

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Version must change with any rule, since clients run them all.
const Version = "skirmish 1"

const (
	// Armies is how many there are, with or without a player.
	Armies = 8
	// MaxOrdered is the most units that one order moves.
	MaxOrdered = 200
	// maxArmy is as many as an order has bits for.
	maxArmy = 2048
)

// An Order sends some of the player's units to a place. Orders are nearly all that this game sends, so one names each unit by
// a single bit.
type Order struct {
	To geom.Vec2 `net:"step=0.5,min=-250,max=250"`
	// Bit i of Units stands for the unit with the number First+i.
	First uint16  `net:"min=0,max=2047"`
	Units []uint8 `net:"max=256"`
}

// Army is one side. Its entity's team is that of its units and its player.
type Army struct {
	Camp  geom.Vec2
	Kills uint32
	// Player is zero while the army roams by itself.
	Player netsys.PlayerID
	Name   string `net:"max=16"`
}

// Field is the battlefield, which reaches that far from the middle along each axis.
type Field struct{ Half float32 }

// roster lists an army's units by their numbers. Like all else it is simulated on clients, but it is not drawn, so it is not
// replicated.
type roster struct{ Units []ecs.Entity }

type army struct {
	Army   *Army
	Roster *roster
}

// A battle holds no state, which is all in the world, where rollback and late joins find it.
type battle struct {
	game   *netsys.Game
	field  *ecs.Singleton[Field]
	armies *ecs.View[army]
	units  *ecs.View[unit]
	orders *netsys.Command[Order]
	grid   netsys.Grid
}

// Setup declares the game. The parameter "units" is how many there are in all.
func Setup(g *netsys.Game) {
	count, err := strconv.Atoi(cmp.Or(g.Param("units"), "2000"))
	if err != nil || count < Armies || count > Armies*maxArmy {
		g.Fail(fmt.Errorf("the parameter units must be a number from %d to %d, not %q", Armies, Armies*maxArmy, g.Param("units")))
	}
	g.SetSync(netsys.Sync{Mode: netsys.Lockstep})
	netsys.Replicate[Field](g)
	netsys.Replicate[Army](g)
	netsys.Replicate[Body](g)
	netsys.Replicate[Unit](g)
	w := g.World()
	b := &battle{game: g, field: ecs.NewSingleton[Field](w), armies: ecs.NewView[army](w), units: ecs.NewView[unit](w), orders: netsys.NewCommand[Order](g)}
	g.OnStart(func(t netsys.Tick) { b.muster(t, count) })
	g.OnJoin(b.enlist)
	g.OnLeave(b.dismiss)
	g.AddSystem(netsys.Movement, "orders", b.obey)
	g.AddSystem(netsys.Movement, "march", b.march)
	g.AddSystem(netsys.Gameplay, "fight", b.fight)
}

// muster puts the camps in a circle, on a field that grows with the armies.
func (b *battle) muster(t netsys.Tick, count int) {
	half := 20 + geom.Mul(1.5, geom.Sqrt(float32(count)))
	b.field.Set(Field{half})
	for side := range Armies {
		team, way := netsys.Team(side+1), geom.Direction(geom.Angle(side*(1<<16)/Armies), 0)
		camp, members := geom.Vec2{X: way.X, Y: way.Z}.Scale(0.8*half), make([]ecs.Entity, (count+side)/Armies)
		for number := range members {
			e, u := b.units.Spawn()
			b.game.SetTeam(e, team)
			*u.Unit, u.Body.At = Unit{Number: uint16(number), Health: fullHealth}, camp.Add(formation(number, len(members)))
			u.Plan.Goal, members[number] = b.anywhere(t), e
		}
		e, a := b.armies.Spawn()
		b.game.SetTeam(e, team)
		a.Army.Camp, a.Roster.Units = camp, members
	}
}

func (b *battle) anywhere(t netsys.Tick) geom.Vec2 {
	half := b.field.Get().Half
	return geom.Vec2{X: t.Rand.Range(-half, half), Y: t.Rand.Range(-half, half)}.Scale(0.8)
}

// formation is the place of one unit in a square of so many, from its middle.
func formation(nth, count int) geom.Vec2 {
	const spacing = 1.1
	width := int(geom.Sqrt(float32(count))) + 1
	return geom.Vec2{X: float32(nth%width - width/2), Y: float32(nth/width - width/2)}.Scale(spacing)
}

func (b *battle) enlist(p *netsys.Player) {
	for e, a := range b.armies.All() {
		if a.Army.Player == 0 {
			a.Army.Player, a.Army.Name, a.Army.Kills = p.ID(), netsys.Printable(p.Data(), 16), 0
			p.SetTeam(b.game.TeamOf(e))
			return
		}
	}
	p.Kick("every army has a player")
}

func (b *battle) dismiss(p *netsys.Player) {
	if a := b.sides()[p.Team()].Army; a != nil {
		a.Player, a.Name = 0, ""
	}
}

// sides lists the armies by their teams.
func (b *battle) sides() (sides [Armies + 1]army) {
	for e, a := range b.armies.All() {
		sides[b.game.TeamOf(e)] = a
	}
	return sides
}

// obey trusts no order: it can only name units of the sender's own army, and no more than MaxOrdered.
func (b *battle) obey(netsys.Tick) {
	sides, half := b.sides(), b.field.Get().Half
	for p, order := range b.orders.All() {
		if p.Team() == 0 {
			continue
		}
		members, group := sides[p.Team()].Roster.Units, make([]ecs.Entity, 0, MaxOrdered)
		for i := 0; i < 8*len(order.Units) && int(order.First)+i < len(members) && len(group) < MaxOrdered; i++ {
			if order.Units[i/8]>>(i%8)&1 != 0 {
				group = append(group, members[int(order.First)+i])
			}
		}
		for nth, e := range group {
			u, _ := b.units.Get(e)
			u.Plan.Goal = order.To.Add(formation(nth, len(group))).Clamp(geom.Vec2{X: -half, Y: -half}, geom.Vec2{X: half, Y: half})
		}
	}
}
