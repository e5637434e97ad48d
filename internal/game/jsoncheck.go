package game

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// A jsonCheck finds the part of a type that would not survive encoding/json, which drops most such parts in silence.
// It holds the types that it has met, since one may contain itself.
type jsonCheck map[reflect.Type]bool

func unfit(path, why string) error {
	return fmt.Errorf("%s cannot be part of a call, which is carried as JSON: %s", path, why)
}

// codesItself reports which directions a type has methods of its own for.
func codesItself(t reflect.Type) (encodes, decodes bool) {
	p := reflect.PointerTo(t)
	return p.Implements(reflect.TypeFor[json.Marshaler]()) || p.Implements(reflect.TypeFor[encoding.TextMarshaler]()),
		p.Implements(reflect.TypeFor[json.Unmarshaler]()) || p.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func (met jsonCheck) check(t reflect.Type, path string) error {
	if met[t] {
		return nil
	}
	met[t] = true
	switch encodes, decodes := codesItself(t); {
	case encodes != decodes:
		return unfit(path, "it has a method to marshal or to unmarshal, but not both; add the other")
	case encodes:
		return checkEmbeddedCoder(t, path)
	}
	switch t.Kind() {
	case reflect.Struct:
		return met.checkFields(t, path, map[string]bool{})
	case reflect.Map:
		key := reflect.Zero(t.Key())
		if _, text := key.Interface().(encoding.TextMarshaler); !text && key.Kind() != reflect.String && !key.CanInt() && !key.CanUint() {
			return unfit(path, "a map's keys must be strings or integers; use a slice of pairs")
		}
		return met.check(t.Elem(), path)
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return met.check(t.Elem(), path)
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128, reflect.UnsafePointer:
		return unfit(path, fmt.Sprintf("it holds the type %v; use a concrete type of plain data", t))
	}
	return nil
}

// checkEmbeddedCoder finds a struct that has taken over the methods of one field, and so would lose the others.
func checkEmbeddedCoder(t reflect.Type, path string) error {
	if t.Kind() != reflect.Struct || t.NumField() < 2 {
		return nil
	}
	for f := range t.Fields() {
		if encodes, _ := codesItself(pointee(f.Type)); encodes && f.Anonymous {
			return unfit(path+"."+f.Name, "it is embedded, and its methods would encode it alone; give the field a name")
		}
	}
	return nil
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// checkFields adds to the names of one JSON object, which embedded structs share.
func (met jsonCheck) checkFields(t reflect.Type, path string, names map[string]bool) (err error) {
	for f := range t.Fields() {
		tag, at := f.Tag.Get("json"), path+"."+f.Name
		name, _, _ := strings.Cut(tag, ",")
		inline := f.Anonymous && name == "" && pointee(f.Type).Kind() == reflect.Struct
		switch name = cmp.Or(name, f.Name); {
		case f.Name == "_":
		case tag == "-":
			return unfit(at, `its tag json:"-" leaves it out; remove the tag or the field`)
		case inline && f.Type.Kind() == reflect.Pointer:
			return unfit(at, "it is an embedded pointer; give the field a name")
		case inline:
			err = met.checkFields(f.Type, at, names)
		case !f.IsExported():
			return unfit(at, "it is unexported; begin its name with a capital")
		case names[name]:
			return unfit(at, fmt.Sprintf("another field is called %q too; rename one", name))
		default:
			names[name], err = true, met.check(f.Type, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
