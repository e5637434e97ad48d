package recording

import (
	"encoding/binary"
	"strings"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A Failure is a tick in which the game failed, and which so has no frame.
type Failure struct {
	Tick   history.Tick
	Turn   game.Turn
	Reason string
}

// maxReason bounds a failure's reason, in bytes.
const maxReason = 4096

// Fail writes the tick after the last. Only Close may follow.
func (w *Writer) Fail(f *Failure) {
	w.flush()
	reason := f.Reason[:min(len(f.Reason), maxReason)]
	frame := stream.RecordedFrame{Turn: f.Turn}
	frame.Tick = f.Tick
	w.segment.AddInputs(&frame)
	body := w.segment.Finish(append(binary.LittleEndian.AppendUint32(nil, uint32(len(reason))), reason...))
	w.emit(appendChunk(nil, failureChunk, f.Tick, 0, body))
}

// Failure returns the tick in which the game failed, or nil if it did not. One that cannot be read is noted in Damage.
func (r *Reader) Failure() *Failure {
	if r.failure == nil {
		return nil
	}
	decoder, frame := decoders[r.FormatVersion](&r.Header), &stream.RecordedFrame{}
	frame.Reset(r.failure.first, true)
	if body, ok := r.body(*r.failure); ok && len(body) >= 4 {
		end := 4 + int(min(binary.LittleEndian.Uint32(body), maxReason))
		if end <= len(body) && decoder.Open(body[end:], false) && decoder.Next(frame) {
			return &Failure{frame.Tick, frame.Turn, strings.ToValidUTF8(string(body[4:end]), "")}
		}
	}
	r.note("the failure in tick %d cannot be read", frame.Tick)
	return nil
}
