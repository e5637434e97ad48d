package store

import (
	"fmt"
	"reflect"
	"slices"
)

// ComponentID names a component type within one world.
type ComponentID uint8

const maxComponents = 256

// A Handle is a component type of a world.
type Handle struct {
	world *World
	id    ComponentID
}

// Add is [World.Add] of this component.
func (h *Handle) Add(e Entity) Address { return h.world.Add(e, h.id) }

// Remove is [World.Remove] of this component.
func (h *Handle) Remove(e Entity) { h.world.Remove(e, h.id) }

// Register returns the id of a component type, and gives it one on first use.
// It panics with a [*SetupError] at the 257th type.
func (w *World) Register(t reflect.Type) ComponentID {
	id, ok := w.tryRegister(t)
	if !ok {
		panic(&SetupError{Type: t, Problem: tooManyTypes(t)})
	}
	return id
}

func (w *World) tryRegister(t reflect.Type) (ComponentID, bool) {
	if id, ok := w.ids[t]; ok {
		return id, true
	}
	if len(w.types) == maxComponents {
		return 0, false
	}
	id := ComponentID(len(w.types))
	w.ids[t] = id
	w.types = append(w.types, t)
	w.handles = append(w.handles, &Handle{w, id})
	w.copiers = append(w.copiers, planCopy(t, map[reflect.Type]*copier{}))
	w.numbers = append(w.numbers, maskOf(t))
	w.additions = append(w.additions, addition{values: newColumn(t, nil)})
	return id, true
}

func tooManyTypes(t reflect.Type) string {
	return fmt.Sprintf("a world holds at most %d component types; merge %v into another component", maxComponents, t)
}

// mask is a set of components.
type mask [maxComponents / 64]uint64

func (m *mask) set(id ComponentID)      { m[id/64] |= 1 << (id % 64) }
func (m *mask) flip(id ComponentID)     { m[id/64] ^= 1 << (id % 64) }
func (m *mask) has(id ComponentID) bool { return m[id/64]&(1<<(id%64)) != 0 }

// agrees reports whether m and want are equal on the components in care.
func (m *mask) agrees(want, care *mask) bool {
	return (m[0]^want[0])&care[0]|(m[1]^want[1])&care[1]|(m[2]^want[2])&care[2]|(m[3]^want[3])&care[3] == 0
}

func (m *mask) compare(other *mask) int { return slices.Compare(m[:], other[:]) }
