package store

import (
	"cmp"
	"reflect"
	"slices"
)

// Types lists the component types that the world knows. The caller must not change it.
func (w *World) Types() []reflect.Type { return w.types }

// Handle is [World.Register] for a program that is going to look the component up, which [World.Unmet] notes.
func (w *World) Handle(t reflect.Type) *Handle {
	id := w.Register(t)
	w.handled.set(id)
	return w.handles[id]
}

// ForgetQueries makes [World.Unmet] overlook the queries and handles made so far. They go on working.
func (w *World) ForgetQueries() {
	clear(w.queries)
	w.handled = mask{}
}

// A Need is a component that a view requires, or with a nil View one that has a handle.
type Need struct{ View, Component reflect.Type }

// Unmet lists the components that a query or a handle asks for and that no entity has ever had.
func (w *World) Unmet() []Need {
	var unmet []Need
	for key, q := range w.queries {
		for _, id := range q.ids {
			if q.required.has(id) && !w.everHad(id) {
				unmet = append(unmet, Need{key.view, w.types[id]})
			}
		}
	}
	slices.SortStableFunc(unmet, func(a, b Need) int { return cmp.Compare(a.View.String(), b.View.String()) })
	for i, t := range w.types {
		if id := ComponentID(i); w.handled.has(id) && !w.everHad(id) {
			unmet = append(unmet, Need{Component: t})
		}
	}
	return unmet
}

func (w *World) everHad(id ComponentID) bool {
	return slices.ContainsFunc(w.tables, func(t *Table) bool { return t.Has(id) })
}
