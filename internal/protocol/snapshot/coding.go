package snapshot

import (
	"cmp"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A coding is all that decides the bits of an entity's record in a tick, so clients with the same one share the record.
type coding struct {
	// age is that of the record's base, or zero for a full state. tableAge chooses its table.
	age, tableAge int32
	audience      schema.Audience
	detail        detail
}

// regular is the coding of a delta in the table of its own age, or with no age of a full state.
func regular(age history.Tick, audience schema.Audience, d detail) coding {
	return coding{age: int32(age), tableAge: int32(age), audience: audience, detail: d}
}

// compare puts the codings that share a source side by side.
func (c coding) compare(other coding) int {
	return cmp.Or(cmp.Compare(c.audience, other.audience), cmp.Compare(c.detail, other.detail), cmp.Compare(c.age, other.age))
}

func (c coding) tableClass() int { return tableClass(history.Tick(c.tableAge), c.detail == coarse) }

// A deltaHead comes before a delta whose base is not the packet's baseline.
type deltaHead struct {
	coding
	// A provisional delta gives its size, so that it can be skipped.
	provisional bool
	size        int
}

func (h deltaHead) spell(packetAge int32) (value uint64, size uint) {
	if !h.provisional {
		return bitio.SpellCount(uint32(h.age-packetAge), ageOrder)
	}
	value, size = bitio.SpellCount(0, ageOrder)
	if h.tableAge != packetAge {
		value |= 1 << size
	}
	ago, agoSize := bitio.SpellCount(uint32(h.age-1), agoOrder)
	length, lengthSize := bitio.SpellCount(uint32(h.size), sizeOrder)
	return value | (ago|length<<agoSize)<<(size+1), size + 1 + agoSize + lengthSize
}

// readHead returns a delta's coding, without its audience.
func readHead(r *bitio.Reader, k kind, d detail, packetAge history.Tick) deltaHead {
	const most = 1 << 20
	h := deltaHead{coding: regular(packetAge, 0, d)}
	if k == changed {
		return h
	}
	extra := min(r.Count(ageOrder), most)
	if h.age += int32(extra); extra > 0 {
		return h
	}
	ownTable := r.Bool()
	h.provisional, h.age, h.size = true, 1+int32(min(r.Count(agoOrder), most)), int(min(r.Count(sizeOrder), most))
	if ownTable {
		h.tableAge = h.age
	}
	return h
}

// withHead copies a delta behind a head. It returns a full state as it is.
func (e *Encoder) withHead(delta recordHandle, h deltaHead) recordHandle {
	if delta.kind() != changed {
		return delta
	}
	h.size = delta.size()
	head, headSize := h.spell(int32(e.packet.age))
	start, k := e.records.Align(), older
	if h.provisional {
		k = provisional
	}
	buf, at := e.records.Open(bitio.MaxBits + h.size)
	e.records.Close(at.Put(buf, head, headSize).Copy(buf, buf[delta.start():], uint(h.size)))
	return makeHandle(delta.index(), k, delta.detail(), start, int(headSize)+h.size)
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
func (e *Encoder) irregular(index uint32, c coding) entry {
	c.audience = e.audience(index)
	kept := &e.memo[(index+uint32(c.age)*0x9E3779B1>>12)%memoSlots]
	if kept.tick != e.tick || kept.index != index || kept.coding != c || kept.entry.handle == 0 {
		*kept = memoSlot{e.tick, index, c, e.code(index, c)}
	}
	return kept.entry
}
