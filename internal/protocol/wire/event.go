package wire

import (
	"encoding/binary"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

// An event is coded once, for all who get it and for recordings: its type, 32 bits of its tick, and its words. In a client's
// stream the tick comes first instead, and is one byte if the event before was recent.

const (
	// longTick is the first byte of an event whose whole tick follows. A smaller one is the ticks since the last event.
	longTick = 0xFF
	// MaxEventHead is the most that EventTicks.Shorten appends.
	MaxEventHead = 5 + 9
)

// EventTicks is what both ends remember of one stream of events.
type EventTicks struct {
	last    uint32
	started bool
}

// Shorten turns a coded event into a head, which it appends, and a rest of the message that follows that.
func (t *EventTicks) Shorten(head, message []byte) (_, rest []byte) {
	r := bitio.NewReader(message)
	typeBits := bitio.CountLen(r.Count(0), 0)
	tick, at := uint32(r.Read(32)), typeBits/8
	if r.Failed() {
		return head, nil // from a relay, and the client counts it as malformed
	}
	if since := tick - t.last; t.started && since < longTick {
		head = append(head, byte(since))
	} else {
		head = binary.LittleEndian.AppendUint32(append(head, longTick), tick)
	}
	t.last, t.started = tick, true
	// A count has an odd number of bits, so the type ends within a byte, and the words begin at the same bit of another.
	low := byte(1)<<(typeBits%8) - 1
	return append(append(head, message[:at]...), message[at]&low|message[at+4]&^low), message[at+5:]
}

// Read takes the tick off a message of the stream, as the one nearest to near. What is left is the type and the words.
func (t *EventTicks) Read(message []byte, near history.Tick) (tick history.Tick, rest []byte) {
	switch {
	case len(message) > 0 && message[0] != longTick:
		t.last, rest = t.last+uint32(message[0]), message[1:]
	case len(message) >= 5:
		t.last, rest = binary.LittleEndian.Uint32(message[1:]), message[5:]
	}
	return history.Expand(t.last, near), rest
}
