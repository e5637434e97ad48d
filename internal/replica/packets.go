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

// wholeCopy is one copy of every packet, in the unit of extraCopies.
const wholeCopy = 4

// extraCopies is how many copies follow a packet, on average, at a percentage of loss. Up to 2% the next
// input's packet is soon enough. Second copies come in from there to 4%, and third ones from 7% to 11%.
func extraCopies(loss int) int {
	return min(max(2*(loss-2), 0), wholeCopy) + min(max(loss-7, 0), wholeCopy)
}

// A packetWriter decides when an input packet goes out, and writes what follows its reliable section.
type packetWriter struct {
	plan *schema.Inputs
	// newest is the last input sent, sent is when a packet last left, and copies how many more are to hold that input.
	newest int64
	sent   time.Duration
	copies int
	// queued is the last input that the server has said it holds. With shared prediction it drops those that come too
	// early, so only applying one shows that.
	queued int64
	shared bool
	// owed is the part of a copy that earlier packets have left over.
	owed int
	// follows is what a spectator sends in place of inputs.
	follows wire.PlayerID

	blank wire.Input
	bits  bitio.Writer
}

// due reports whether to send a packet in this frame, and if so counts it as sent.
func (w *packetWriter) due(f frame, inputs *inputHistory, loss int, urgent bool, period time.Duration) bool {
	switch waited := f.now - w.sent; {
	case inputs.newest != w.newest:
		w.planCopies(inputs, loss)
		w.newest = inputs.newest
	case w.copies > 0 && waited+f.next/4 >= repeatAfter:
		w.copies--
	case !urgent && waited < period+f.next:
		// After that a packet goes out with no new input, to acknowledge and to show that the client lives.
		return false
	}
	w.sent = f.now
	return true
}

func (w *packetWriter) hear(echo wire.Echo) {
	if !w.shared {
		w.queued = echo.Input
	}
}

// planCopies decides how many copies follow the packet of a new input.
func (w *packetWriter) planCopies(inputs *inputHistory, loss int) {
	w.owed += extraCopies(loss)
	w.copies, w.owed = w.owed/wholeCopy, w.owed%wholeCopy
	// A move that comes late is made up for, but a shot that does may be clamped.
	if loss > 1 && inputs.at(inputs.newest).input.Placed && !inputs.at(inputs.newest-1).input.Placed {
		w.copies = max(w.copies, 1)
	}
}

func (w *packetWriter) appendFollow(payload []byte, head *wire.InputHead) []byte {
	w.bits.Reset()
	head.Write(&w.bits)
	wire.WriteFollow(&w.bits, w.follows)
	return append(payload, w.bits.Bytes()...)
}

// appendInputs repeats every input that the server may lack, as far back as the window and the payload's limit allow.
func (w *packetWriter) appendInputs(payload []byte, head *wire.InputHead, inputs *inputHistory, window int64, limit int) []byte {
	w.bits.Reset()
	head.Write(&w.bits)
	newer := &w.blank
	newer.Blank(len(w.plan.Words), head.Ack.Tick)
	// The newest goes even if it is queued, since only a packet with an input is echoed.
	known := max(inputs.applied, min(w.queued, inputs.newest-1))
	for number := inputs.newest; number > max(known, inputs.newest-window); number-- {
		mark, in := w.bits, &inputs.at(number).input
		w.bits.Bool(true)
		if in.Write(&w.bits, w.plan, newer); w.bits.Len() >= 8*(limit-len(payload)) {
			w.bits.Rewind(mark)
			break
		}
		newer = in
	}
	w.bits.Bool(false)
	return append(payload, w.bits.Bytes()...)
}
