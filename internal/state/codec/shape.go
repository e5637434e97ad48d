package codec

import (
	"fmt"
	"reflect"

	"github.com/retick/retick/internal/store"
)

// A kind is how a value is written. The numbers are part of the format.
type kind uint8

const (
	unfit kind = iota
	boolean
	signed
	unsigned
	single
	double
	text
	list // an array or a slice
	table
	record
	kinds
)

func (k kind) String() string {
	return [kinds]string{"", "a bool", "an integer", "an integer", "a float32", "a float64", "a string", "a list", "a map", "a struct"}[k]
}

func kindOf(t reflect.Type) kind {
	switch k := t.Kind(); {
	case k == reflect.Bool:
		return boolean
	case k >= reflect.Int && k <= reflect.Int64:
		return signed
	case k >= reflect.Uint && k <= reflect.Uint64:
		return unsigned
	case k == reflect.Float32:
		return single
	case k == reflect.Float64:
		return double
	case k == reflect.String:
		return text
	case k == reflect.Array, k == reflect.Slice:
		return list
	case k == reflect.Map:
		return table
	case k == reflect.Struct:
		return record
	}
	return unfit
}

// A shape describes a type. Its parts are a list's element, a map's key and element, or a struct's fields.
type shape struct {
	kind  kind
	parts []part
}

type part struct {
	name  string
	shape int
	// field is its index in the struct that is being written.
	field int
}

// maxDepth bounds how far values lie within each other, and so ends a circle.
const maxDepth = 200

// shapes is a stream's table of them.
type shapes struct {
	all    []shape
	byType map[reflect.Type]int
}

// of returns the index of a type's shape, which it adds if need be. An error names the value by the path.
func (ss *shapes) of(t reflect.Type, path string) (int, error) {
	if index, known := ss.byType[t]; known {
		return index, nil
	}
	if ss.byType == nil {
		ss.byType = map[reflect.Type]int{}
	}
	s, index := shape{kind: kindOf(t)}, len(ss.all)
	ss.all, ss.byType[t] = append(ss.all, s), index
	var inner []reflect.StructField
	switch s.kind {
	case unfit:
		return 0, fmt.Errorf(`%s: a %v cannot be saved; keep an entity, an id or a plain value in its place, or tag the field save:"-" to leave it out`, path, t)
	case list:
		inner = []reflect.StructField{{Type: t.Elem()}}
	case table:
		inner = []reflect.StructField{{Type: t.Key()}, {Type: t.Elem()}}
	case record:
		for f := range t.Fields() {
			inner = append(inner, f)
		}
	}
	for i, f := range inner {
		if store.Unsaved(f) {
			continue
		}
		of, err := ss.of(f.Type, join(path, f.Name))
		if err != nil {
			return 0, err
		}
		s.parts = append(s.parts, part{f.Name, of, i})
	}
	ss.all[index] = s
	return index, nil
}

func join(path, field string) string {
	if field == "" {
		return path
	}
	return path + "." + field
}
