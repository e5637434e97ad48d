package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
)

const rareOrder = 2

// writeDelta doubles a leading one if the delta escapes.
func writeDelta(w *bitio.Writer, p *plan, base, residuals []int32, escapes bool) {
	next := 0
	for i, word := range p.rare {
		if residuals[word] != 0 {
			if w.Write(1, 1); escapes && next == 0 {
				w.Write(1, 1)
			}
			w.Count(uint32(i-next), rareOrder)
			w.NonZero(residuals[word])
			next = i + 1
		}
	}
	// Working out every code first leaves each of the two loops few enough values for the registers.
	var room [maxFrequent]uint64
	spelled := room[:len(p.frequent)]
	p.spell(spelled, base, residuals)
	buf, at := w.Open(1 + len(spelled)*bitio.MaxBits)
	w.Close(at.Put(buf, 0, 1).PutAll(buf, spelled))
}

// spell gives the bits of each frequent field above six bits of their size.
func (p *plan) spell(into []uint64, base, residuals []int32) {
	frequent := p.frequent[:len(into)]
	for i := range frequent {
		s := &frequent[i]
		into[i] = s.codes[s.context(base, residuals)&(contexts-1)].spell(bitio.Digits(residuals[s.word]))
	}
}

func readDelta(r *bitio.Reader, p *plan, base, residuals []int32, escapes bool) {
	clear(residuals)
	if escapes {
		r.Skip(uint(r.Peek() & 1))
	}
	for next := uint64(0); r.Bool(); next++ {
		if next += uint64(r.Count(rareOrder)); next >= uint64(len(p.rare)) {
			r.Fail()
			return
		}
		residuals[p.rare[next]] = r.NonZero()
	}
	for i := range p.frequent {
		s := &p.frequent[i]
		residuals[s.word] = s.codes[s.context(base, residuals)&(contexts-1)].read(r)
	}
}

// measureDelta tells of the bits that writeDelta spends on each word.
func measureDelta(p *plan, base, residuals []int32, spent func(word int32, bits int)) {
	next := 0
	for i, word := range p.rare {
		if residuals[word] != 0 {
			_, size := bitio.SpellInt(residuals[word]) // a one, and the residual
			spent(word, int(size)+bitio.CountLen(uint32(i-next), rareOrder))
			next = i + 1
		}
	}
	var spelled [maxFrequent]uint64
	p.spell(spelled[:len(p.frequent)], base, residuals)
	for i := range p.frequent {
		spent(p.frequent[i].word, int(spelled[i]&63))
	}
}

// writeIdentity writes a generation and a set of components, with one bit for each in the schema.
func writeIdentity(w *bitio.Writer, s *schema.Schema, generation uint32, mask schema.Mask) {
	w.Count(generation-1, generationOrder)
	low := min(len(s.Components), 32)
	w.Write(uint64(uint32(mask)), uint(low))
	w.Write(uint64(mask>>32), uint(len(s.Components)-low))
}

func readIdentity(r *bitio.Reader, s *schema.Schema) (generation uint32, mask schema.Mask) {
	low := min(len(s.Components), 32)
	return r.Count(generationOrder) + 1, schema.Mask(r.Read(uint(low))) | schema.Mask(r.Read(uint(len(s.Components)-low)))<<32
}

// Fits reports whether an entity with these words fits in a packet whatever their values.
func Fits(words []schema.Word) bool {
	const identity = 64 + schema.MaxComponents + 1
	return identity+schema.MaxFullBits(words) <= MaxRecordBits
}
