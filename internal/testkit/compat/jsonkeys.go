package compat

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

// JSONKeys describes every value that the JSON of a type can hold, as in ".tick_ms.p99 number", after a prefix.
func JSONKeys(path string, t reflect.Type) (lines []string) {
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return JSONKeys(path, t.Elem())
	case t.Implements(reflect.TypeFor[json.Marshaler]()), kind == reflect.Interface:
		return []string{path + " value"}
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), kind == reflect.String, t == reflect.TypeFor[[]byte]():
		return []string{path + " string"}
	case kind == reflect.Slice, kind == reflect.Array:
		return JSONKeys(path+"[]", t.Elem())
	case kind == reflect.Map:
		return JSONKeys(path+".*", t.Elem())
	case kind == reflect.Bool:
		return []string{path + " boolean"}
	case kind != reflect.Struct:
		return []string{path + " number"}
	}
	for field := range t.Fields() {
		switch key, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && key == "":
			lines = append(lines, JSONKeys(path, field.Type)...)
		case field.IsExported() && key != "-":
			lines = append(lines, JSONKeys(path+"."+cmp.Or(key, field.Name), field.Type)...)
		}
	}
	return lines
}
