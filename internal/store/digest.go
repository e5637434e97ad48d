package store

import (
	"math"
	"reflect"
	"sync"
)

// A Digest summarizes one component of one entity.
type Digest struct {
	Entity    Entity
	Component reflect.Type
	Sum       uint64
}

// Digest lists every component of the world in the order of its tables and rows. It goes by values and not by
// memory, so that padding and the address of a string make no difference. It is slow.
func (w *World) Digest() []Digest {
	var list []Digest
	for _, t := range w.Tables() {
		for row, e := range t.Entities() {
			for _, id := range t.Components() {
				list = append(list, Digest{e, w.types[id], sum(reflect.NewAt(w.types[id], t.Pointer(id, row)).Elem(), 0)})
			}
		}
	}
	return list
}

// maxDepth ends a cycle through slices or maps.
const maxDepth = 8

func mix(a, b uint64) uint64 {
	x := (a ^ b) * 0x9E3779B97F4A7C15
	return x ^ x>>29 + 1
}

func sum(v reflect.Value, depth int) (total uint64) {
	switch kind := v.Kind(); {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case kind == reflect.Bool && v.Bool():
		return 1
	case depth == maxDepth:
	case kind == reflect.Struct:
		for _, i := range savedFields(v.Type()) {
			total = mix(total, sum(v.Field(i), depth))
		}
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.String:
		for i := range v.Len() {
			total = mix(total, sum(v.Index(i), depth+1))
		}
	case kind == reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			total += mix(mix(0, sum(entry.Key(), depth+1)), sum(entry.Value(), depth+1))
		}
	case kind == reflect.Interface:
		return sum(v.Elem(), depth+1)
	}
	// What a pointer leads to is outside the world, which a snapshot does not restore.
	return total
}

// fieldCache holds the results of savedFields. Reading a field's tag takes several times as long as summing up its value.
var fieldCache sync.Map

// savedFields is the indexes of a struct's fields, without the [Unsaved] ones.
func savedFields(t reflect.Type) []int {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]int)
	}
	var indexes []int
	for f := range t.Fields() {
		if !Unsaved(f) {
			indexes = append(indexes, f.Index[0])
		}
	}
	fieldCache.Store(t, indexes)
	return indexes
}
