package ecs

import "github.com/retick/retick/internal/store"

// Singleton reads and writes a value of which a world has one, such as the score.
// The value is an ordinary component of one entity, and the handle holds none of
// it. So it is saved, restored, replicated and despawned as any other is.
//
// If several entities have a C, the singleton is the first that a loop visits.
type Singleton[C any] store.Query

type singleton[C any] struct{ Value *C }

// NewSingleton returns the handle for the one C in w. It spawns nothing, so a
// game's Setup and a client can call it. Calling it again costs a map lookup. It
// panics with an error if C would be the world's 257th component type.
func NewSingleton[C any](w *World) *Singleton[C] {
	return (*Singleton[C])(NewView[singleton[C]](w))
}

// Get returns the value, or nil if no entity has it. The pointer lasts until the
// next structural change is applied.
func (s *Singleton[C]) Get() *C {
	row, _ := (*View[singleton[C]])(s).Get(s.Entity())
	return row.Value
}

// Set writes the value, and first spawns an entity for it if there is none.
// [Singleton.Get] finds it at once, even inside a loop. Set does not cancel a
// despawn that waits for the loop to end.
func (s *Singleton[C]) Set(value C) {
	if s.Entity().IsZero() {
		(*store.Query)(s).Spawn()
	}
	*s.Get() = value
}

// Entity is the entity that has the value, or zero. Despawn it to remove the value.
func (s *Singleton[C]) Entity() Entity { return Entity((*store.Query)(s).First()) }
