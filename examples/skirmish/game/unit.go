package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Body is where a unit is.
type Body struct {
	At geom.Vec2 `net:"position"`
}

// Unit is a soldier.
type Unit struct {
	// Number is its place in its army.
	Number uint16
	Health uint8
	// Reload counts the ticks until it can shoot again, and Target is whom it last shot at, while that is in range.
	Reload uint8
	Target ecs.Entity
}

type plan struct{ Goal geom.Vec2 }

type unit struct {
	Body *Body
	Unit *Unit
	Plan *plan
}

const (
	// In metres and seconds.
	speed, reach = 6, 4
	// fullHealth is in hits.
	fullHealth  = 8
	reloadTicks = 10
)

// march uses geom's arithmetic, which gives the same bits on every processor. A plain a*b + c would not.
func (b *battle) march(t netsys.Tick) {
	sides := b.sides()
	for e, u := range b.units.All() {
		way := u.Plan.Goal.Sub(u.Body.At)
		if u.Body.At = u.Body.At.Add(way.Limit(speed * t.Dt)); way.LengthSquared() < 0.01 && sides[b.game.TeamOf(e)].Army.Player == 0 {
			u.Plan.Goal = b.anywhere(t)
		}
	}
}

func (b *battle) fight(t netsys.Tick) {
	b.grid.Reset(reach)
	for e, u := range b.units.All() {
		b.grid.Add(e, u.Body.At.XZ())
	}
	sides := b.sides()
	for e, u := range b.units.All() {
		if u.Unit.Reload > 0 {
			u.Unit.Reload--
			continue
		}
		// Without an enemy it looks again a little later, which spreads the searching over the ticks.
		if u.Unit.Target = b.enemyNear(e, u); u.Unit.Target == 0 {
			u.Unit.Reload = uint8(t.Rand.IntN(reloadTicks / 2))
			continue
		}
		enemy, _ := b.units.Get(u.Unit.Target)
		if u.Unit.Reload, enemy.Unit.Health = reloadTicks, enemy.Unit.Health-1; enemy.Unit.Health == 0 {
			sides[b.game.TeamOf(e)].Army.Kills++
			home := sides[b.game.TeamOf(u.Unit.Target)]
			enemy.Body.At = home.Army.Camp.Add(formation(int(enemy.Unit.Number), len(home.Roster.Units)))
			enemy.Unit.Health, enemy.Unit.Target = fullHealth, 0
			b.game.Teleport(u.Unit.Target)
		}
	}
}

// enemyNear keeps to a unit's last target while it can. It returns zero if no enemy is in range.
func (b *battle) enemyNear(e ecs.Entity, u unit) ecs.Entity {
	if last, ok := b.units.Get(u.Unit.Target); ok && last.Body.At.Distance(u.Body.At) <= reach {
		return u.Unit.Target
	}
	team := b.game.TeamOf(e)
	for other := range b.grid.Near(u.Body.At.XZ(), reach) {
		if b.game.TeamOf(other) != team {
			return other
		}
	}
	return 0
}
