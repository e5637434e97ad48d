package ecs

import (
	"iter"
	"reflect"

	"github.com/retick/retick/internal/store"
)

// View finds and spawns the entities that have a set of components. T is a
// struct with a named pointer field, exported or not, for each component:
//
//	type mover struct {
//		Position *Position
//		Boost    *Boost  `ecs:"optional"` // nil where absent
//		_        *Frozen `ecs:"without"`  // skips entities that have it
//	}
//
// The pointers last until the next structural change is applied.
type View[T any] store.Query

// NewView returns the view of w for T. Calling it again costs a map lookup. If
// T is not a valid view, it panics with an error that names the field.
func NewView[T any](w *World) *View[T] {
	return (*View[T])(w.untyped().Query(reflect.TypeFor[T](), reflect.Pointer))
}

// All loops over the matching entities. Structural changes wait until the
// outermost loop ends. It is about twice as fast when T has at most four
// fields, tagged ones included. With more, the view keeps a T for each entity.
func (v *View[T]) All() iter.Seq2[Entity, T] {
	// This must inline into the caller's loop, and the loop's body into this.
	// A defer, a second call of yield, or outgrowing the compiler's inlining
	// budget makes it several times slower: run BenchmarkLoop after any change.
	// So does copying a wide row once more on its way to yield.
	return func(yield func(Entity, T) bool) {
		q := (*store.Query)(v)
	tables:
		for _, m := range q.Begin() {
			var a, b, c, d store.Strided
			var wide []T
			if store.IsNarrow[T]() {
				fields := m.Fields()
				a, b, c, d = fields[0], fields[1], fields[2], fields[3]
			} else {
				wide = store.WideRows[T](m)
			}
			for i, e := range m.Entities() {
				var row *T
				if store.IsNarrow[T]() {
					narrow := store.NarrowRow[T](a, b, c, d, uintptr(i))
					row = &narrow
				} else {
					row = &wide[i]
				}
				if !yield(Entity(e), *row) {
					break tables
				}
			}
		}
		q.End()
	}
}

// Get returns e's components, or false if e is dead or does not match.
func (v *View[T]) Get(e Entity) (T, bool) {
	return store.RowOf[T]((*store.Query)(v), store.Entity(e))
}

// Spawn creates an entity with a zero value for each untagged field. Inside a
// loop, the pointers last until the outermost loop ends, and only later loops
// visit the entity.
func (v *View[T]) Spawn() (Entity, T) {
	e := Entity((*store.Query)(v).Spawn())
	row, _ := v.Get(e)
	return e, row
}

// DespawnAll destroys the entities that [View.All] would visit. The result is
// that of calling [World.Despawn] for each in such a loop.
func (v *View[T]) DespawnAll() { (*store.Query)(v).DespawnAll() }

// Len counts the entities that [View.All] would visit.
func (v *View[T]) Len() int { return (*store.Query)(v).Len() }
