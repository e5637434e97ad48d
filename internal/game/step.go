package game

import (
	"reflect"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

// A Step is one input being applied to one entity, on either side.
type Step struct {
	Game   *Game
	Move   *Move
	Entity ecs.Entity
	// Replay is set on a client for all but the first run of the player's own input.
	Replay bool
	Rand   geom.Rand
	// Player is set on the server, and Predicted on a client.
	Player    *Player
	Predicted *Predicted
	// Spawned is the entity that this input last spawned on the server, or zero.
	Spawned ecs.Entity

	spawns int // by this input
}

// Predicted is what a client's steps have done beside moving its entity.
type Predicted struct {
	Spawns []PredictedSpawn
	Shots  []Fired

	generations [LocalIndexes]uint32
}

// A PredictedStep is a movement function that the server and the clients both run.
type PredictedStep struct {
	// Input is the index of its input type in the schema.
	Input int
	Run   func(s *Step, input *schema.Type, words []int32)
	View  *View
	// Name is the function's.
	Name string
}

// Predict declares a step that applies an input type to the controlled entity, if it fits the view.
func (r *Rules) Predict(name string, input, view reflect.Type, run func(s *Step, input *schema.Type, words []int32)) {
	r.declaring("Predict")
	r.Steps = append(r.Steps, PredictedStep{declare(&r.Schema.Inputs, input, input.Name()), run, r.addView(view), name})
}

// A Queue collects what predicted steps tell the rest of the game, for one tick or one frame.
type Queue interface {
	Reset()
}

// AddQueue declares a queue, which the movement system empties before the steps run.
func (r *Rules) AddQueue(q Queue) {
	r.declaring("NewAction")
	r.Queues = append(r.Queues, q)
}

// stepped is an input that was applied in this tick, in a game with shared prediction.
type stepped struct {
	entity ecs.Entity
	input  []int32
}

// SetStep says which step is running, or with nil that none is.
func (g *Game) SetStep(s *Step) {
	if g.step = s; s != nil && g.rules.Rollback.On {
		g.stepped = append(g.stepped, stepped{s.Entity, s.Move.Input})
	}
}

// InputOf is the input of a type that an entity was stepped with in this tick, or nil. It lasts until the next call.
func (g *Game) InputOf(input reflect.Type, e ecs.Entity) schema.Value {
	types := g.rules.Schema.Inputs
	index := Find(types, input)
	switch {
	case index < 0:
		Fail("InputOf: %v is not an input of this game; declare a step for it with netsys.Predict", input)
	case !g.rules.Rollback.On:
		Fail("InputOf needs shared prediction, in which a tick has one input of each player; otherwise pass it on with a netsys.Action")
	}
	at := slices.IndexFunc(g.stepped, func(s stepped) bool { return s.entity == e })
	if at < 0 {
		return nil
	}
	for _, t := range types[len(g.inputs):] {
		g.inputs = append(g.inputs, reflect.New(t.Go).UnsafePointer())
	}
	types[index].Dequantize(g.inputs[index], g.stepped[at].input[g.rules.Inputs.Start[index]:])
	return g.inputs[index]
}
