package recording

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A Writer codes takes into a file, and waits for it. After an error it writes nothing more.
type Writer struct {
	out io.Writer
	err error

	history *history.History
	encoder *snapshot.Encoder
	feed    snapshot.Feed
	causes  causes

	// The segment so far. Its causes and its entities lie apart, so that a reader can pass over the entities.
	first                history.Tick
	ticks, words         int
	causeBits, worldBits bitio.Writer
	body, chunk          []byte
	take                 stream.RecordedFrame
}

// NewWriter begins a file. The header's schema becomes the writer's.
func NewWriter(out io.Writer, header Header) (*Writer, error) {
	text, err := json.Marshal(header)
	if err != nil {
		return nil, fmt.Errorf("describing the session: %w", err)
	}
	if len(text) > maxHeaderBytes {
		header.Cover = nil // shots are then drawn without it
		text, _ = json.Marshal(header)
	}
	h := history.New(header.Schema, header.Rate(), header.Start)
	w := &Writer{out: out, history: h, encoder: snapshot.NewEncoder(h), causes: newCauses(&header)}
	w.causes.w = &w.causeBits
	w.emit(appendChunk(binary.LittleEndian.AppendUint32([]byte(magic), Version), headerChunk, 0, 0, text))
	return w, w.err
}

func (w *Writer) emit(bytes []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(bytes)
	}
}

// Blank returns a take to fill, or nil after an error. With Keep it makes the writer a session's tape, for a
// session on a virtual clock, which can wait for the disk.
func (w *Writer) Blank() *stream.RecordedFrame {
	if w.err != nil {
		return nil
	}
	return &w.take
}

// Keep writes a take. The first must hold a key frame.
func (w *Writer) Keep(t *stream.RecordedFrame) {
	if w.ticks == 0 {
		// To a new feed every entity is new, and that is a key frame.
		w.first, w.feed = t.Tick, snapshot.Feed{}
	}
	t.Apply(w.history)
	w.encoder.Begin()
	w.feed.Write(&w.worldBits, w.encoder, snapshot.Interest{Relevant: w.history.Alive(), Omniscient: true}, math.MaxInt32)
	w.feed.Ack(w.encoder, snapshot.Ack{Tick: t.Tick})
	w.causes.take(t)
	for _, e := range t.Entities {
		w.words += len(e.Words)
	}
	w.ticks++
	if size := (w.causeBits.Len() + w.worldBits.Len()) / 8; w.ticks == w.history.Rate.Hz || w.words > maxSegmentWords/4 || size > maxSegmentBytes/4 {
		w.flush()
	}
}

func (w *Writer) flush() {
	if w.ticks == 0 {
		return
	}
	causes := w.causeBits.Bytes()
	w.body = append(append(binary.LittleEndian.AppendUint32(w.body[:0], uint32(len(causes))), causes...), w.worldBits.Bytes()...)
	if len(w.body) > maxSegmentBytes && w.err == nil {
		w.err = fmt.Errorf("one tick takes %d bytes, and a recording can hold %d", len(w.body), maxSegmentBytes)
	}
	w.chunk = appendChunk(w.chunk[:0], segmentChunk, w.first, w.ticks, w.body)
	w.emit(w.chunk)
	w.causeBits.Reset()
	w.worldBits.Reset()
	w.causes.restart()
	w.ticks, w.words = 0, 0
}

// Err is the first error.
func (w *Writer) Err() error { return w.err }

// Close writes what is left and marks the file as whole.
func (w *Writer) Close() error {
	w.flush()
	w.emit(appendChunk(nil, endChunk, w.history.Now()+1, 0, nil))
	return w.err
}
