package game

import (
	"fmt"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// A Message is a value that enters a tick: a player's command, or what was posted from outside.
type Message struct {
	// Player is zero in one from outside.
	Player wire.PlayerID
	// Type is its index among the schema's commands, or among its messages.
	Type  int
	Words []int32
}

// copyMessages makes dst a copy of src, with the words appended to room.
func copyMessages(dst, src []Message, room []int32) ([]Message, []int32) {
	dst = append(dst[:0], src...)
	for i := range dst {
		start := len(room)
		room = append(room, dst[i].Words...)
		dst[i].Words = room[start:]
	}
	return dst, room
}

// Pack appends the words of a command or a message, or says why it would not arrive as it is.
func Pack(words []int32, t *schema.Type, value schema.Value) ([]int32, error) {
	all, sanitized := t.Pack(words, value)
	if sanitized > 0 {
		return all, fmt.Errorf("%s: a string, a slice or a map is longer than its max, or a number is too large or not finite; check the value first", t.Name)
	}
	return all, t.Check(all[len(words):])
}
