package v1

import (
	"encoding/binary"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

// MaxSegmentWords bounds the values that a segment can ask a reader to hold. A writer stays well within it.
const MaxSegmentWords = 1 << 25

// A Segment is one that is being written. Its inputs and its entities lie apart, so that a reader can pass
// over the entities.
type Segment struct {
	// Entities is where the caller writes each tick's snapshot.
	Entities bitio.Writer

	inputs inputCoder
}

// NewSegment returns an empty segment of a version from 1 to 3.
func NewSegment(s *schema.Schema, rate history.Rate, version int) *Segment {
	segment := &Segment{inputs: newInputCoder(s, rate, version)}
	segment.inputs.w = &bitio.Writer{}
	return segment
}

// AddInputs writes all of a frame but its entities.
func (s *Segment) AddInputs(f *stream.RecordedFrame) { s.inputs.frame(f) }

// Size is the bytes so far.
func (s *Segment) Size() int { return (s.inputs.w.Len() + s.Entities.Len()) / 8 }

// Finish appends the segment's body, and begins the next segment.
func (s *Segment) Finish(body []byte) []byte {
	inputs := s.inputs.w.Bytes()
	body = append(append(binary.LittleEndian.AppendUint32(body, uint32(len(inputs))), inputs...), s.Entities.Bytes()...)
	s.inputs.w.Reset()
	s.Entities.Reset()
	s.inputs.restart()
	return body
}

// A Decoder reads one segment at a time.
type Decoder struct {
	schema   *schema.Schema
	inputs   inputCoder
	events   eventConverter
	entities *entityDecoder // nil if they are passed over
	blobs    blobDecoder
}

// NewDecoder returns a decoder for the file, of a version from 1 to 3, that a sealed schema and a valid rate came from.
func NewDecoder(s *schema.Schema, rate history.Rate, version int) *Decoder {
	return &Decoder{schema: s, inputs: newInputCoder(s, rate, version), events: eventConverter{live: s.Events, words: wordsOfEach(s.Events)}}
}

// Open begins a segment, with or without its entities. It reports whether the body can be one.
func (d *Decoder) Open(body []byte, entities bool) bool {
	if len(body) < 4 || int64(binary.LittleEndian.Uint32(body)) > int64(len(body)-4) {
		return false
	}
	split := 4 + binary.LittleEndian.Uint32(body)
	inputs := bitio.NewReader(body[4:split])
	d.inputs.restart()
	if d.inputs.r, d.entities = &inputs, nil; entities {
		d.entities = newEntityDecoder(d.schema, d.inputs.rate.Hz, body[split:])
		d.blobs = blobDecoder{held: map[blobSlot]*heldBlob{}, allowance: MaxSegmentBlobBytes}
	}
	return true
}

// Next fills in a frame that has only its tick and its key mark, and reports whether it was well formed. The frame
// lasts until the next call. After a malformed one, the rest of the segment cannot be read.
func (d *Decoder) Next(f *stream.RecordedFrame) bool {
	if d.inputs.frame(f); d.inputs.r.Failed() {
		return false
	}
	for i := range f.Events {
		d.events.convert(&f.Events[i])
	}
	if d.entities == nil {
		return true
	}
	return d.entities.next(&f.Frame) && (d.inputs.version < 3 || d.blobs.next(&d.entities.r, &f.Frame))
}
