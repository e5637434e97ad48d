package netsys

import (
	"path"
	"reflect"
	"runtime"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// An InputNumber counts one client's inputs, one for each tick. It does not wrap, but it is the client's
// word: it can skip, and it starts over when the player returns with a new run of the program. So time a
// cooldown by counting steps down, and not by this number. With shared prediction (see [SharedPrediction]) it is the tick's number.
type InputNumber int64

// A Step is one input being applied to one entity: on the server, in a client's prediction, or in its
// replay after a correction. It is valid only during the call that it is passed to.
type Step struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Dt is the length of the step in seconds.
	Dt float32
	// Time is the Tick.Time of the tick that it runs in. Without shared prediction (see [SharedPrediction]) a client's is a guess,
	// which is wrong for an input that comes late.
	Time time.Duration
	// Number is that of the input.
	Number InputNumber
	Entity ecs.Entity
	// Replay is true when a client runs the input again, or runs another player's. For a sound, use a [Cue].
	Replay bool
	// Level is the fixed geometry, and the solid entities.
	Level geom.Level
	// Rand gives the same numbers for this input on both sides, so a client can know them in advance.
	Rand *geom.Rand

	core *game.Step
}

// Predict declares a step: a function that applies an input of type I to the controlled entity, if that
// fits the view V (see ecs.View). A game can have several steps, which run in the order declared, and
// several input types.
//
// The client runs a step at once and the server when the input comes, so it must give the same result
// from the same arguments. It may change only the components of its view, which must be replicated, and
// may read other replicated state. To do more, use an [Action], a [Weapon], a [Spawner] or a [Cue]. An
// [Event] can be sent from a step too; on a client that does nothing.
func Predict[I, V any](g *Game, step func(s Step, in I, entity V)) {
	view, in, rate := ecs.NewView[V](g.World()), new(I), g.core().Terms().Rate
	name := path.Base(runtime.FuncForPC(reflect.ValueOf(step).Pointer()).Name())
	g.core().Rules().Predict(name, reflect.TypeFor[I](), reflect.TypeFor[V](), func(s *game.Step, input *schema.Type, words []int32) {
		if row, fits := view.Get(s.Entity); fits {
			// Both sides get the input as it is sent, rounded and sanitized.
			input.Dequantize(schema.ValueOf(in), words)
			step(Step{
				Dt: rate.Dt(), Time: rate.Time(s.Game.Now()), Number: InputNumber(s.Move.Number),
				Entity: s.Entity, Replay: s.Replay, Level: s.Game.Level(), Rand: &s.Rand, core: s,
			}, *in, row)
		}
	})
}

// A Spawner lets steps create entities that the player sees at once.
//
// On the server Spawn creates the real entity, owned by the player. On the client it creates a predicted spawn,
// which moves there alone until the real one comes into view and takes over from the same place. If the
// server spawns none, the predicted one vanishes. Where a client guesses at the real one's place, it does not
// draw it through the level.
type Spawner[V any] struct {
	core *game.Spawner
	view *ecs.View[V]
}

// NewSpawner declares a kind of predicted entity, with the components of the view V, which must be
// replicated. Advance moves a predicted spawn by one tick, and returns false once it has met its end. The
// server's entities are moved by the game's systems.
func NewSpawner[V any](g *Game, advance func(dt float32, level geom.Level, entity V) bool) *Spawner[V] {
	core, view := g.core(), ecs.NewView[V](g.World())
	return &Spawner[V]{view: view, core: core.Rules().AddSpawner(reflect.TypeFor[V](), func(e ecs.Entity) bool {
		row, alive := view.Get(e)
		return alive && advance(core.Terms().Rate.Dt(), core.Level(), row)
	})}
}

// Spawn creates an entity and returns its components for the step to fill in. It gives no id, since a
// predicted spawn's is not the server's, and a step that kept it would be corrected.
func (sp *Spawner[V]) Spawn(s Step) V {
	row, _ := sp.view.Get(sp.core.Spawn(s.core))
	return row
}
