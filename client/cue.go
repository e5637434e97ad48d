package client

import (
	"iter"
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/schema"
)

// Cues yields the cues of one type that this frame is to play, each with its entity. None comes twice. It panics if the game has
// no such cue.
func Cues[T any](c *Client) iter.Seq2[ecs.Entity, T] {
	played, _ := c.joined().Cues()
	return cuesAmong[T](c, "Cues", played)
}

// CancelledCues yields the cues of one type that an earlier frame played by prediction, and that did not happen on the server.
// Most games ignore them; one with a long effect can cut it short.
func CancelledCues[T any](c *Client) iter.Seq2[ecs.Entity, T] {
	_, cancelled := c.joined().Cues()
	return cuesAmong[T](c, "CancelledCues", cancelled)
}

func cuesAmong[T any](c *Client, caller string, cues []replica.Event) iter.Seq2[ecs.Entity, T] {
	types := c.game().Schema().Events
	index := game.Find(types, reflect.TypeFor[game.Cue[T]]())
	if index < 0 {
		game.Fail("%s: %v is not a cue of this game; declare it with netsys.NewCue", caller, reflect.TypeFor[T]())
	}
	return func(yield func(ecs.Entity, T) bool) {
		for _, event := range cues {
			if event.Type != index {
				continue
			}
			var cue game.Cue[T]
			if types[index].Dequantize(schema.ValueOf(&cue), event.Words); !yield(cue.Entity, cue.Value) {
				return
			}
		}
	}
}
