package snapshot

import (
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
)

// A restingCache keeps the full states of resting entities from tick to tick. In a world of thousands of them,
// which become relevant to one client after another, each is then coded once and not once a tick.
type restingCache struct {
	has   bitset.Set
	slots []restingRecord // by index
	// tick and table are what the records are valid for.
	tick  history.Tick
	table uint32
}

// A restingRecord is small, and the same for every client.
type restingRecord struct {
	bytes [19]byte
	size  uint8 // in bits
	hash  uint32
}

// dropWoken drops what has changed.
func (e *Encoder) dropWoken() {
	s, h, table := &e.resting, e.history, e.tables[fullClass].version
	if table != s.table || s.tick < h.Oldest() {
		clear(s.has)
	}
	s.has.Grow(e.words())
	s.slots = append(s.slots, make([]restingRecord, h.Len()-len(s.slots))...)
	e.scratch.Reset(e.words())
	h.AddChanged(e.scratch, s.tick, h.Now())
	s.has.Subtract(e.scratch)
	s.tick, s.table = h.Now(), table
}

// publicFullState returns everyone's full state of an entity, from the resting cache if it is there.
func (e *Encoder) publicFullState(index uint32) entry {
	slot := &e.resting.slots[index]
	if e.resting.has.Has(index) {
		start := e.records.Align()
		records, _ := e.records.Open(8 * len(slot.bytes))
		*(*[len(slot.bytes)]byte)(records[start:]) = slot.bytes
		e.records.Keep(start + (int(slot.size)+7)/8)
		return entry{handle: makeHandle(index, refreshed, fine, start, int(slot.size)), hash: slot.hash}
	}
	coded := e.code(index, coding{})
	if size := coded.handle.size(); size <= 8*len(slot.bytes) && coded.reader == (reader{}) && e.history.Track(index).Latest() < e.tick-1 {
		copy(slot.bytes[:], e.records.Bytes()[coded.handle.start():])
		slot.size, slot.hash = uint8(size), coded.hash
		e.resting.has.Add(index)
	}
	return coded
}
