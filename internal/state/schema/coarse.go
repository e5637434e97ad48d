package schema

import (
	"math"
	"math/bits"
)

// A Coarsening rounds the words of an entity's motion, for a client to whom it is far away. Rounding twice gives what rounding once does.
type Coarsening []CoarseWord

// A CoarseWord is rounded to a multiple of 1<<Shift.
type CoarseWord struct {
	Word
	Index int
	Shift uint8
}

const maxShift = 12

// AppendCoarsening appends a layout's, for positions that may be sent to a step in metres. The other steps are those that
// put a point about as far off: one at the end of an arm of 2 m, or after a quarter of a second.
func (l *Layout) AppendCoarsening(c Coarsening, step float32) Coarsening {
	add := func(first, n int, wanted, own float64) {
		shift := bits.Len(uint(min(wanted/own+0.001, 1<<maxShift))) - 1
		for i := first; i < first+n && shift > 0; i++ {
			c = append(c, CoarseWord{l.Words[i], i, uint8(shift)})
		}
	}
	const angleStep, quatStep = 2 * math.Pi / (1 << 16), 1 / quatPerStep
	metres := float64(step)
	for i, slot := range [...]*Slot{&l.Position, &l.Velocity, &l.Acceleration, &l.Spin} {
		if slot.Len > 0 {
			add(slot.Word, slot.Len, metres*[...]float64{1, 4, 16, 2}[i], slot.Step)
		}
	}
	if l.Rotation.Len > 0 {
		add(l.Rotation.Word+1, 3, metres/4, quatStep)
	}
	for _, part := range l.Parts {
		for i := range part.Fields {
			if f := &part.Fields[i]; f.Kind == Angle && !f.Snap {
				add(part.Start+f.word, 1, metres/2, angleStep)
			}
		}
	}
	return c
}

// Round rounds an entity's words in place.
func (c Coarsening) Round(words []int32) {
	for _, w := range c {
		unit := int32(1) << w.Shift
		within := min(max(words[w.Index], math.MinInt32+unit), math.MaxInt32-unit/2)
		words[w.Index] = w.Wrap((within + unit/2) &^ (unit - 1))
	}
}
