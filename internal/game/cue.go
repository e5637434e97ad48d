package game

import (
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A Cue is a one-shot effect as it is sent: an event about an entity, with what a client needs to tell whether it has
// already predicted it.
type Cue[T any] struct {
	Value  T
	Entity ecs.Entity
	// Moment is the low bits of Game.Moment.
	Moment uint16
}

// CueKey reads the entity and the moment from the words of any Cue.
func CueKey(words []int32) (e ecs.Entity, moment uint16) {
	key := words[len(words)-3:]
	return ecs.Entity(store.MakeEntity(uint32(key[0]), uint32(key[1]))), uint16(key[2])
}

// AddCue declares a cue, given its type and that of its value, and returns its index among the schema's events.
func (r *Rules) AddCue(cue, value reflect.Type) int {
	r.declaring("NewCue")
	i := r.addEvent(cue, must(schema.Parse(value)).Name)
	if r.Schema.Events[i].IsBulk() {
		Fail("the cue %s needs a small, fixed size, since each rollback plays it again; send a slice or a map in an event", value.Name())
	}
	r.Schema.Events[i].Predicted, r.HasCues = true, true
	return i
}

// Moment is the number of the input being applied, or else of the tick. With shared prediction those are the same.
func (g *Game) Moment() int64 {
	if g.step != nil {
		return g.step.Move.Number
	}
	return int64(g.openTick())
}

// OnCue sets the function to which a client's game passes each cue that its code plays. The words last for the call.
func (g *Game) OnCue(played func(event int, words []int32)) { g.onCue = played }

// PlayCue sends a Cue to those who see its entity, or on a client predicts it.
func (g *Game) PlayCue(event int, cue schema.Value, e ecs.Entity) {
	if g.onCue == nil {
		g.EmitAbout(event, cue, e)
		return
	}
	g.onCue(event, g.pack(g.rules.Schema.Events[event], cue))
}
