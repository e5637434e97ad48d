package snapshot

import (
	"cmp"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A coding is all that decides the bits of an entity's record in a tick, so clients with the same one share the record.
type coding struct {
	// age is that of the record's base, or zero for a full state. packetAge chooses its table.
	age, packetAge int32
	audience       schema.Audience
	detail         detail
	provisional    bool
}

// regular is the coding of a delta against the packet's own baseline, or with no age of a full state.
func regular(age history.Tick, audience schema.Audience, d detail) coding {
	return coding{age: int32(age), packetAge: int32(age), audience: audience, detail: d}
}

// compare puts the codings that share a source side by side.
func (c coding) compare(other coding) int {
	return cmp.Or(cmp.Compare(c.audience, other.audience), cmp.Compare(c.detail, other.detail), cmp.Compare(c.age, other.age))
}

func (c coding) kind() kind {
	switch {
	case c.provisional:
		return provisional
	case c.age != c.packetAge:
		return older
	}
	return changed
}

func (c coding) tableClass() int { return tableClass(history.Tick(c.packetAge), c.detail == coarse) }

// writeHead writes what comes before a delta of some bits.
func (c coding) writeHead(w *bitio.Writer, size int) {
	switch c.kind() {
	case older:
		w.Count(uint32(c.age-c.packetAge), ageOrder)
	case provisional:
		w.Count(0, ageOrder)
		w.Count(uint32(c.age-1), agoOrder)
		w.Count(uint32(size), sizeOrder)
	}
}

// readHead returns a delta's coding, without its audience, and the size of a provisional one.
func readHead(r *bitio.Reader, k kind, d detail, packetAge history.Tick) (c coding, size int) {
	const most = 1 << 20
	c = regular(packetAge, 0, d)
	if k == changed {
		return c, 0
	}
	extra := min(r.Count(ageOrder), most)
	if c.age += int32(extra); extra == 0 {
		c.provisional, c.age = true, 1+int32(min(r.Count(agoOrder), most))
		size = int(min(r.Count(sizeOrder), most))
	}
	return c, size
}

// A memo keeps the latest records of codings that are too many and too rare to have a cache each. It forgets on a collision.
type memo [memoSlots]memoSlot

type memoSlot struct {
	tick   history.Tick
	index  uint32
	coding coding
	entry  entry
}

// memoSlots is enough for a full packet, and few enough to stay in the processor's cache.
const memoSlots = 512

// irregular returns an entity's record in a coding, for the packet's client.
func (e *Encoder) irregular(index uint32, c coding) *entry {
	c.audience = e.audience(index)
	slot := &e.memo[(index+uint32(c.age)*0x9E3779B1>>12)%memoSlots]
	if slot.tick != e.tick || slot.index != index || slot.coding != c || slot.entry.handle == 0 {
		*slot = memoSlot{e.tick, index, c, e.code(index, c)}
	}
	return &slot.entry
}
