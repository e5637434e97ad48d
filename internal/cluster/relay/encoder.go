package relay

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/protocol/bulk"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

// An encoder turns frames into messages, as if for one spectator who acknowledges each at once.
type encoder struct {
	history *history.History
	coder   *snapshot.Encoder
	public  bitset.Set
	acks    snapshot.AckState
	blobs   bulk.Sender
	patches bulk.Coder
	// keyed and last are the ticks of the latest key frame and the latest message.
	keyed, last history.Tick
	viewpoints  []stream.Viewpoint
	bits        bitio.Writer
}

// everyTick is the stream's own rate. A relay needs each tick's events, however few snapshots it sends.
func everyTick(rate history.Rate) history.Rate { return history.Rate{Hz: rate.Hz, Every: 1} }

func newEncoder(s *schema.Schema, rate history.Rate) *encoder {
	h := history.New(s, everyTick(rate), 0)
	return &encoder{history: h, coder: snapshot.NewEncoder(h, snapshot.Dialect{})}
}

// follow takes every frame, whether or not it is then coded.
func (e *encoder) follow(f *stream.Frame) {
	f.Apply(e.history)
	f.MarkPublic(e.history, &e.public)
}

// encode codes the frame that was last followed.
func (e *encoder) encode(f *stream.Frame, skew time.Duration) []byte {
	kind := deltaFrame
	if e.last == 0 || f.Tick != e.last+1 || f.Tick-e.keyed >= history.Tick(e.history.Rate.Hz) {
		// To a new ack state every entity is new, and that is a key frame.
		kind, e.keyed, e.acks, e.blobs = keyFrame, f.Tick, snapshot.AckState{}, bulk.Sender{}
	}
	e.last = f.Tick
	e.bits.Reset()
	e.coder.Begin()
	e.acks.Write(&e.bits, e.coder, snapshot.Interest{Relevant: e.public}, math.MaxInt32)
	e.acks.Ack(e.coder, snapshot.Ack{Tick: f.Tick})

	message := binary.AppendUvarint([]byte{kind}, uint64(f.Tick))
	message = binary.AppendUvarint(message, uint64(skew.Milliseconds()))
	message = e.appendViewpoints(appendEvents(message, f.Events), f.Viewpoints, kind == keyFrame)
	return seal(e.appendTrailer(append(message, e.bits.Bytes()...), f.Level))
}

// appendTrailer writes the level and the blobs, or nothing in a game that has neither.
func (e *encoder) appendTrailer(message []byte, level wire.Level) []byte {
	if level == (wire.Level{}) && !e.history.Schema.Bulky {
		return message
	}
	for _, n := range [...]int{level.Current, level.Next, int(level.Switches)} {
		message = binary.AppendUvarint(message, uint64(n))
	}
	return e.blobs.All(message, e.history, &e.patches, &snapshot.Interest{Relevant: e.public})
}

// appendEvents puts a one before each event for all, and a zero after the last.
func appendEvents(message []byte, events []stream.Event) []byte {
	for _, event := range events {
		if event.To == 0 {
			message = binary.AppendUvarint(append(message, 1), uint64(event.About))
			message = append(binary.AppendUvarint(message, uint64(len(event.Message))), event.Message...)
		}
	}
	return append(message, 0)
}

// appendViewpoints writes zero if they are as before, and else one more than their number.
func (e *encoder) appendViewpoints(message []byte, viewpoints []stream.Viewpoint, key bool) []byte {
	if !key && slices.Equal(viewpoints, e.viewpoints) {
		return append(message, 0)
	}
	e.viewpoints = append(e.viewpoints[:0], viewpoints...)
	message = binary.AppendUvarint(message, uint64(len(viewpoints)+1))
	for _, v := range viewpoints {
		message = binary.AppendUvarint(binary.AppendUvarint(message, uint64(v.Player)), uint64(v.Entity))
	}
	return message
}
