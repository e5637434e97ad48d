package netsys

import (
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A Cue is a kind of one-shot effect, such as a thud or a puff of dust, that predicted code can play. That code runs many
// times for one tick, and each client still gets the cue once: at once if it predicts the entity, and otherwise from the
// server, when it draws that tick. One that was predicted and did not happen is reported as cancelled.
type Cue[T any] struct {
	game  *game.Game
	index int
	cue   game.Cue[T]
}

// NewCue declares a cue. Clients read it with client.Cues.
func NewCue[T any](g *Game) *Cue[T] {
	return &Cue[T]{game: g.core(), index: g.core().Rules().AddCue(reflect.TypeFor[game.Cue[T]](), reflect.TypeFor[T]())}
}

// Play plays the cue at an entity, for the players and spectators who see that. It can be called from a step, a system or a hook.
func (c *Cue[T]) Play(at ecs.Entity, value T) {
	c.cue = game.Cue[T]{Value: value, Entity: at, Moment: uint16(c.game.Moment())}
	c.game.PlayCue(c.index, schema.ValueOf(&c.cue), at)
}
