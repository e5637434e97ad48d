package v1

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
)

const (
	maxFrequent = 24
	contexts    = 8
	// maxLength is the bit length of the largest residual.
	maxLength = 32
	// longRun is the Golomb quotient from which a rank is written plainly.
	longRun = 12
)

// A codeTable names the frequent fields, which every delta carries. The rare ones are sent only when they change.
type codeTable struct {
	frequent map[int32]*frequentField // by global index
	plans    map[*layout]*plan
}

// A frequentField has a code for each context, and a drift: its usual change in a tick while it is not zero.
type frequentField struct {
	drift int32
	codes [contexts]code
}

// A plan is a table applied to one layout. Both lists are in coding order.
type plan struct {
	rare     []int32
	frequent []plannedField
}

type plannedField struct {
	hinted
	*frequentField
}

func newCodeTable() *codeTable {
	return &codeTable{frequent: map[int32]*frequentField{}, plans: map[*layout]*plan{}}
}

func readCodeTable(r *bitio.Reader) *codeTable {
	t, count := newCodeTable(), readCount(r, 2)
	if count > maxFrequent {
		r.Fail()
		return t
	}
	global := int32(-1)
	for range count {
		global += 1 + int32(readCount(r, 0)%maxEntities)
		field, last := &frequentField{drift: readInt(r)}, newCode(0)
		for context := range field.codes {
			if r.Bool() {
				last = newCode(int(r.Read(10)))
			}
			field.codes[context] = last
		}
		t.frequent[global] = field
	}
	return t
}

func (t *codeTable) plan(l *layout) *plan {
	if p := t.plans[l]; p != nil {
		return p
	}
	p := &plan{}
	for _, h := range l.order {
		if field := t.frequent[l.global[h.word]]; field != nil {
			p.frequent = append(p.frequent, plannedField{h, field})
		} else {
			p.rare = append(p.rare, h.word)
		}
	}
	t.plans[l] = p
	return p
}

// readDelta fills in values, which start as zeros, from a base that is age ticks older.
func (t *codeTable) readDelta(r *bitio.Reader, l *layout, values, base []int32, age int32) {
	p := t.plan(l)
	for next := uint64(0); r.Bool(); next++ {
		if next += uint64(readCount(r, 2)); next >= uint64(len(p.rare)) {
			r.Fail()
			return
		}
		values[p.rare[next]] = readNonZero(r)
	}
	for _, f := range p.frequent {
		hint := int64(base[f.word])
		if f.hint != noHint {
			hint = int64(values[f.hint])
		}
		context := min((bits.Len64(uint64(max(hint, -hint)))+1)/2, contexts-1)
		values[f.word] = f.codes[context].read(r)
	}
	// The drifts come last, since a context is of the residual without them.
	for _, f := range p.frequent {
		if base[f.word] != 0 {
			values[f.word] += f.drift * age
		}
	}
	l.addPrediction(values, base, age)
}

// A code gives a residual as the rank of its bit length, in a Golomb code, and then that many digits.
type code struct {
	lengths []uint8 // by rank
	divisor uint64
	// flagged is set if zero has a bit of its own, ahead of the rank.
	flagged bool
}

// newCode ranks the lengths from the likeliest outward, two shorter ones for each longer, and then puts zero in.
func newCode(shape int) code {
	peak, zero := shape&31+1, shape>>7
	lengths := append(make([]uint8, 0, maxLength+1), uint8(peak))
	for i := 1; len(lengths) < maxLength; i++ {
		for _, length := range [...]int{peak - 2*i + 1, peak + i, peak - 2*i} {
			if length >= 1 && length <= maxLength {
				lengths = append(lengths, uint8(length))
			}
		}
	}
	zeroRank := [...]int{maxLength, 0, 1, 2, 4, 6, 9, 13}[zero]
	return code{slices.Insert(lengths, zeroRank, 0), uint64(shape>>5&3 + 1), zero == 0}
}

func (c *code) read(r *bitio.Reader) int32 {
	if c.flagged && !r.Bool() {
		return 0
	}
	rank := c.readRank(r)
	if rank > maxLength {
		r.Fail()
		return 0
	}
	return readDigits(r, uint(c.lengths[rank]))
}

func (c *code) readRank(r *bitio.Reader) uint64 {
	run := uint64(bits.TrailingZeros64(r.Peek()))
	if run >= longRun {
		r.Skip(longRun)
		return r.Read(6)
	}
	r.Skip(uint(run) + 1)
	switch {
	case c.divisor != 3:
		return run*c.divisor + r.Read(uint(c.divisor/2))
	case r.Bool():
		return run*3 + 1 + r.Read(1)
	}
	return run * 3
}
