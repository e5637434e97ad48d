package stream

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Frame is one tick of a session, owner-only components included. One that is reused stops allocating.
type Frame struct {
	Tick history.Tick
	// Key marks a frame that holds every entity, and so needs none before it.
	Key bool
	// Entities is in ascending order of index.
	Entities []Entity
	// Blobs is the bulk that has changed, or in a key frame all.
	Blobs  []Blob
	Events []Event
	Level  wire.Level
	// Viewpoints is every player, in order of joining.
	Viewpoints []Viewpoint

	words   []int32
	bytes   []byte
	indexes bitset.Set
}

// An Entity is the new state of an index. With generation zero, the index is now empty.
type Entity struct {
	Index, Generation uint32
	Mask              schema.Mask
	Words             []int32
}

// A Blob is a version of one component's bulk.
type Blob struct {
	Key history.BlobKey
	history.Version
}

// An Event is one that the game sent: to one player, or with zero to all.
type Event struct {
	To      wire.PlayerID
	Message []byte
	// About narrows all to those who see an entity.
	About ecs.Entity
}

// A Viewpoint is a player, and the entity that it looks from.
type Viewpoint struct {
	Player wire.PlayerID
	Entity ecs.Entity
}

// Reset empties the frame.
func (f *Frame) Reset(tick history.Tick, key bool) {
	f.Tick, f.Key, f.Level, f.Blobs = tick, key, wire.Level{}, slices.Delete(f.Blobs, 0, len(f.Blobs))
	f.Entities, f.Events, f.Viewpoints, f.words, f.bytes = f.Entities[:0], f.Events[:0], f.Viewpoints[:0], f.words[:0], f.bytes[:0]
}

// AddState adds an index with a copy of its state, which may be its absence.
func (f *Frame) AddState(s *schema.Schema, index uint32, state history.State) {
	if !state.Exists() {
		f.Entities = append(f.Entities, Entity{Index: index})
		return
	}
	// If the words move as they grow, earlier entities keep the old array, which is as good.
	layout, start := s.Layout(state.LayoutID()), len(f.words)
	f.words = append(f.words, state.Words()[:len(layout.Words)]...)
	f.Entities = append(f.Entities, Entity{index, state.Generation(), layout.Mask, f.words[start:]})
}

// AddNewest adds an index as a history has it now, with those of its blobs that are from a tick or later.
func (f *Frame) AddNewest(h *history.History, index uint32, since history.Tick) {
	f.AddState(h.Schema, index, h.Track(index).Newest())
	for key, v := range h.BlobsOf(index) {
		if v.Tick >= since {
			f.Blobs = append(f.Blobs, Blob{key, v})
		}
	}
}

// AddEvent adds a copy of an event.
func (f *Frame) AddEvent(e Event) {
	start := len(f.bytes)
	f.bytes = append(f.bytes, e.Message...)
	e.Message = f.bytes[start:]
	f.Events = append(f.Events, e)
}

// Capture fills the frame from the tick that a game has just recorded.
func (f *Frame) Capture(g *game.Game, key bool) {
	h := g.History()
	f.Reset(h.Now(), key)
	f.indexes.Reset(len(h.Alive()))
	f.Level = g.State().Level.Level
	since := h.Now()
	if key {
		copy(f.indexes, h.Alive())
		since = 0
	} else {
		h.AddChanged(f.indexes, h.Now()-1, h.Now())
	}
	for index := range f.indexes.All() {
		f.AddNewest(h, index, since)
	}
	for _, event := range g.State().Events.All {
		f.AddEvent(Event{To: event.To, About: event.About, Message: g.State().Events.Message(event)})
	}
	for _, p := range g.State().Players {
		f.Viewpoints = append(f.Viewpoints, Viewpoint{p.ID(), p.Viewpoint()})
	}
}

// Apply makes the frame the newest tick of a history. Unless it is a key frame, it must follow the last.
func (f *Frame) Apply(h *history.History) {
	words := 0
	if n := len(f.Entities); n > 0 {
		words = bitset.Words(int(f.Entities[n-1].Index) + 1)
	}
	h.Begin(f.Tick, words)
	f.indexes = append(f.indexes[:0], h.Alive()...)
	for _, e := range f.Entities {
		f.indexes.Remove(e.Index)
		if e.Generation == 0 {
			h.Remove(e.Index)
		} else if layout, ok := h.Schema.LayoutOf(e.Mask); ok {
			h.Put(e.Index, e.Generation, layout, e.Words)
		}
	}
	if f.Key {
		for index := range f.indexes.All() {
			h.Remove(index)
		}
	}
	for _, b := range f.Blobs {
		// A file or a relay can name any key.
		if h.HasBulk(b.Key) {
			h.PutBlob(b.Key, b.Version)
		}
	}
}

// MarkPublic follows Apply, and keeps a set to the entities with a component that everyone may see.
func (f *Frame) MarkPublic(h *history.History, public *bitset.Set) {
	for _, e := range f.Entities {
		if layout, ok := h.Schema.LayoutOf(e.Mask); ok {
			public.Put(e.Index, layout.Public())
		}
	}
	public.Grow(len(h.Alive()))
	for w, alive := range h.Alive() {
		(*public)[w] &= alive
	}
}
