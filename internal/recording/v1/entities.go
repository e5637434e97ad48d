package v1

import (
	"cmp"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

const maxEntities = 1 << 20

// The kinds of record in the special list. The fourth is a delta against an older baseline, which follows only
// a packet that could not hold everything, and so is in no recording.
const (
	removed = iota
	entered
	refreshed
)

// An entityDecoder reads the snapshots of one segment.
type entityDecoder struct {
	r          bitio.Reader
	schema     *schema.Schema
	hz         int
	components [][]word
	layouts    map[schema.Mask]*layout
	zeros      []int32

	// Each table stays in force until a snapshot brings another.
	deltaTable, fullTable *codeTable
	// baseline is every entity as of the tick before, by index.
	baseline map[uint32]*stream.Entity
	// words holds those of the tick being read, and allowance is how many the segment may still have.
	words     []int32
	allowance int
}

func newEntityDecoder(s *schema.Schema, hz int, bits []byte) *entityDecoder {
	components := wordsOfEach(s.Components)
	return &entityDecoder{
		r: bitio.NewReader(bits), schema: s, hz: hz, components: components, layouts: map[schema.Mask]*layout{},
		zeros:      make([]int32, engineWords+len(slices.Concat(components...))),
		deltaTable: newCodeTable(), fullTable: newCodeTable(), baseline: map[uint32]*stream.Entity{}, allowance: MaxSegmentWords,
	}
}

// next adds a snapshot's entities to a frame, and reports whether it was well formed.
func (d *entityDecoder) next(f *stream.Frame) bool {
	r := &d.r
	d.allowance, d.words = d.allowance-len(d.words), d.words[:0]
	if complete := r.Bool(); !complete {
		r.Skip(1)
	}
	if !f.Key && r.Bool() {
		d.deltaTable = readCodeTable(r)
	}
	if r.Bool() {
		d.fullTable = readCodeTable(r)
	}
	d.readList(f, d.readSpecial)
	d.readList(f, d.readDelta)
	if claimed := r.Read(16); r.Failed() || uint16(claimed) != checksum(f.Entities) {
		return false
	}
	// No writer names an index in both lists. If a file does, the special record counts.
	slices.SortStableFunc(f.Entities, func(a, b stream.Entity) int { return cmp.Compare(a.Index, b.Index) })
	f.Entities = slices.CompactFunc(f.Entities, func(a, b stream.Entity) bool { return a.Index == b.Index })
	for _, e := range f.Entities {
		d.keep(e)
	}
	return true
}

func (d *entityDecoder) readList(f *stream.Frame, readRecord func(*stream.Entity)) {
	r := &d.r
	count := readCount(r, 0)
	if count == 0 {
		return
	}
	order, next := uint(r.Read(4)), uint64(0)
	for range count {
		index := next + uint64(readCount(r, order))
		if index >= maxEntities || r.Failed() || len(d.words) > d.allowance {
			r.Fail()
			return
		}
		f.Entities, next = append(f.Entities, stream.Entity{Index: uint32(index)}), index+1
		readRecord(&f.Entities[len(f.Entities)-1])
	}
}

func (d *entityDecoder) readSpecial(e *stream.Entity) {
	switch d.r.Read(2) {
	case removed:
		d.r.Skip(1) // whether the entity lives on out of sight, which it cannot here
	case entered, refreshed:
		d.readFullState(e)
	default:
		d.r.Fail()
	}
}

func (d *entityDecoder) readFullState(e *stream.Entity) {
	r, components := &d.r, uint(len(d.components))
	e.Generation = readCount(r, 1) + 1
	e.Mask = schema.Mask(r.Read(min(components, 32)) | r.Read(max(components, 32)-32)<<32)
	l := d.layoutOf(e.Mask)
	if l == nil || e.Generation == 0 {
		r.Fail()
		return
	}
	if e.Words = d.newWords(l); r.Bool() {
		d.fullTable.readDelta(r, l, e.Words, d.zeros, 0)
	} else {
		readPlain(r, l.words, e.Words)
	}
}

func (d *entityDecoder) readDelta(e *stream.Entity) {
	base := d.baseline[e.Index]
	if base == nil {
		d.r.Fail()
		return
	}
	l := d.layouts[base.Mask]
	e.Generation, e.Mask, e.Words = base.Generation, base.Mask, d.newWords(l)
	d.deltaTable.readDelta(&d.r, l, e.Words, base.Words, 1)
}

// layoutOf returns nil once a file has more sets of components than a frame's users can lay out.
func (d *entityDecoder) layoutOf(mask schema.Mask) *layout {
	if live, ok := d.schema.LayoutOf(mask); ok && d.layouts[mask] == nil {
		d.layouts[mask] = newLayout(d.schema, d.components, mask, live.Bulk, d.hz)
	}
	return d.layouts[mask]
}

// newWords returns zeros. If the words move as they grow, earlier entities keep the old array, which is as good.
func (d *entityDecoder) newWords(l *layout) []int32 {
	start := len(d.words)
	d.words = append(d.words, d.zeros[:len(l.words)]...)
	return d.words[start:]
}

// keep makes an entity's new state, or its absence, the baseline of the next tick.
func (d *entityDecoder) keep(e stream.Entity) {
	if e.Generation == 0 {
		delete(d.baseline, e.Index)
		return
	}
	base := d.baseline[e.Index]
	if base == nil {
		base = &stream.Entity{}
		d.baseline[e.Index] = base
	}
	base.Generation, base.Mask, base.Words = e.Generation, e.Mask, append(base.Words[:0], e.Words...)
}

// checksum covers the new states of a snapshot.
func checksum(entities []stream.Entity) uint16 {
	const odd, stride = 0x9E3779B1, 0x3C6EF372
	var sum uint32
	for _, e := range entities {
		if e.Generation == 0 {
			continue
		}
		h := e.Index*0x85EBCA6B + e.Generation*0xC2B2AE35 + uint32(e.Mask)*0x27D4EB2F + uint32(e.Mask>>32)*0x165667B1
		for i, value := range e.Words {
			h += uint32(value) * (odd + uint32(i)*stride)
		}
		h = (h ^ h>>16) * odd
		sum += h ^ h>>15
	}
	return uint16(sum ^ sum>>16)
}
