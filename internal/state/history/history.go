package history

import (
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/schema"
)

// A History is the tracks of a whole world, and which of them changed in each recent tick.
type History struct {
	Schema *schema.Schema
	Rate   Rate
	// Blobs holds the bulk of the components. Add to it through PutBlob.
	Blobs Blobs

	now    Tick
	depth  Tick
	tracks []Track
	alive  bitset.Set
	frames []frame // a ring, by tick
	newest *frame
	slab   slab
	bulk   bulkIndex
}

type frame struct {
	tick Tick
	// changed holds each index that changed, in the set of the widest audience that can tell.
	changed [schema.Owner + 1]bitset.Set
	// used is false for those of the sets that are empty. In most games, two always are.
	used  [schema.Owner + 1]bool
	ended bitset.Set // the indexes whose entity was removed or replaced
}

func (f *frame) note(audience schema.Audience, index uint32) {
	f.changed[audience].Add(index)
	f.used[audience] = true
}

// New returns an empty history whose newest tick is start.
func New(s *schema.Schema, rate Rate, start Tick) *History {
	depth := rate.Baselines()
	return &History{Schema: s, Rate: rate, now: start, depth: depth, frames: make([]frame, depth+1)}
}

// Now is the newest tick.
func (h *History) Now() Tick { return h.now }

// Oldest is the earliest tick whose states are all still held.
func (h *History) Oldest() Tick { return h.now - h.depth }

// Len is the number of indexes that have a track.
func (h *History) Len() int { return len(h.tracks) }

// Alive is the indexes in use at the newest tick.
func (h *History) Alive() bitset.Set { return h.alive }

// Track returns the track of an index below Len.
func (h *History) Track(index uint32) *Track { return &h.tracks[index] }

// Prefetch asks for the track of an index below Len.
func (h *History) Prefetch(index uint32) { prefetch.Slice(h.tracks[index : index+1]) }

func (h *History) frame(tick Tick) *frame { return &h.frames[uint64(tick)%uint64(len(h.frames))] }

// Begin starts a later tick, whose indexes fit in a set of that many words. Entities keep their states
// unless Put or Remove names them, once.
func (h *History) Begin(tick Tick, words int) {
	h.now = tick
	h.alive.Grow(words)
	h.tracks = append(h.tracks, make([]Track, len(h.alive)*64-len(h.tracks))...)
	f := h.frame(tick)
	f.tick, h.newest = tick, f
	for audience := range f.changed {
		f.changed[audience].Reset(len(h.alive))
	}
	clear(f.used[:])
	f.ended.Reset(len(h.alive))
	if h.Schema.Bulky {
		h.beginBulk()
	}
}

// Put records an entity's state at the newest tick, and reports whether it differs from the last.
func (h *History) Put(index, generation uint32, layout *schema.Layout, words []int32) bool {
	track, f, audience := &h.tracks[index], h.newest, schema.Everyone
	if last := track.Newest(); last.Exists() {
		if last.Generation() != generation {
			f.ended.Add(index)
		} else if audience = h.audienceOf(last, layout, words); audience > schema.Owner {
			return false
		}
	}
	if h.Schema.Bulky {
		h.noteBulk(index, generation, layout, words)
	}
	track.Forget(h.Oldest())
	track.makeRoom(len(words), &h.slab)
	track.Push(h.now, generation, layout, words, false)
	h.alive.Add(index)
	f.note(audience, index)
	return true
}

// audienceOf is the widest audience that sees an entity change, or one past the owner if nothing does.
func (h *History) audienceOf(last State, layout *schema.Layout, words []int32) schema.Audience {
	old, was := h.Schema.Layout(last.LayoutID()), last.Words()
	same := 0
	for same < min(len(words), len(was)) && words[same] == was[same] {
		same++
	}
	audience := schema.Everyone
	for audience <= schema.Owner && old.Visible[audience] == layout.Visible[audience] && same >= len(layout.Visible[audience].Words) {
		audience++
	}
	return audience
}

// Remove records that the index is empty at the newest tick.
func (h *History) Remove(index uint32) {
	if !h.alive.Has(index) {
		return
	}
	if h.Schema.Bulky {
		h.noteBulk(index, 0, &schema.Layout{}, nil)
	}
	f := h.newest
	h.tracks[index].Forget(h.Oldest())
	h.tracks[index].makeRoom(0, &h.slab)
	h.tracks[index].Remove(h.now, false)
	h.alive.Remove(index)
	f.note(schema.Everyone, index)
	f.ended.Add(index)
}

// AddChanged adds to a set as long as Alive the indexes that changed after one tick, up to another.
func (h *History) AddChanged(set bitset.Set, after, until Tick) {
	for audience := range schema.Owner + 1 {
		h.AddChangedFor(audience, set, after, until)
	}
}

// AddChangedFor adds only the changes that an audience sees and no wider one does, and reports whether there are any.
func (h *History) AddChangedFor(audience schema.Audience, set bitset.Set, after, until Tick) (added bool) {
	for tick := max(after+1, h.Oldest()); tick <= until; tick++ {
		if f := h.frame(tick); f.tick == tick && f.used[audience] {
			set.Union(f.changed[audience])
			added = true
		}
	}
	return added
}

// AddEnded adds to a set as long as Alive the indexes whose entity ended after a tick.
func (h *History) AddEnded(set bitset.Set, after Tick) {
	for tick := max(after+1, h.Oldest()); tick <= h.now; tick++ {
		if f := h.frame(tick); f.tick == tick {
			set.Union(f.ended)
		}
	}
}
