package ecs

import (
	"reflect"

	"github.com/retick/retick/internal/store"
)

// Component reads, adds and removes one type of component. C may hold Go
// pointers, and may be an empty struct that only marks entities.
type Component[C any] store.Handle

// NewComponent returns the handle for C in w. Calling it again costs a map
// lookup, so NewComponent[Health](w).Get(e) is the way to read one component in
// passing. It panics with an error if C would be the world's 257th component type.
func NewComponent[C any](w *World) *Component[C] {
	return (*Component[C])(w.untyped().Handle(reflect.TypeFor[C]()))
}

// Get returns e's component, or nil if e lacks it or is dead. The pointer lasts
// until the next structural change is applied.
func (c *Component[C]) Get(e Entity) *C {
	return store.Get[C]((*store.Handle)(c), store.Entity(e))
}

// Set writes e's component, adding it if e lacks it, and does nothing if e is
// dead. Inside a loop, adding waits for the outermost loop to end.
func (c *Component[C]) Set(e Entity, value C) {
	if p := (*C)((*store.Handle)(c).Add(store.Entity(e))); p != nil {
		*p = value
	}
}

// Remove takes the component from e, and does nothing if e lacks it or is dead.
// Inside a loop, it waits for the outermost loop to end.
func (c *Component[C]) Remove(e Entity) { (*store.Handle)(c).Remove(store.Entity(e)) }
