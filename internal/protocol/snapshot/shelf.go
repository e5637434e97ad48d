package snapshot

import (
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A shelf keeps the whole records of resting entities from tick to tick. In a world of thousands of them,
// which come into one client's view after another's, each is then coded once and not once a tick.
type shelf struct {
	has   bitset.Set
	slots []shelved // by index
	// tick and book are what the records are valid for.
	tick history.Tick
	book uint32
}

// A shelved record is one that is small, and the same for every client.
type shelved struct {
	bytes [19]byte
	size  uint8 // in bits
	hash  uint32
}

// restock drops what has changed.
func (e *Encoder) restock() {
	s, h, book := &e.shelf, e.history, e.book(0).version
	if book != s.book || s.tick < h.Oldest() {
		clear(s.has)
	}
	s.has.Grow(e.words())
	s.slots = append(s.slots, make([]shelved, h.Len()-len(s.slots))...)
	e.scratch.Reset(e.words())
	h.AddChanged(e.scratch, s.tick, h.Now())
	s.has.Subtract(e.scratch)
	s.tick, s.book = h.Now(), book
}

// publicWhole returns everyone's whole record of an entity, from the shelf if it is there.
func (e *Encoder) publicWhole(index uint32) entry {
	slot := &e.shelf.slots[index]
	if e.shelf.has.Has(index) {
		start := e.records.Align()
		records, _ := e.records.Open(8 * len(slot.bytes))
		*(*[len(slot.bytes)]byte)(records[start:]) = slot.bytes
		e.records.Keep(start + (int(slot.size)+7)/8)
		return entry{pick: makePick(index, refreshed, start, int(slot.size)), hash: slot.hash}
	}
	coded := e.code(index, 0, 0, schema.Everyone)
	if size := coded.pick.size(); size <= 8*len(slot.bytes) && coded.reader == (reader{}) && e.history.Track(index).Latest() < e.tick-1 {
		copy(slot.bytes[:], e.records.Bytes()[coded.pick.start():])
		slot.size, slot.hash = uint8(size), coded.hash
		e.shelf.has.Add(index)
	}
	return coded
}
