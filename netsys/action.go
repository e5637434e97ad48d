package netsys

import (
	"iter"

	"github.com/retick/retick/internal/tick/lagcomp"
)

// An Action carries a value from a predicted step to the systems of the same tick, for what only the
// server may decide: opening a door, dropping an item. The value is not sent anywhere.
type Action[T any] struct{ deeds deeds[T] }

// A Deed is one use of an Action.
type Deed[T any] struct {
	Value  T
	Player *Player
	// Past is the world as the player saw it.
	Past Past
}

type deeds[T any] []Deed[T]

func (d *deeds[T]) Reset() { *d = (*d)[:0] }

// NewAction declares an action.
func NewAction[T any](g *Game) *Action[T] {
	a := &Action[T]{}
	g.core().Rules().AddQueue(&a.deeds)
	return a
}

// Do notes a deed. On a client it does nothing.
func (a *Action[T]) Do(s Step, value T) {
	if s.core.Player != nil {
		a.deeds = append(a.deeds, Deed[T]{value, (*Player)(s.core.Player), Past(lagcomp.At(s.core.Game, lagcomp.Aimed(s.core)))})
	}
}

// All yields this tick's deeds in order.
func (a *Action[T]) All() iter.Seq[Deed[T]] {
	return func(yield func(Deed[T]) bool) {
		for _, deed := range a.deeds {
			if !yield(deed) {
				return
			}
		}
	}
}
