package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// An encodingCache holds this tick's records in one regular coding.
type encodingCache struct {
	coding
	// sampled is set if it holds what all its clients may see, which the tables can then be fitted to.
	sampled bool
	blocks  []cacheBlock
	entries []entry // by index; valid for those that are coded
	slots   []slot  // the same, for the public deltas of a dialect with rosters

	// changes is what the audience has seen change since the baseline, and secrets what only others have. A coarse cache has neither.
	changes bitset.Set
	secrets secretList
}

// A cacheBlock has a bit for each of 64 indexes.
type cacheBlock struct {
	coded uint64
	// slotted is those of them that have a slot.
	slotted uint64
	// used is what a packet has asked for in this tick, usedBefore what one did in the last, and expected in both of the last two.
	used, usedBefore, expected uint64
}

func (p *encodingCache) isCoded(index uint32) bool {
	return p.blocks[index>>6].coded>>(index&63)&1 != 0
}

type entry struct {
	handle recordHandle
	hash   uint32
	// reader is the entity's owner and team, or zero if they get the same record as everyone.
	reader reader
	// private is set for the record of an owner or a team.
	private bool
}

type reader struct{ player, team int32 }

// A recordHandle names a coded record.
type recordHandle uint64

func makeHandle(index uint32, k kind, d detail, start, size int) recordHandle {
	return recordHandle(index)<<44 | recordHandle(k)<<41 | recordHandle(d)<<39 | recordHandle(size)<<26 | recordHandle(start)
}

func (p recordHandle) index() uint32          { return uint32(p >> 44) }
func (p recordHandle) kind() kind             { return kind(p >> 41 & 7) }
func (p recordHandle) detail() detail         { return detail(p >> 39 & 3) }
func (p recordHandle) size() int              { return int(p >> 26 & (1<<13 - 1)) }
func (p recordHandle) start() int             { return int(p & (1<<26 - 1)) }
func (p recordHandle) as(k kind) recordHandle { return p&^(7<<41) | recordHandle(k)<<41 }

func (e *Encoder) cache(c coding) *encodingCache {
	for _, p := range e.caches[:e.open] {
		if p.coding == c {
			return p
		}
	}
	if e.open == len(e.caches) {
		e.caches = append(e.caches, &encodingCache{})
	}
	p := e.caches[e.open]
	e.open++
	p.coding = c
	clear(p.blocks)
	e.empty(p)
	return p
}

// renewCaches empties those that the last tick used, and closes the others.
func (e *Encoder) renewCaches() {
	last := e.caches[:e.open]
	e.open = 0
	for i, p := range last {
		if slices.ContainsFunc(p.blocks, func(b cacheBlock) bool { return b.used != 0 }) {
			e.empty(p)
			last[i], last[e.open] = last[e.open], p
			e.open++
		}
	}
}

func (e *Encoder) empty(p *encodingCache) {
	h := e.history
	p.blocks = append(p.blocks, make([]cacheBlock, e.words()-len(p.blocks))...)
	for w, b := range p.blocks {
		p.blocks[w] = cacheBlock{usedBefore: b.used, expected: b.used & b.usedBefore}
	}
	p.entries = append(p.entries, make([]entry, h.Len()-len(p.entries))...)
	if p.slots = p.slots[:0]; e.dialect.Rosters && p.age > 0 && p.audience == schema.Everyone {
		p.slots = slices.Grow(p.slots, h.Len())[:h.Len()]
	}
	if p.sampled, p.secrets = false, p.secrets[:0]; p.detail != fine {
		return
	}
	p.changes.Reset(e.words())
	for seen := range p.audience + 1 {
		h.AddChangedFor(seen, p.changes, h.Now()-history.Tick(p.age), h.Now())
	}
	if p.audience == schema.Everyone {
		p.secrets.find(h, history.Tick(p.age), p.changes, &e.scratch)
	}
}

// cached returns the cache's record of an entity, and codes it if this tick has not yet.
func (e *Encoder) cached(p *encodingCache, index uint32) *entry {
	b, bit := &p.blocks[index>>6], uint64(1)<<(index&63)
	if b.used |= bit; b.coded&bit == 0 {
		e.fill(p, index)
	}
	return &p.entries[index]
}

func (e *Encoder) fill(p *encodingCache, index uint32) {
	if p.coding == (coding{}) {
		p.entries[index] = e.publicFullState(index)
	} else {
		p.entries[index] = e.code(index, p.coding)
	}
	b, bit, found := &p.blocks[index>>6], uint64(1)<<(index&63), &p.entries[index]
	// The roster marks the members that were private at the baseline. One whose components have changed since may have become so, and gets no slot.
	if b.coded |= bit; len(p.slots) > 0 && found.handle.kind() == changed && found.handle.size() <= slotBits && !e.source.layoutChanged {
		records, _ := e.records.Open(8 * slotBytes)
		p.slots[index], b.slotted = makeSlot(records, found), b.slotted|bit
	}
}

// precode fills the caches, once a tick, with the entities that were asked for in the last two and have changed since. Taking
// each entity once, for all baselines, reads the history in order and not wherever a client's turn leads.
func (e *Encoder) precode() {
	if e.precoded {
		return
	}
	e.precoded = true
	h, caches, oldest := e.history, e.caches[:e.open], int32(0)
	e.scratch.Reset(e.words())
	h.AddChanged(e.scratch, h.Now()-history.Tick(h.Rate.Every), h.Now())
	indexes := e.packet.indexes[:0]
	for w, changes := range e.scratch {
		var wanted uint64
		for _, p := range caches {
			wanted, oldest = wanted|p.blocks[w].expected, max(oldest, p.age)
		}
		indexes = bitset.AppendWord(indexes, w, wanted&changes&h.Alive()[w])
	}
	e.packet.indexes = indexes
	for i, index := range indexes {
		const lead = 3
		h.Prefetch(indexes[min(i+2*lead, len(indexes)-1)])
		h.Track(indexes[min(i+lead, len(indexes)-1)]).PrefetchSince(h.Now() - history.Tick(oldest))
		for _, p := range caches {
			if p.blocks[index>>6].expected>>(index&63)&1 != 0 {
				e.fill(p, index)
			}
		}
	}
}

// fetch asks for the states that entities are about to be coded from, with a baseline of some age.
func (e *Encoder) fetch(indexes []uint32, age history.Tick) {
	h := e.history
	for _, index := range indexes {
		if e.resting.has.Has(index) {
			prefetch.Slice(e.resting.slots[index : index+1])
		} else {
			h.Prefetch(index)
		}
	}
	for _, index := range indexes {
		if !e.resting.has.Has(index) {
			h.Track(index).Prefetch(h.Now() - age)
		}
	}
}
