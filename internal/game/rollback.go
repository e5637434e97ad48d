package game

import (
	"math"
	"reflect"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// Rollback is what a game has declared of shared prediction, in which clients predict more than their own entity.
type Rollback struct {
	// On is set by any such declaration, and by the input-only mode. Then each input belongs to a tick.
	On bool
	Timing
	kinds []kind
	// Views is what the predicted systems may change.
	Views Views
	// Solved, if set, reports whether a solver moves an entity. What rounding takes from its motion is then noise, and no mistake.
	Solved func(ecs.Entity) bool

	// Input is the component in which a player's inputs travel to the others, and InputIndex its place in the schema. It is
	// nil in the input-only mode, which also has no need to round the state after each tick.
	Input      *schema.SharedInput
	InputIndex int
	// aimWord is the word of an input that holds a predictedAim, or -1.
	aimWord int
}

// A kind is the entities with a component, which a client predicts within a distance of its own.
type kind struct {
	marker    reflect.Type
	component int
	within    float32
}

// StayFactor is how much farther an entity must go to leave prediction than it came to enter it.
const StayFactor = 1.2

// PredictKind has clients predict the entities with a component, within a distance that may be infinite.
func (r *Rules) PredictKind(marker reflect.Type, within float32) {
	r.declaring("PredictAll or PredictWithin")
	if !(within > 0) {
		Fail("PredictWithin[%v]: the distance must be above zero, not %v", marker, within)
	}
	r.Rollback.On, r.Rollback.kinds = true, append(r.Rollback.kinds, kind{marker: marker, within: within})
}

// AddPredictedSystem adds a system that clients run too.
func (r *Rules) AddPredictedSystem(stage Stage, name string, run func()) {
	r.AddSystem(stage, name, run)
	r.Rollback.On, r.Systems[len(r.Systems)-1].Predicted = true, true
}

// AddPredictedView lets the predicted systems change the components of a view.
func (r *Rules) AddPredictedView(view reflect.Type) {
	r.declaring("NewPredictedView")
	r.Rollback.On, r.Rollback.Views = true, append(r.Rollback.Views, r.addView(view))
}

// Within is the distance within which a client predicts an entity of which it gets a set of components, or zero.
func (rb *Rollback) Within(components schema.Mask) (distance float32) {
	for _, k := range rb.kinds {
		if components.Has(k.component) {
			distance = max(distance, k.within)
		}
	}
	return distance
}

// Simulated reports whether a client's tick can change an entity with a set of components that nobody controls.
func (r *Rules) Simulated(components schema.Mask) bool {
	return r.Rollback.Views.Writable(components) != 0 || components.Has(r.Attachment)
}

// Stepped is the set of input types, by their index, for which a step fits a set of components.
func (r *Rules) Stepped(components schema.Mask) (inputs schema.Mask) {
	for _, step := range r.Steps {
		if step.View.Fits(components) {
			inputs |= 1 << step.Input
		}
	}
	return inputs
}

// A predictedAim is an input of the engine's own, in a game that asks what its players saw. Being an input, it is checked,
// repeated and recorded like any other.
type predictedAim struct {
	// Behind is how long before the input's tick the frame showed the predicted entities, in units of aimUnit.
	Behind int32 `net:"private"`
}

const (
	aimUnit = history.PerTick / 256
	// aimLeeway is for a slow frame, which an honest client aims at for as long as it stays on the screen.
	aimLeeway = 120 * time.Millisecond
)

// SetPredictedAim notes in an input for a tick at what time the predicted entities were drawn.
func (r *Rules) SetPredictedAim(input []int32, tick history.Tick, drawn history.Instant) {
	if w := r.Rollback.aimWord; w >= 0 {
		input[w] = int32(min(max((tick.Instant()-drawn+aimUnit/2)/aimUnit, 0), history.Instant(r.Inputs.Words[w].Max)))
	}
}

// PredictedAim is the reverse of SetPredictedAim, but never names a time after the tick before. It is zero in a game
// with no shared prediction.
func (r *Rules) PredictedAim(input []int32, tick history.Tick) history.Instant {
	if r.Rollback.aimWord < 0 {
		return 0
	}
	return tick.Instant() - max(history.Instant(input[r.Rollback.aimWord])*aimUnit, history.PerTick)
}

// sealInputs lays the inputs out, with the engine's own.
func (r *Rules) sealInputs(rate history.Rate) {
	rb := &r.Rollback
	aims := rb.On && !r.Lockstep.On && len(r.Weapons)+len(r.Queues) > 0
	if aims {
		t := r.Schema.Inputs[declare(&r.Schema.Inputs, reflect.TypeFor[predictedAim](), "(aim)")]
		t.Fields[0].Max = float64((rate.Instants(rb.MaxInputDelay+aimLeeway) + 3*history.PerTick) / aimUnit)
		must(0, t.Build())
	}
	if r.Inputs, rb.aimWord = must(schema.PlanInputs(r.Schema.Inputs)), -1; aims {
		rb.aimWord = len(r.Inputs.Words) - 1
	}
}

// sealRollback follows the marking of the predicted components.
func (r *Rules) sealRollback(rate history.Rate) {
	rb := &r.Rollback
	rb.InputIndex = -1
	if r.sealInputs(rate); !rb.On {
		return
	}
	for i, k := range rb.kinds {
		if rb.kinds[i].component = r.find(k.marker); rb.kinds[i].component < 0 {
			Fail("clients are to predict the entities with %v, but %s", k.marker, notReplicated(k.marker))
		}
	}
	for _, t := range r.Schema.Components {
		if t.Predicted {
			must(0, t.Refine())
		}
	}
	if r.Lockstep.On {
		return
	}
	rb.Input, rb.InputIndex = must(schema.NewSharedInput(r.Schema.Inputs, &r.Inputs)), len(r.Components)
	if !schema.Fits(rb.Input.Words) {
		Fail(`the inputs are too large to travel with an entity; tag what other clients need not know net:"private"`)
	}
	r.Schema.Components, r.Components = append(r.Schema.Components, rb.Input.Type), append(r.Components, r.world.Register(rb.Input.Go))
}

// TailParts says what the game's updates end with.
func (r *Rules) TailParts() wire.TailParts {
	return wire.TailParts{Reach: r.Rollback.On, Events: r.HasCues, Levels: len(r.Levels.Named)}
}

// Range is how far an entity is from the one around which a player predicts. One with no position is always at hand,
// and a player with none is far from all others.
func (s *Space) Range(center, e ecs.Entity) float32 {
	to, placed := s.Pose(e)
	if !placed || e == center {
		return 0
	}
	if from, placed := s.Pose(center); placed {
		return from.Position.Distance(to.Position)
	}
	return float32(math.Inf(1))
}
