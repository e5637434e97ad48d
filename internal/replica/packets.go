package replica

import (
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
)

// repeatAfter is how soon a packet is sent again on a lossy link. The next input's packet would
// bring it too, but a tick too late.
const repeatAfter = 17 * time.Millisecond

// A packetWriter decides when an input packet goes out, and writes what follows its reliable section.
type packetWriter struct {
	plan *schema.Inputs
	// newest is the last input sent, sent is when a packet last left, and copies how many have held that input.
	newest int64
	sent   time.Duration
	copies int
	// shot is the last input with a trigger down.
	shot int64
	// follows is what a spectator sends in place of inputs.
	follows wire.PlayerID

	blank wire.Input
	bits  bitio.Writer
}

// due reports whether to send a packet in this frame, and if so counts it as sent.
func (w *packetWriter) due(f frame, newest int64, copies int, urgent bool, period time.Duration) bool {
	switch waited := f.now - w.sent; {
	case newest != w.newest:
		w.newest, w.copies = newest, 1
	case w.copies < copies && waited+f.next/4 >= repeatAfter:
		w.copies++
	case !urgent && waited < period+f.next:
		// After that a packet goes out with no new input, to acknowledge and to show that the client lives.
		return false
	}
	w.sent = f.now
	return true
}

func (w *packetWriter) appendFollow(payload []byte, head *wire.InputHead) []byte {
	w.bits.Reset()
	head.Write(&w.bits)
	wire.WriteFollow(&w.bits, w.follows)
	return append(payload, w.bits.Bytes()...)
}

// appendInputs repeats every input that the server has not yet applied, as far back as the window and the
// payload's limit allow.
func (w *packetWriter) appendInputs(payload []byte, head *wire.InputHead, inputs *inputHistory, window int64, limit int) []byte {
	w.bits.Reset()
	head.Write(&w.bits)
	newer := &w.blank
	newer.Blank(len(w.plan.Words), head.Ack.Tick)
	for number := inputs.newest; number > max(inputs.applied, inputs.newest-window); number-- {
		mark, in := w.bits, &inputs.at(number).input
		w.bits.Bool(true)
		if in.Write(&w.bits, w.plan, newer); w.bits.Len() >= 8*(limit-len(payload)) {
			w.bits.Rewind(mark)
			break
		}
		if newer = in; in.Placed {
			w.shot = max(w.shot, number)
		}
	}
	w.bits.Bool(false)
	return append(payload, w.bits.Bytes()...)
}
