package ecs

import (
	"iter"
	"reflect"

	"github.com/retick/retick/internal/store"
)

// Columns gives hot loops whole slices of components. T is a struct like that
// of a [View], with the same tags, but with slices in place of pointers:
//
//	type movers struct {
//		Position []Position
//		Boost    []Boost `ecs:"optional"` // nil where absent
//	}
type Columns[T any] store.Query

// NewColumns returns the columns of w for T. Calling it again costs a map
// lookup. If T is not valid, it panics with an error that names the field.
func NewColumns[T any](w *World) *Columns[T] {
	return (*Columns[T])(w.untyped().Query(reflect.TypeFor[T](), reflect.Slice))
}

// All yields once for each table with matching entities, in the order of
// [View.All]. Element i of every slice belongs to entity i. The slices are the
// world's own memory: write to the components, but never to the entities.
// Structural changes wait until the outermost loop ends.
//
// For full speed, copy the slices to local variables before the inner loop, as
// the example does: the compiler reloads a field of T at every use.
func (c *Columns[T]) All() iter.Seq2[[]Entity, T] {
	return func(yield func([]Entity, T) bool) {
		q := (*store.Query)(c)
		for _, m := range q.Begin() {
			if len(m.Entities()) > 0 && !yield(store.EntitiesAs[Entity](m.Entities()), store.ColumnsOf[T](q, m)) {
				break
			}
		}
		q.End()
	}
}

// Spawn creates an entity for each element of entities, and stores its id there.
// It returns their components to fill in: element i of every untagged slice
// belongs to entity i. The result is that of as many calls of [View.Spawn], and
// the slices last as long as its pointers.
func (c *Columns[T]) Spawn(entities []Entity) T {
	return store.SpawnColumns[T]((*store.Query)(c), store.EntitiesAs[store.Entity](entities))
}
