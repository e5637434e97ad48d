package schema

import (
	"iter"
	"reflect"
	"slices"
)

// A collection is how a list, an array or a map lies in memory.
type collection struct {
	of reflect.Type
	// plain is set if all that is sent of the elements lies in them, and not behind a pointer.
	plain bool
	// These are room for a map, and for one of its entries.
	whole, key, item reflect.Value
}

func newCollection(t reflect.Type, items []Field) *collection {
	c := &collection{of: t, plain: !indirect(items)}
	if t.Kind() == reflect.Map {
		c.whole, c.key, c.item = reflect.New(t).Elem(), reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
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

// reflected is the map in v, until the next call.
func (f *Field) reflected(v Value) reflect.Value {
	*mapAt(addressOf(f.memory.whole), 0) = *mapAt(v, f.offset)
	return f.memory.whole
}

func addressOf(room reflect.Value) Value { return room.Addr().UnsafePointer() }

// entries yields copies of a map's keys and elements, which last until the next.
func (c *collection) entries(all reflect.Value) iter.Seq2[Value, Value] {
	return func(yield func(key, item Value) bool) {
		var entry reflect.MapIter
		key, item := c.key, c.item
		for entry.Reset(all); entry.Next(); {
			key.SetIterKey(&entry)
			if item.SetIterValue(&entry); !yield(addressOf(key), addressOf(item)) {
				return
			}
		}
	}
}
