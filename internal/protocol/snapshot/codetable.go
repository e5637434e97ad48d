package snapshot

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A codeTable names the frequent fields, which change so often that every delta carries them, and gives their
// code in each context. The other fields are rare, and cost nothing until they change. Residuals grow with the
// baseline's age, so there is a table for each class of ages, and one for full states.
type codeTable struct {
	frequent []frequentField // by global index
	plans    []plan          // by layout id, filled on demand
}

// A frequentField is one word, which is a whole field unless that is a string, a rotation or 64 bits wide.
type frequentField struct {
	global int
	drift  int32
	shapes [contexts]shape
}

const (
	// maxFrequent keeps a table under 390 bytes.
	maxFrequent   = 24
	frequentOrder = 2
	ageClasses    = 20
	// fullClass is the table for full states. It makes no use of contexts, and so stays under 100 bytes.
	fullClass = ageClasses
	// The classes after it are for coarse deltas.
	tableClasses = 2*ageClasses + 1
	classBits    = 6
)

// ageClass gives ages 1, 2 and 3 a class each, and then two classes to each doubling. Zero is no age.
func ageClass(age history.Tick) int {
	if age == 0 {
		return fullClass
	}
	if age < 4 {
		return int(age) - 1
	}
	length := bits.Len64(uint64(age))
	return min(2*length-3+int(age>>uint(length-2)&1), ageClasses-1)
}

func tableClass(age history.Tick, isCoarse bool) int {
	if isCoarse && age > 0 {
		return fullClass + 1 + ageClass(age)
	}
	return ageClass(age)
}

// The tables of a packet, in order.
const (
	fineTable = iota
	coarseTable
	fullTable
	// offeredTable comes last, and is for later packets.
	offeredTable
)

// tableClassesOf has -1 for a table that a packet has no use for.
func tableClassesOf(age history.Tick, detailed bool) [3]int {
	classes := [...]int{fineTable: -1, coarseTable: -1, fullTable: fullClass}
	if age > 0 {
		classes[fineTable] = tableClass(age, false)
	}
	if age > 0 && detailed {
		classes[coarseTable] = tableClass(age, true)
	}
	return classes
}

// adopt replaces the table's contents.
func (b *codeTable) adopt(frequent []frequentField) {
	b.frequent = append(b.frequent[:0], frequent...)
	for i := range b.plans {
		b.plans[i].ready = false
	}
}

func findFrequent(frequent []frequentField, global int) (int, bool) {
	return slices.BinarySearchFunc(frequent, global, func(h frequentField, global int) int { return h.global - global })
}

func (b *codeTable) write(w *bitio.Writer) {
	w.Count(uint32(len(b.frequent)), frequentOrder)
	next := 0
	for _, word := range b.frequent {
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

func readFrequentFields(r *bitio.Reader, frequent []frequentField) []frequentField {
	count := r.Count(frequentOrder)
	if count > maxFrequent {
		r.Fail()
		return frequent
	}
	next := 0
	for range count {
		word := frequentField{global: next + int(r.Count(0)%schema.MaxEntities), drift: r.Int()}
		next = word.global + 1
		var last shape
		for context := range word.shapes {
			if r.Bool() {
				last = shape(r.Read(shapeBits))
			}
			word.shapes[context] = last
		}
		frequent = append(frequent, word)
	}
	return frequent
}

// A plan is a table applied to one layout.
type plan struct {
	ready    bool
	frequent []plannedField
	rare     []int32
	drifters []drifter
}

type plannedField struct {
	hintedWord
	codes [contexts]*code
}

func (b *codeTable) plan(m *model) *plan {
	if m.layout.ID >= len(b.plans) {
		b.plans = append(b.plans, make([]plan, m.layout.ID+1-len(b.plans))...)
	}
	p := &b.plans[m.layout.ID]
	if p.ready {
		return p
	}
	p.ready, p.frequent, p.rare, p.drifters = true, p.frequent[:0], p.rare[:0], p.drifters[:0]
	for _, s := range m.order {
		if i, frequent := findFrequent(b.frequent, m.layout.Global[s.word]); frequent {
			field := plannedField{hintedWord: s}
			for context, shape := range b.frequent[i].shapes {
				field.codes[context] = allCodes().of(shape)
			}
			p.frequent = append(p.frequent, field)
			if drift := b.frequent[i].drift; drift != 0 {
				p.drifters = append(p.drifters, drifter{s.word, drift})
			}
		} else {
			p.rare = append(p.rare, s.word)
		}
	}
	return p
}
