package recording

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"math"

	"github.com/retick/retick/internal/protocol/snapshot"
	v1 "github.com/retick/retick/internal/recording/v1"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// A Writer codes frames into a file, and waits for it. After an error it writes nothing more.
//
// It codes entities with the live snapshot encoder. In the zero dialect, and with each tick acknowledged at once, its output
// is that of every version. If that ever changes, TestWhatIsWrittenIsReadBack fails, and the format needs a new version.
type Writer struct {
	out io.Writer
	err error
	// owed is how many more bytes of ticks make the file worth its copy of the mesh.
	owed int

	history *history.History
	encoder *snapshot.Encoder
	acks    snapshot.AckState
	// blobs is nil before version 3.
	blobs *blobWriter

	// The segment so far.
	segment      *v1.Segment
	first        history.Tick
	ticks, words int

	body, chunk []byte
	frame       stream.RecordedFrame
}

// NewWriter begins a file. The header's schema becomes the writer's.
func NewWriter(out io.Writer, header Header) (*Writer, error) {
	h := history.New(header.Schema, header.Rate(), header.Start)
	w := &Writer{history: h, encoder: snapshot.NewEncoder(h, snapshot.Dialect{}), segment: v1.NewSegment(header.Schema, header.Rate(), header.FormatVersion)}
	if w.segment.WithBackend(header.Backend).WithLevels(len(header.Levels)); header.FormatVersion >= 3 {
		w.blobs = &blobWriter{}
	}
	return w, w.begin(out, header)
}

// begin starts a file. After Close, that is the next of the same session.
func (w *Writer) begin(out io.Writer, header Header) error {
	w.owed = header.packMeshes()
	text, err := json.Marshal(header)
	if err != nil {
		w.err = fmt.Errorf("describing the session: %w", err)
	}
	if len(text) > maxHeaderBytes {
		header.dropBoxes() // shots are then drawn without them
		text, _ = json.Marshal(header)
	}
	w.out = out
	w.emit(appendChunk(binary.LittleEndian.AppendUint32([]byte(magic), uint32(header.FormatVersion)), headerChunk, 0, 0, text))
	return w.err
}

// skip follows a frame that lies between two files, so that the next file can begin with the whole world.
func (w *Writer) skip(f *stream.RecordedFrame) { f.Apply(w.history) }

func (w *Writer) emit(bytes []byte) {
	if w.err == nil {
		_, w.err = w.out.Write(bytes)
	}
}

// Blank returns a frame to fill, or nil after an error. With Keep it lets the writer stand in for a Recorder in a
// session on a virtual clock, which can wait for the disk.
func (w *Writer) Blank() *stream.RecordedFrame {
	if w.err != nil {
		return nil
	}
	return &w.frame
}

// Keep writes a frame. The first must be a key frame.
func (w *Writer) Keep(f *stream.RecordedFrame) {
	if w.ticks == 0 {
		// With nothing acknowledged every entity is new, and that is a key frame.
		w.first, w.acks = f.Tick, snapshot.AckState{}
	}
	f.Apply(w.history)
	w.encoder.Begin()
	all := snapshot.Interest{Relevant: w.history.Alive(), Omniscient: true}
	w.acks.Write(&w.segment.Entities, w.encoder, all, math.MaxInt32)
	if err := w.blobs.write(&w.segment.Entities, w.history, &all, f.Blobs, w.ticks == 0); err != nil && w.err == nil {
		w.err = err
	}
	w.acks.Ack(w.encoder, snapshot.Ack{Tick: f.Tick})
	w.segment.AddInputs(f)
	for _, e := range f.Entities {
		w.words += len(e.Words)
	}
	w.ticks++
	if w.ticks == w.history.Rate.Hz || w.words > v1.MaxSegmentWords/4 || w.segment.Size() > maxSegmentBytes/4 || w.blobs.full() {
		w.flush()
	}
}

func (w *Writer) flush() {
	if w.ticks == 0 {
		return
	}
	w.body = w.segment.Finish(w.body[:0])
	if len(w.body) > maxSegmentBytes && w.err == nil {
		w.err = fmt.Errorf("one tick takes %d bytes, and a recording can hold %d", len(w.body), maxSegmentBytes)
	}
	w.chunk = appendChunk(w.chunk[:0], segmentChunk, w.first, w.ticks, w.body)
	w.emit(w.chunk)
	w.ticks, w.words, w.owed = 0, 0, max(w.owed-len(w.chunk), 0)
}

// Err is the first error.
func (w *Writer) Err() error { return w.err }

// Close writes what is left and marks the file as complete.
func (w *Writer) Close() error {
	w.flush()
	w.emit(appendChunk(nil, endChunk, w.history.Now()+1, 0, nil))
	return w.err
}
