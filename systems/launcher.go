package systems

import (
	"fmt"
	"iter"
	"slices"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// A Launcher is a weapon whose shots are entities that fly. The shooter sees one at once, the server lets
// it catch up as the rules say, and from then on it meets what is in its way in the present.
type Launcher struct {
	game    *netsys.Game
	kind    uint8
	rules   netsys.WeaponRules
	weapon  *netsys.Weapon
	spawner *netsys.Spawner[projectile]
	flying  *ecs.View[projectile]
	impacts []Impact
}

type projectile struct {
	Body       *components.Transform
	Velocity   *components.Velocity
	Projectile *components.Projectile
}

// An Impact is a projectile meeting something. The projectile is gone by then.
type Impact struct {
	Shooter *netsys.Player
	Hit     netsys.Hit
	// Past is the world that it met: the shooter's while it was catching up, and otherwise the present.
	// Ask it what a blast reaches.
	Past netsys.Past
}

// NewLauncher declares a weapon, whose rules must have a Speed, and a system that is named after it. Its
// projectiles have a Transform, a Velocity and a Projectile of that kind, which it replicates. Each
// launcher of a game needs a kind of its own.
func NewLauncher(g *netsys.Game, kind uint8, rules netsys.WeaponRules) *Launcher {
	if !(rules.Speed > 0) {
		g.Fail(fmt.Errorf("launcher %q: its rules need a Speed; for a shot that arrives at once, use netsys.NewWeapon", rules.Name))
	}
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Projectile](g)
	l := &Launcher{game: g, kind: kind, rules: rules, weapon: netsys.NewWeapon(g, rules), flying: ecs.NewView[projectile](g.World())}
	l.spawner = netsys.NewSpawner(g, l.flyPredicted)
	g.AddSystem(netsys.Movement, rules.Name+" flight", func(t netsys.Tick) {
		l.impacts = l.impacts[:0]
		l.fly(t)
		l.launch()
	})
	return l
}

// Fire launches a projectile in a predicted step; see netsys.Weapon.Fire.
func (l *Launcher) Fire(s netsys.Step, offset, direction geom.Vec3) {
	p := l.spawner.Spawn(s)
	p.Projectile.Kind = l.kind
	p.Body.Position = l.weapon.Fire(s, offset, direction)
	p.Body.Yaw, p.Body.Pitch = direction.Angles()
	p.Velocity.Linear = direction.Normalize().Scale(l.rules.Speed)
}

// Refuse records a launch that the game's rules do not allow; see netsys.Weapon.Refuse.
func (l *Launcher) Refuse(s netsys.Step, offset, direction geom.Vec3, reason string) {
	l.weapon.Refuse(s, offset, direction, reason)
}

// Impacts yields this tick's impacts, to the systems that follow the launcher's.
func (l *Launcher) Impacts() iter.Seq[Impact] { return slices.Values(l.impacts) }

// advance moves a projectile by a tick, and returns that stretch.
func (l *Launcher) advance(p projectile, dt float32) netsys.Stretch {
	s := netsys.Stretch{Shot: netsys.ShotID(p.Projectile.Shot), From: p.Body.Position}
	s.Move, p.Velocity.Linear = geom.Fall(p.Velocity.Linear, l.rules.Gravity, dt)
	length, left := s.Move.Length(), max(l.rules.Range-p.Projectile.Travelled, 0)
	if s.Last = !(length < left); length > left {
		s.Move = s.Move.Scale(left / length)
	}
	p.Body.Position = s.From.Add(s.Move)
	p.Projectile.Travelled += length
	return s
}

// flyPredicted stops at the level only. Whether a player is hit is the server's to say.
func (l *Launcher) flyPredicted(dt float32, level geom.Level, p projectile) bool {
	s := l.advance(p, dt)
	_, blocked := level.Sweep(s.From, s.Move, geom.Vec3{X: l.rules.Radius, Y: l.rules.Radius, Z: l.rules.Radius})
	return !blocked && !s.Last
}

func (l *Launcher) fly(t netsys.Tick) {
	for e, p := range l.flying.All() {
		if p.Projectile.Kind != l.kind || p.Projectile.Shot == 0 {
			continue
		}
		s := l.advance(p, t.Dt)
		s.Shooter = l.game.Owner(e)
		hit, stopped := l.weapon.Fly(s)
		if stopped {
			l.impacts = append(l.impacts, Impact{s.Shooter, hit, t.Ago(0)})
		}
		if stopped || s.Last {
			l.game.World().Despawn(e)
		}
	}
}

// launch puts this tick's projectiles where catching up has brought them.
func (l *Launcher) launch() {
	for shot := range l.weapon.Shots() {
		p, spawned := l.flying.Get(shot.Projectile)
		switch {
		case !spawned || shot.Outcome == netsys.RefusedByGame:
		case shot.Outcome == netsys.Launched:
			p.Body.Position, p.Velocity.Linear = shot.End, shot.Velocity
			p.Projectile.Shot, p.Projectile.Travelled = uint64(shot.ID), shot.End.Distance(shot.Origin)
		default:
			if shot.Outcome != netsys.RefusedAsClamped {
				l.impacts = append(l.impacts, Impact{shot.Shooter, shot.Hit, shot.Past})
			}
			l.game.World().Despawn(shot.Projectile)
		}
	}
}
