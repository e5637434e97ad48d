package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
)

// A delta is the cold words that changed, each announced by a one bit, then a zero bit, then the
// residual of every hot word. A whole entity is its generation, its components, and a bit that says how
// its words follow: as a delta from all zeros, or plainly, in which case their size has a known bound.

const coldOrder = 2

func writeDelta(w *bitio.Writer, p *plan, base, residuals []int32) {
	next := 0
	for i, word := range p.cold {
		if residuals[word] != 0 {
			w.Write(1, 1)
			w.Count(uint32(i-next), coldOrder)
			w.NonZero(residuals[word])
			next = i + 1
		}
	}
	// Working out every code first leaves each of the two loops few enough values for the registers.
	var room [maxHot]uint64
	spelled := room[:len(p.hot)]
	p.spell(spelled, base, residuals)
	buf, at := w.Open(1 + len(spelled)*bitio.MaxBits)
	w.Close(at.Put(buf, 0, 1).PutAll(buf, spelled))
}

// spell gives the bits of each hot word above six bits of their size.
func (p *plan) spell(into []uint64, base, residuals []int32) {
	hot := p.hot[:len(into)]
	for i := range hot {
		s := &hot[i]
		into[i] = s.codes[s.context(base, residuals)&(contexts-1)].spell(bitio.Digits(residuals[s.word]))
	}
}

func readDelta(r *bitio.Reader, p *plan, base, residuals []int32) {
	clear(residuals)
	for next := uint64(0); r.Bool(); next++ {
		if next += uint64(r.Count(coldOrder)); next >= uint64(len(p.cold)) {
			r.Fail()
			return
		}
		residuals[p.cold[next]] = r.NonZero()
	}
	for i := range p.hot {
		s := &p.hot[i]
		residuals[s.word] = s.codes[s.context(base, residuals)&(contexts-1)].read(r)
	}
}

func writeIdentity(w *bitio.Writer, s *schema.Schema, generation uint32, l *schema.Layout) {
	w.Count(generation-1, generationOrder)
	writeMask(w, s, l.Mask)
}

// writeMask writes a set of components, one bit for each in the schema.
func writeMask(w *bitio.Writer, s *schema.Schema, mask schema.Mask) {
	low := min(len(s.Components), 32)
	w.Write(uint64(uint32(mask)), uint(low))
	w.Write(uint64(mask>>32), uint(len(s.Components)-low))
}

// readMask reads what writeMask wrote.
func readMask(r *bitio.Reader, s *schema.Schema) schema.Mask {
	low := min(len(s.Components), 32)
	return schema.Mask(r.Read(uint(low))) | schema.Mask(r.Read(uint(len(s.Components)-low)))<<32
}

// Fits reports whether an entity with these words fits in a packet whatever their values.
func Fits(words []schema.Word) bool {
	const identity = 64 + schema.MaxComponents + 1
	return identity+schema.MaxWholeBits(words) <= MaxRecordBits
}
