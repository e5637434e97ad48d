package history

import (
	"iter"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/schema"
)

// A bulkIndex lets a sender pass over the entities whose bulk is as it left it.
type bulkIndex struct {
	holders bitset.Set
	// touched has, for each index, the last tick in which a bulk changed, came or went there, or who may see one did.
	touched []Tick
}

// Holders is the indexes whose entities have a bulk at the newest tick. It is as long as Alive in a game that can have any.
func (h *History) Holders() bitset.Set { return h.bulk.holders }

// BulkTouched is the last tick in which something changed about the bulk of one of the Holders.
func (h *History) BulkTouched(index uint32) Tick { return h.bulk.touched[index] }

// HasBulk reports whether an entity has a component with a bulk at the newest tick.
func (h *History) HasBulk(key BlobKey) bool {
	if !h.bulk.holders.Has(key.Entity.Index()) {
		return false
	}
	state := h.tracks[key.Entity.Index()].Newest()
	return state.Generation() == key.Entity.Generation() && h.Schema.Layout(state.LayoutID()).Bulk.Has(key.Component)
}

// BlobsOf yields the newest versions of the entity at an index.
func (h *History) BlobsOf(index uint32) iter.Seq2[BlobKey, Version] {
	return func(yield func(BlobKey, Version) bool) {
		if !h.bulk.holders.Has(index) {
			return
		}
		state := h.tracks[index].Newest()
		for component := range h.Schema.Layout(state.LayoutID()).Bulk.All() {
			key := KeyOf(index, state.Generation(), component)
			if v := h.Blobs.Newest(key); v.Blob != nil && !yield(key, v) {
				return
			}
		}
	}
}

// PutBlob records the bulk of a component that an entity has at the newest tick.
func (h *History) PutBlob(key BlobKey, v Version) {
	if h.Blobs.Newest(key) != v {
		h.Blobs.Put(key, v)
		h.bulk.touched[key.Entity.Index()] = h.now
	}
}

func (h *History) beginBulk() {
	h.Blobs.Forget(h.Oldest())
	h.bulk.holders.Grow(len(h.alive))
	h.bulk.touched = append(h.bulk.touched, make([]Tick, len(h.tracks)-len(h.bulk.touched))...)
}

// noteBulk comes before an index gets a new state, and ends the blobs that the state no longer has.
func (h *History) noteBulk(index, generation uint32, layout *schema.Layout, words []int32) {
	if h.bulk.holders.Has(index) {
		last := h.tracks[index].Newest()
		old, was, same := h.Schema.Layout(last.LayoutID()), last.Words(), last.Generation() == generation
		if same && old == layout && was[schema.OwnerWord] == words[schema.OwnerWord] && was[schema.TeamWord] == words[schema.TeamWord] {
			return
		}
		for component := range old.Bulk.All() {
			if !same || !layout.Bulk.Has(component) {
				h.Blobs.End(KeyOf(index, last.Generation(), component), h.now)
			}
		}
	} else if layout.Bulk == 0 {
		return
	}
	h.bulk.holders.Put(index, layout.Bulk != 0)
	h.bulk.touched[index] = h.now
}
