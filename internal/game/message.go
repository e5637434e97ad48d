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

// Pack quantizes a command or a message into words, or says why it would not arrive as it is.
func Pack(t *schema.Type, value schema.Value, words []int32) error {
	if t.Quantize(value, words) > 0 {
		return fmt.Errorf("%s: a string is longer than its max, or a number is too large or not finite; check the value first", t.Name)
	}
	return checkRange(t, words)
}

// checkRange says which field of a command or a message is out of its range, if any is.
func checkRange(t *schema.Type, words []int32) error {
	if len(words) != len(t.Words) {
		return fmt.Errorf("%s has %d words, not %d", t.Name, len(t.Words), len(words))
	}
	if f := t.OutOfRange(words); f != nil {
		return fmt.Errorf("%s.%s is out of its range; keep it within its type and the min and max of its tag", t.Name, f.Name)
	}
	return nil
}
