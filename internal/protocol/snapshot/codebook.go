package snapshot

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A codebook says which words change so often that every delta carries them (the hot ones), and with
// what code in each context. All other words cost nothing until they change. Residuals grow with the
// baseline's age, so there is a book for each class of ages, and one for whole entities.
type codebook struct {
	hot   []hotWord // by global index
	plans []plan    // by layout id, filled on demand
}

type hotWord struct {
	global int
	drift  int32
	shapes [contexts]shape
}

const (
	// maxHot keeps a book under 390 bytes.
	maxHot     = 24
	hotOrder   = 2
	ageClasses = 20
	// wholeClass is the book for whole entities. It makes no use of contexts, and so stays under 100 bytes.
	wholeClass  = ageClasses
	bookClasses = ageClasses + 1
)

// ageClass gives ages 1, 2 and 3 a class each, and then two classes to each doubling. Zero is no age.
func ageClass(age history.Tick) int {
	if age == 0 {
		return wholeClass
	}
	if age < 4 {
		return int(age) - 1
	}
	length := bits.Len64(uint64(age))
	return min(2*length-3+int(age>>uint(length-2)&1), ageClasses-1)
}

// adopt replaces the book's contents.
func (b *codebook) adopt(hot []hotWord) {
	b.hot = append(b.hot[:0], hot...)
	for i := range b.plans {
		b.plans[i].ready = false
	}
}

func findHot(hot []hotWord, global int) (int, bool) {
	return slices.BinarySearchFunc(hot, global, func(h hotWord, global int) int { return h.global - global })
}

func (b *codebook) write(w *bitio.Writer) {
	w.Count(uint32(len(b.hot)), hotOrder)
	next := 0
	for _, word := range b.hot {
		w.Count(uint32(word.global-next), 0)
		w.Int(word.drift)
		next = word.global + 1
		var last shape
		for _, s := range word.shapes {
			if w.Bool(s != last) {
				w.Write(uint64(s), shapeBits)
			}
			last = s
		}
	}
}

func readHotWords(r *bitio.Reader, hot []hotWord) []hotWord {
	count := r.Count(hotOrder)
	if count > maxHot {
		r.Fail()
		return hot
	}
	next := 0
	for range count {
		word := hotWord{global: next + int(r.Count(0)%schema.MaxEntities), drift: r.Int()}
		next = word.global + 1
		var last shape
		for context := range word.shapes {
			if r.Bool() {
				last = shape(r.Read(shapeBits))
			}
			word.shapes[context] = last
		}
		hot = append(hot, word)
	}
	return hot
}

// A plan is a book applied to one layout.
type plan struct {
	ready    bool
	hot      []hotStep
	cold     []int32
	drifters []drifter
}

type hotStep struct {
	step
	codes [contexts]*code
}

func (b *codebook) plan(m *model) *plan {
	if m.layout.ID >= len(b.plans) {
		b.plans = append(b.plans, make([]plan, m.layout.ID+1-len(b.plans))...)
	}
	p := &b.plans[m.layout.ID]
	if p.ready {
		return p
	}
	p.ready, p.hot, p.cold, p.drifters = true, p.hot[:0], p.cold[:0], p.drifters[:0]
	for _, s := range m.steps {
		if i, hot := findHot(b.hot, m.layout.Global[s.word]); hot {
			step := hotStep{step: s}
			for context, shape := range b.hot[i].shapes {
				step.codes[context] = allCodes().of(shape)
			}
			p.hot = append(p.hot, step)
			if drift := b.hot[i].drift; drift != 0 {
				p.drifters = append(p.drifters, drifter{s.word, drift})
			}
		} else {
			p.cold = append(p.cold, s.word)
		}
	}
	return p
}
