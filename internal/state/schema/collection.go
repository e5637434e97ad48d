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
	// key and item are room for one entry of a map.
	key, item reflect.Value
}

func newCollection(t reflect.Type, items []Field) *collection {
	c := &collection{of: t, plain: !indirect(items)}
	if t.Kind() == reflect.Map {
		c.key, c.item = reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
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

// reflected is the collection in v. It can be set, even if its field is unexported.
func (f *Field) reflected(v Value) reflect.Value {
	return reflect.NewAt(f.memory.of, ValueOf(at[struct{}](v, f.offset))).Elem()
}

// entries yields copies of a map's keys and elements, which last until the next.
func (f *Field) entries(v Value) iter.Seq2[Value, Value] {
	return func(yield func(key, item Value) bool) {
		var entry reflect.MapIter
		key, item := f.memory.key, f.memory.item
		for entry.Reset(f.reflected(v)); entry.Next(); {
			key.SetIterKey(&entry)
			if item.SetIterValue(&entry); !yield(key.Addr().UnsafePointer(), item.Addr().UnsafePointer()) {
				return
			}
		}
	}
}
