package recording

import (
	"cmp"
	"iter"
	"slices"

	v1 "github.com/retick/retick/internal/recording/v1"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/tick/stream"
)

// Detail is how much of each tick is decoded.
type Detail bool

// The choices. Leaving the entities out is several times faster.
const (
	WithEntities    Detail = true
	WithoutEntities Detail = false
)

// A segmentDecoder decodes the segments of one version of the format.
type segmentDecoder interface {
	// Open begins a segment, and reports whether its body can be one.
	Open(body []byte, entities bool) bool
	// Next fills in a frame that has only its tick and its key mark, and reports whether it was well formed.
	Next(frame *stream.RecordedFrame) bool
}

// decoders has an entry for every version that was ever released.
var decoders = map[int]func(*Header) segmentDecoder{
	1: func(h *Header) segmentDecoder { return v1.NewDecoder(h.Schema, h.Rate(), 1) },
	2: func(h *Header) segmentDecoder { return v1.NewDecoder(h.Schema, h.Rate(), 2).WithBackend(h.Backend) },
	3: func(h *Header) segmentDecoder {
		return v1.NewDecoder(h.Schema, h.Rate(), 3).WithBackend(h.Backend).WithLevels(len(h.Levels))
	},
}

// Frames yields the frames in order, from the key frame at or before a tick. A frame lasts until the next.
// What is damaged is passed over up to the next key frame, and noted in Damage.
func (r *Reader) Frames(from history.Tick, detail Detail) iter.Seq[*stream.RecordedFrame] {
	return func(yield func(*stream.RecordedFrame) bool) {
		start, _ := slices.BinarySearchFunc(r.segments, from, func(c chunk, tick history.Tick) int { return cmp.Compare(c.last(), tick) })
		decoder, frame := decoders[r.FormatVersion](&r.Header), &stream.RecordedFrame{}
		for _, c := range r.segments[start:] {
			if body, ok := r.body(c); !ok || !decoder.Open(body, detail == WithEntities) {
				r.note("ticks %d to %d fail their checksum", c.first, c.last())
				continue
			}
			for tick := c.first; tick <= c.last(); tick++ {
				if frame.Reset(tick, tick == c.first); !decoder.Next(frame) {
					r.note("tick %d is malformed", tick)
					break
				}
				if !yield(frame) {
					return
				}
			}
		}
	}
}
