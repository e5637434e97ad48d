package netsys

import (
	"iter"
	"reflect"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A Message is a kind of value that the server's own program posts into a session, such as an order from a
// backend. It is the way in for whatever comes from another goroutine: it is recorded, so a replay has it
// too. Its tags work as in a command, so a float arrives rounded to its step.
type Message[T any] struct {
	game  *game.Game
	index int
	value T
}

// NewMessage declares a message. In a game that sends snapshots, clients know nothing of it, so adding one does not make them outdated.
func NewMessage[T any](g *Game) *Message[T] {
	return &Message[T]{game: g.core(), index: g.core().Rules().AddMessage(reflect.TypeFor[T]())}
}

// All yields what was posted since the last tick, in order.
func (m *Message[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, posted := range m.game.Turn().Messages {
			if posted.Type != m.index {
				continue
			}
			if m.game.Schema().Messages[m.index].Unpack(schema.ValueOf(&m.value), posted.Words); !yield(m.value) {
				return
			}
		}
	}
}
