package store

import "reflect"

// Unsaved reports whether a field is no part of a component's state, because it is blank or is tagged save:"-".
func Unsaved(f reflect.StructField) bool { return f.Name == "_" || f.Tag.Get("save") == "-" }

// A copier makes a shallow copy of one type deep, by giving it slices and maps of its own. A type that has none has a
// nil copier. Pointers are not followed: they may lead to a player, a level or a lock, of which a copy would be wrong.
type copier struct {
	element *copier // of an array, a slice or a map
	fields  []copiedField
	// plainSize is that of an element of a slice, if it holds no pointers.
	plainSize int
}

type copiedField struct {
	index int
	*copier
}

// planCopy notes the slices and maps that it has met, since a type can hold itself through one.
func planCopy(t reflect.Type, met map[reflect.Type]*copier) *copier {
	c := &copier{}
	switch t.Kind() {
	case reflect.Slice, reflect.Map:
		if met[t] == nil {
			met[t] = c
			c.element = planCopy(t.Elem(), met)
			if t.Kind() == reflect.Slice && !holdsPointers(t.Elem()) {
				c.plainSize = int(t.Elem().Size())
			}
		}
		return met[t]
	case reflect.Array:
		c.element = planCopy(t.Elem(), met)
	case reflect.Struct:
		for f := range t.Fields() {
			if inner := planCopy(f.Type, met); inner != nil && !Unsaved(f) {
				c.fields = append(c.fields, copiedField{f.Index[0], inner})
			}
		}
	}
	if c.element == nil && c.fields == nil {
		return nil
	}
	return c
}

// A copying is one Save or Restore.
type copying struct {
	within []enclosure
	// arena is nil in a Restore, since a world's slices outlast the next.
	arena *arena
}

func (in *copying) leave() { in.within = in.within[:len(in.within)-1] }

// An enclosure is a slice or a map that is being copied. A circle that leads back to it leads to its copy.
type enclosure struct {
	original Address
	copied   reflect.Value
}

// detach replaces the slices and maps in v with copies.
func (c *copier) detach(v reflect.Value, in *copying) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for _, f := range c.fields {
			f.detach(Field(v, f.index), in)
		}
	case kind == reflect.Array:
		c.detachElements(v, in)
	case v.IsNil():
	case c.plainSize > 0 && in.arena != nil:
		in.arena.adopt(v, c.plainSize)
	case in.closeCircle(v):
	case kind == reflect.Slice:
		e := enclosure{v.UnsafePointer(), reflect.MakeSlice(v.Type(), v.Len(), v.Len())}
		reflect.Copy(e.copied, v)
		v.Set(e.copied)
		in.within = append(in.within, e)
		c.detachElements(v, in)
		in.leave()
	default:
		e := enclosure{v.UnsafePointer(), reflect.MakeMapWithSize(v.Type(), v.Len())}
		in.within = append(in.within, e)
		c.copyEntries(e.copied, v, in)
		in.leave()
		v.Set(e.copied)
	}
}

func (in *copying) closeCircle(v reflect.Value) bool {
	for _, e := range in.within {
		if e.original == v.UnsafePointer() && e.copied.Type() == v.Type() && (v.Kind() == reflect.Map || e.copied.Len() == v.Len()) {
			v.Set(e.copied)
			return true
		}
	}
	return false
}

func (c *copier) detachElements(v reflect.Value, in *copying) {
	for i := 0; c.element != nil && i < v.Len(); i++ {
		c.element.detach(v.Index(i), in)
	}
}

func (c *copier) copyEntries(into, from reflect.Value, in *copying) {
	key, value := reflect.New(from.Type().Key()).Elem(), reflect.New(from.Type().Elem()).Elem()
	for entry := from.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		if value.SetIterValue(entry); c.element != nil {
			c.element.detach(value, in)
		}
		into.SetMapIndex(key, value)
	}
}
