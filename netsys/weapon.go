package netsys

import (
	"iter"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/tick/lagcomp"
)

// WeaponRules is how a weapon's shots travel and how their hits are registered. With only a Name and a Range it is a
// hitscan weapon; a Radius and a short Range make a melee swing; a Speed makes a projectile.
type WeaponRules struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Name identifies the weapon in shot records.
	Name string
	// Range is how far a shot goes, and Radius the size of the sphere that is swept along its way.
	Range, Radius float32

	// Speed and Gravity are a projectile's.
	Speed, Gravity float32
	// CatchUp is how much of the flight that a projectile missed, while its input was on the way, is made
	// up at its launch, with collisions in the past. It can be up to a second. With zero the projectile
	// starts late, and its target sees all of its flight.
	CatchUp time.Duration

	// Clamped is what becomes of a shot whose time could not be granted.
	Clamped ClampPolicy
	// SpareBehindCover spares a target that the shooter's place no longer has a line to.
	SpareBehindCover bool
	// HitUnseen lets a shot meet entities that the shooter was not being sent, as through smoke.
	HitUnseen bool
	// OriginTolerance is how far from its own recent path a client may claim to have fired from. Zero
	// means 0.25. It widens by itself while the server is pushing the entity.
	OriginTolerance float32
}

// ClampPolicy is what becomes of a shot whose time was clamped.
type ClampPolicy uint8

// The policies.
const (
	// JudgeAtLimit rewinds as far as is allowed.
	JudgeAtLimit = ClampPolicy(game.TestAtLimit)
	// JudgeInPresent does not rewind at all.
	JudgeInPresent = ClampPolicy(game.TestInPresent)
	// RefuseClamped lets the shot hit nothing.
	RefuseClamped = ClampPolicy(game.RefuseClamped)
)

// A Weapon is fired in predicted steps, and its shots are read in systems. The engine tests each in the
// frame that the shooter aimed in, and keeps a record of it. Fire rate and ammunition are the game's
// to check, in the step.
type Weapon lagcomp.Weapon

func (w *Weapon) core() *lagcomp.Weapon { return (*lagcomp.Weapon)(w) }

// NewWeapon declares a weapon.
func NewWeapon(g *Game, r WeaponRules) *Weapon {
	return (*Weapon)(lagcomp.NewWeapon(g.core(), game.Ballistics{
		Name: r.Name, Range: r.Range, Radius: r.Radius, Speed: r.Speed, Gravity: r.Gravity, CatchUp: r.CatchUp,
		Clamped: game.ClampPolicy(r.Clamped), SpareBehindCover: r.SpareBehindCover, HitUnseen: r.HitUnseen,
		OriginTolerance: r.OriginTolerance,
	}))
}

// Fire fires in a direction, from an offset to the step's entity, such as the height of its eyes. It
// returns where the shot starts: if the input has a trigger down, that follows where the player drew
// its entity, as far as the server believes it.
func (w *Weapon) Fire(s Step, offset, direction geom.Vec3) (origin geom.Vec3) {
	return w.core().Fire(s.core, offset, direction, "")
}

// Refuse records a shot that the game's rules do not allow. The reason finishes the sentence "It was
// refused because", as "the magazine was empty" does.
func (w *Weapon) Refuse(s Step, offset, direction geom.Vec3, reason string) {
	if reason == "" {
		reason = "the game did not allow it"
	}
	w.core().Fire(s.core, offset, direction, reason)
}

// Outcome is how a shot ended.
type Outcome uint8

// The outcomes.
const (
	// Struck is the one outcome that should do damage, to Shot.Hit.Entity.
	Struck = Outcome(shots.Struck)
	// MetNothing is a shot that went its whole range.
	MetNothing = Outcome(shots.MetNothing)
	// MetLevel is one that the fixed level stopped.
	MetLevel = Outcome(shots.MetLevel)
	// TargetGone is one that met an entity which has since been despawned or teleported.
	TargetGone = Outcome(shots.TargetGone)
	// TargetSpared is one that met an entity which has since reached cover.
	TargetSpared = Outcome(shots.TargetSpared)
	// Launched is a projectile that is on its way.
	Launched = Outcome(shots.Launched)
	// RefusedByGame comes from [Weapon.Refuse].
	RefusedByGame = Outcome(shots.RefusedByGame)
	// RefusedAsClamped comes from [RefuseClamped].
	RefusedAsClamped = Outcome(shots.RefusedAsClamped)
)

// String is the outcome's word in shot reports, such as "met_level".
func (o Outcome) String() string { return shots.Outcome(o).String() }

// A ShotID names a shot's record within its session.
type ShotID uint64

// A Shot is one use of a weapon, with its result.
type Shot struct {
	ID      ShotID
	Shooter *Player
	Outcome Outcome
	// Hit is what the shot met, if anything.
	Hit    Hit
	Origin geom.Vec3
	// Past is the world that it was tested in.
	Past Past

	// Projectile is the entity that the step had last spawned when it fired, or zero. End and Velocity
	// are where a projectile is, and how it moves, once it has caught up.
	Projectile    ecs.Entity
	End, Velocity geom.Vec3
}

// Shots yields this tick's shots in order. Each is tested as the loop reaches it, so one that follows a
// kill and a respawn finds its target gone.
func (w *Weapon) Shots() iter.Seq[Shot] {
	return func(yield func(Shot) bool) {
		for i := range w.core().Len() {
			s, past := w.core().Shot(i)
			if !yield(Shot{
				ID: ShotID(s.Record.ID), Shooter: (*Player)(s.Shooter), Outcome: Outcome(s.Record.Outcome),
				Hit: Hit(s.Record.Hit), Origin: s.Record.Path.From, Past: Past(past),
				Projectile: s.Projectile, End: s.End, Velocity: s.Velocity,
			}) {
				return
			}
		}
	}
}

// A Stretch is one tick of a projectile's flight, after its launch.
type Stretch struct {
	Shot ShotID
	// Shooter may be nil. The projectile passes through the entity that it controls.
	Shooter    *Player
	From, Move geom.Vec3
	// Last marks the end of the projectile's range.
	Last bool
}

// Fly tests a stretch against the world as it was when this tick began, and returns what stops the
// projectile. If anything does, or the stretch is the last, that leaves a record of its own.
func (w *Weapon) Fly(s Stretch) (Hit, bool) {
	hit, met := w.core().Fly(s.Shooter.core(), uint64(s.Shot), rewind.Path{From: s.From, Move: s.Move}, s.Last)
	return Hit(hit), met
}
