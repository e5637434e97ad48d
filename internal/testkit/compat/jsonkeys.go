package compat

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

// JSONKeys describes every value that the JSON of a type can hold, as in ".tick_ms.p99 number", after a prefix.
// An object that holds others of its own type is described once.
func JSONKeys(path string, t reflect.Type) []string { return jsonKeys(path, t, nil) }

func jsonKeys(path string, t reflect.Type, around []reflect.Type) (lines []string) {
	switch kind := t.Kind(); {
	case slices.Contains(around, t):
		return []string{path + " object"}
	case kind == reflect.Pointer:
		return jsonKeys(path, t.Elem(), around)
	case t.Implements(reflect.TypeFor[json.Marshaler]()), kind == reflect.Interface:
		return []string{path + " value"}
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), kind == reflect.String, t == reflect.TypeFor[[]byte]():
		return []string{path + " string"}
	case kind == reflect.Slice, kind == reflect.Array:
		return jsonKeys(path+"[]", t.Elem(), around)
	case kind == reflect.Map:
		return jsonKeys(path+".*", t.Elem(), around)
	case kind == reflect.Bool:
		return []string{path + " boolean"}
	case kind != reflect.Struct:
		return []string{path + " number"}
	}
	for field := range t.Fields() {
		switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && key == "":
			lines = append(lines, jsonKeys(path, field.Type, append(around, t))...)
		case field.IsExported() && key != "-":
			lines = append(lines, jsonKeys(path+"."+cmp.Or(key, field.Name), field.Type, append(around, t))...)
		}
	}
	return lines
}
