package netsys

import (
	"reflect"
	"time"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/lagcomp"
)

// A Part is one named hitbox. Its shape is in the entity's own space, which turns with its rotation, or
// else with its yaw.
type Part struct {
	Name  string
	Shape geom.Shape
}

// NewHitboxes declares a set of parts, such as those of one stance, and returns the component that gives
// them to an entity. It also replicates that component.
func NewHitboxes(g *Game, parts ...Part) components.Hitboxes {
	set := make([]rewind.Part, len(parts))
	for i, part := range parts {
		set[i] = rewind.Part(part)
	}
	return components.Hitboxes{Set: g.core().Rules().AddHitboxes(set)}
}

// A Hit is what a query met.
type Hit struct {
	// Entity is zero for the fixed level.
	Entity ecs.Entity
	// Part names the hitbox. It is "solid" for a components.Solid.
	Part string
	// Point is where the ray, or the centre of the swept sphere, had got to. For an overlap it is the
	// centre of the part.
	Point, Normal geom.Vec3
	Distance      float32
	// Gone says that the entity has since been despawned or teleported. Whatever lives on under its id
	// is not what was hit.
	Gone bool
}

// A Past is the world at an earlier moment, to be asked and never changed. It is valid during the tick
// in which it was got.
//
// The Past of a [Shot] or a [Deed] is exactly the frame that the player aimed in: the same states,
// mixed in the same way, and only the entities that it was being sent, less its own.
type Past lagcomp.Past

func (p *Past) core() *lagcomp.Past { return (*lagcomp.Past)(p) }

// Ago is the whole world some time before this tick. The newest that there is, is the end of the last tick.
func (t Tick) Ago(age time.Duration) Past { return Past(lagcomp.Ago(t.game, age)) }

// Clamp says why a Past is not at the time that was asked for.
type Clamp string

// The reasons.
const (
	NotClamped = Clamp(rewind.NotClamped)
	// ClampedFuture is a time that the server has not yet recorded.
	ClampedFuture = Clamp(rewind.Future)
	// ClampedTooOld is beyond what the player's connection explains, beyond the cap, beyond the history, or too
	// far behind the pace of the player's earlier inputs.
	ClampedTooOld = Clamp(rewind.TooOld)
	// ClampedBackward is a time before one that the player had already seen.
	ClampedBackward = Clamp(rewind.Backward)
	// ClampedFalseView is a mix of snapshots that the player cannot have drawn.
	ClampedFalseView = Clamp(rewind.FalseView)
)

// A Moment tells when a Past is. The times compare with Tick.Time.
type Moment struct {
	Requested, Used time.Duration
	Clamp           Clamp
}

// When tells the time that was asked for, the time used, and why they differ.
func (p Past) When() Moment {
	requested, used, clamp := p.core().Times()
	return Moment{requested, used, Clamp(clamp)}
}

// Ray returns the first thing on the way from a point along move: the level, a solid or a hitbox. Its cost
// does not grow with entities far from the way.
func (p Past) Ray(from, move geom.Vec3) (Hit, bool) { return p.Sweep(from, move, 0) }

// Sweep is Ray for a sphere. Against the fixed level, the sphere is taken as the box around it.
func (p Past) Sweep(from, move geom.Vec3, radius float32) (Hit, bool) {
	hit, met := p.core().Cast(rewind.Path{From: from, Move: move, Radius: radius})
	return Hit(hit), met
}

// Overlap appends to hits each entity that a sphere touches, with its nearest part.
func (p Past) Overlap(hits []Hit, center geom.Vec3, radius float32) []Hit {
	p.core().Overlap(center, radius, func(hit rewind.Hit) { hits = append(hits, Hit(hit)) })
	return hits
}

// Was returns a replicated component of an entity as it was, at the precision that clients get. It
// reports false if the entity did not exist then, or lacked the component. Unlike the other queries it
// answers for any entity, the player's own and unseen ones too.
func Was[C any](p Past, e ecs.Entity) (value C, ok bool) {
	t := reflect.TypeFor[C]()
	component := game.Find(p.core().Game().Schema().Components, t)
	if component < 0 {
		game.Fail("Was[%v]: only replicated components have a history; add netsys.Replicate[%v](g)", t, t)
	}
	ok = p.core().Read(e, component, schema.ValueOf(&value))
	return value, ok
}
