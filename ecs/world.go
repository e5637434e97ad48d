package ecs

import "github.com/retick/retick/internal/store"

// World holds entities, with up to 256 types of component. Make one with
// [NewWorld].
type World store.World

// NewWorld returns an empty world.
func NewWorld() *World { return (*World)(store.NewWorld()) }

func (w *World) untyped() *store.World { return (*store.World)(w) }

// Despawn destroys e, and does nothing if e is already dead. Inside a loop, e
// lives until the outermost loop ends.
func (w *World) Despawn(e Entity) { w.untyped().Despawn(store.Entity(e)) }

// Alive reports whether e exists.
func (w *World) Alive(e Entity) bool { return w.untyped().Alive(store.Entity(e)) }

// Len counts the living entities.
func (w *World) Len() int { return w.untyped().Len() }

// Snapshot is a copy of a world's entities. The zero value is ready for
// [World.Save]. A component's slices and maps are copied too, each by itself, so
// two that shared memory no longer do after a Restore. What a pointer, an interface
// or a field tagged save:"-" refers to is shared with the world, and is not rolled back.
type Snapshot store.Snapshot

// Save copies the world into a snapshot. It reuses the snapshot's memory, so it
// allocates only when the world has grown, for maps, and for slices of what holds
// pointers. It panics inside a loop.
func (w *World) Save(into *Snapshot) { w.untyped().Save((*store.Snapshot)(into)) }

// Restore returns the world to a snapshot, which can be used again. Views stay
// valid. Later spawns get the ids that they got after the Save, so forget the
// entities spawned since then. Restore panics inside a loop, or if this world
// did not save the snapshot. A running game's owners and teams are no part of its
// world, and are not restored with it; an entity that Restore undoes loses both.
func (w *World) Restore(from *Snapshot) { w.untyped().Restore((*store.Snapshot)(from)) }
