package netsys

import (
	"iter"
	"reflect"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A Command is a kind of reliable message from a player, such as a line of chat or a purchase. Its numbers
// are within the min and max of their tags, and its strings within their bounds. All else is the player's
// word: a string can hold any bytes, and an entity can be any, or none.
type Command[T any] struct {
	game  *game.Game
	index int
	value T
}

// NewCommand declares a command. Clients send it with client.Send.
func NewCommand[T any](g *Game) *Command[T] {
	return &Command[T]{game: g.core(), index: g.core().Rules().AddCommand(reflect.TypeFor[T]())}
}

// All yields this tick's commands with their senders, each player's in the order sent. The inputs that a
// player made before a command have been applied by the time that a system sees it.
func (c *Command[T]) All() iter.Seq2[*Player, T] {
	return func(yield func(*Player, T) bool) {
		for _, m := range c.game.Turn().Commands {
			p := c.game.State().Player(m.Player)
			if m.Type != c.index || p == nil {
				continue
			}
			if c.game.Schema().Commands[c.index].Unpack(schema.ValueOf(&c.value), m.Words); !yield((*Player)(p), c.value) {
				return
			}
		}
	}
}
