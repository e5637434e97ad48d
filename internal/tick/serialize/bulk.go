package serialize

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/bulk"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
)

// A bulkOutput is what one client has been sent of the components' bulk.
type bulkOutput struct {
	sender bulk.Sender
	pipe   reliable.PipeWriter
}

// A bulkWriter puts that into the room that an update's entities leave.
type bulkWriter struct {
	coder    bulk.Coder
	messages []byte
	// bits is the size of the last section.
	bits int
}

// scan comes before the entities. It returns how many of an update's bytes to keep from them: a third, if that is needed.
func (w *bulkWriter) scan(out *bulkOutput, h *history.History, interest *snapshot.Interest, ack snapshot.Ack, size int) (reserved int) {
	out.pipe.Acknowledge(int64(ack.Tick), func(tick int64) bool { return ack.Has(history.Tick(tick), h.Rate) })
	w.messages = out.sender.Scan(w.messages[:0], h, interest)
	out.pipe.SendFramed(w.messages)
	if out.waiting() {
		return size / 3
	}
	return 0
}

func (out *bulkOutput) waiting() bool { return out.sender.Waiting() || out.pipe.Owed() > 0 }

// write takes from the sender only what goes at once, so the next update can put a small change ahead of a large one.
func (w *bulkWriter) write(bits *bitio.Writer, out *bulkOutput, h *history.History, room int, clean bool) {
	w.messages = out.sender.Fill(w.messages[:0], h, &w.coder, room-reliable.SegmentBytes-out.pipe.Owed())
	out.pipe.SendFramed(w.messages)
	before := bits.Len()
	out.pipe.Write(bits, int64(h.Now()), room, !clean)
	w.bits = bits.Len() - before
}
