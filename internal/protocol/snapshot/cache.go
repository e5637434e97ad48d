package snapshot

import (
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// An encodingCache holds this tick's records in one regular coding.
type encodingCache struct {
	coding
	coded   bitset.Set
	entries []entry // by index; valid for those that are coded

	// stale is what the audience has seen change since the baseline, and secrets what only others have. A coarse cache has neither.
	stale   bitset.Set
	secrets []secret
}

type entry struct {
	handle recordHandle
	hash   uint32
	// reader is zero unless an owner or a team may need another record than everyone else.
	reader reader
}

// suits reports whether the entry is a plain delta, and the one for a reader with no zero in it.
func (e *entry) suits(r reader) bool {
	return e.handle.kind() == changed && e.reader.player != r.player && e.reader.team != r.team
}

// A reader is a player and a team. It keeps entries small with only the low bits of the player, so a match
// there has to be confirmed.
type reader struct{ player, team uint16 }

func readerOf(player, team int32) reader { return reader{uint16(player), uint16(team)} }

// A secret is an entity that is due for its owner alone or, if team is not zero, for its team too.
type secret struct {
	index       uint32
	owner, team int32
}

// A recordHandle names a coded record. It is one word with the index on top, so that lists sort fast.
type recordHandle uint64

func makeHandle(index uint32, k kind, start, size int) recordHandle {
	return recordHandle(index)<<44 | recordHandle(k)<<41 | recordHandle(size)<<28 | recordHandle(start)
}

func (p recordHandle) index() uint32          { return uint32(p >> 44) }
func (p recordHandle) kind() kind             { return kind(p >> 41 & 7) }
func (p recordHandle) size() int              { return int(p >> 28 & (1<<13 - 1)) }
func (p recordHandle) start() int             { return int(p & (1<<28 - 1)) }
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
	p, h := e.caches[e.open], e.history
	e.open++
	p.coding, p.secrets = c, p.secrets[:0]
	p.coded.Reset(e.words())
	if missing := h.Len() - len(p.entries); missing > 0 {
		p.entries = append(p.entries, make([]entry, missing)...)
	}
	if c.detail != fine {
		return p
	}
	p.stale.Reset(e.words())
	for seen := range c.audience + 1 {
		h.AddChangedFor(seen, p.stale, h.Now()-history.Tick(c.age), h.Now())
	}
	if c.audience == schema.Everyone {
		e.findSecrets(p, schema.Team)
		e.findSecrets(p, schema.Owner)
	}
	return p
}

func (e *Encoder) findSecrets(p *encodingCache, audience schema.Audience) {
	h, found := e.history, &e.scratch
	found.Reset(e.words())
	h.AddChangedFor(audience, *found, h.Now()-history.Tick(p.age), h.Now())
	found.Subtract(p.stale)
	for index := range found.All() {
		words := h.Track(index).Newest().Words()
		s := secret{index: index, owner: words[schema.OwnerWord]}
		if audience == schema.Team {
			s.team = words[schema.TeamWord]
		}
		p.secrets = append(p.secrets, s)
	}
}

// cached returns the cache's record of an entity, and codes it if this tick has not yet.
func (e *Encoder) cached(p *encodingCache, index uint32) *entry {
	switch {
	case p.coded.Has(index):
	case p.coding == coding{}:
		p.entries[index] = e.publicFullState(index)
	default:
		p.entries[index] = e.code(index, p.coding)
	}
	p.coded.Add(index)
	return &p.entries[index]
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
