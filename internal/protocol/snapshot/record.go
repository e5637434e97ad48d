package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
)

const rareOrder = 2

// writeDelta writes the rare fields that changed, and then all frequent ones. With escapes, rare fields get an extra one in
// front, which tells them from a roster's codes.
func writeDelta(w *bitio.Writer, p *plan, base, residuals []int32, escapes bool) {
	var rare int32
	for _, word := range p.rare {
		rare |= residuals[word]
	}
	if rare != 0 {
		writeRare(w, p, residuals, escapes)
	}
	buf, at := w.Open(1 + len(p.frequent)*bitio.MaxBits)
	// Most residuals are short, so they are gathered in a register, behind the zero that ends the rare fields.
	bits, size := uint64(0), uint(1)
	for i := range p.frequent {
		s := &p.frequent[i]
		field, fieldSize := s.codes[s.context(base, residuals)&(contexts-1)].spell(bitio.Digits(residuals[s.word]))
		if size+fieldSize > bitio.MaxBits {
			at, bits, size = at.Put(buf, bits, size), 0, 0
		}
		bits, size = bits|field<<(size&63), size+fieldSize
	}
	w.Close(at.Put(buf, bits, size))
}

func writeRare(w *bitio.Writer, p *plan, residuals []int32, escapes bool) {
	if escapes {
		w.Write(1, 1)
	}
	next := 0
	for i, word := range p.rare {
		if residuals[word] != 0 {
			w.Write(1, 1)
			w.Count(uint32(i-next), rareOrder)
			w.NonZero(residuals[word])
			next = i + 1
		}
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
	for i := range p.frequent {
		s := &p.frequent[i]
		_, size := s.codes[s.context(base, residuals)].spell(bitio.Digits(residuals[s.word]))
		spent(s.word, int(size))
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
