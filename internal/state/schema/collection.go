package schema

import (
	"reflect"
	"slices"
)

// A collection is how a list, an array or a map lies in memory.
type collection struct {
	of reflect.Type
	// plain is set if all that is sent of the elements lies in them, and not behind a pointer.
	plain bool
	// room is for fingerprints, which only the goroutine that ticks takes. A message can be packed on any.
	room *mapRoom
}

func newCollection(t reflect.Type, items []Field) *collection {
	c := &collection{of: t, plain: !indirect(items)}
	if t.Kind() == reflect.Map {
		c.room = newMapRoom(t)
	}
	return c
}

func indirect(fields []Field) bool {
	return slices.ContainsFunc(fields, func(f Field) bool {
		return f.Kind == String || f.Kind == List || f.Kind == Map || indirect(f.Items)
	})
}

// elements returns the first element of a list or an array in v, and their number.
func (f *Field) elements(v Value) (first Value, n int) {
	if f.Kind == Array {
		return ValueOf(at[struct{}](v, f.offset)), int(f.Max)
	}
	return sliceAt(v, f.offset)
}

func (f *Field) element(first Value, i int) Value {
	return ValueOf(at[struct{}](first, uintptr(i)*f.size))
}

// A mapRoom is variables for a map and for one of its entries.
type mapRoom struct{ whole, key, item variable }

// A variable can be reached both ways.
type variable struct {
	reflect.Value
	at Value
}

func newMapRoom(t reflect.Type) *mapRoom {
	of := func(t reflect.Type) variable {
		pointer := reflect.New(t)
		return variable{pointer.Elem(), pointer.UnsafePointer()}
	}
	return &mapRoom{of(t), of(t.Key()), of(t.Elem())}
}

// take makes the map at an offset in v the room's.
func (r *mapRoom) take(v Value, offset uintptr) { *mapAt(r.whole.at, 0) = *mapAt(v, offset) }

// entries yields copies of the map's keys and elements, which last until the next.
func (r *mapRoom) entries(yield func(key, item Value) bool) {
	var entry reflect.MapIter
	for entry.Reset(r.whole.Value); entry.Next(); {
		r.key.SetIterKey(&entry)
		if r.item.SetIterValue(&entry); !yield(r.key.at, r.item.at) {
			return
		}
	}
}
