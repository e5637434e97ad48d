package store

import (
	"reflect"
	"slices"
)

// Unsaved reports whether a field is no part of a component's state, because it is blank or is tagged save:"-".
func Unsaved(f reflect.StructField) bool { return f.Name == "_" || f.Tag.Get("save") == "-" }

// A copier makes a shallow copy of one type deep, by giving it slices and maps of its own. A type that has none has a
// nil copier. Pointers are not followed: they may lead to a player, a level or a lock, of which a copy would be wrong.
type copier struct {
	element *copier // of an array, a slice or a map
	fields  []copiedField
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

// detach replaces the slices and maps in v with copies. It is told those that v lies within, and leaves a circle shared.
func (c *copier) detach(v reflect.Value, within []Address) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for _, f := range c.fields {
			f.detach(Field(v, f.index), within)
		}
	case kind == reflect.Array:
		c.detachElements(v, within)
	case v.IsNil() || slices.Contains(within, v.UnsafePointer()):
	case kind == reflect.Slice:
		within = append(within, v.UnsafePointer())
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(copied, v)
		v.Set(copied)
		c.detachElements(v, within)
	default:
		v.Set(c.copyMap(v, append(within, v.UnsafePointer())))
	}
}

func (c *copier) detachElements(v reflect.Value, within []Address) {
	for i := 0; c.element != nil && i < v.Len(); i++ {
		c.element.detach(v.Index(i), within)
	}
}

func (c *copier) copyMap(v reflect.Value, within []Address) reflect.Value {
	t := v.Type()
	copied, key, value := reflect.MakeMapWithSize(t, v.Len()), reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		if value.SetIterValue(entry); c.element != nil {
			c.element.detach(value, within)
		}
		copied.SetMapIndex(key, value)
	}
	return copied
}
