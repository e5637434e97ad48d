package schema

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
)

// maxFields stops a huge array from being flattened before its size is known to be absurd.
const maxFields = 4096

// Parse reads a struct type and its `net` tags. An error names the type and the field.
func Parse(t reflect.Type) (*Type, error) {
	if t.Kind() == reflect.Pointer {
		return nil, fmt.Errorf("%v: a pointer cannot be sent; name the type without the *", t)
	}
	if t.Kind() != reflect.Struct || t.Name() == "" {
		return nil, fmt.Errorf("%v: only a named struct can be sent; wrap the value in one", t)
	}
	p := parser{typ: &Type{Name: t.Name(), Go: t}}
	if err := p.walk(t, Field{}); err != nil {
		return nil, fmt.Errorf("%s.%w", t.Name(), err)
	}
	return p.typ, p.typ.Build()
}

type parser struct{ typ *Type }

// walk flattens t. The field carries the name, offset and tags of the path that led here, so a tag
// on a vector or an array reaches each leaf in it.
func (p *parser) walk(t reflect.Type, f Field) error {
	if len(p.typ.Fields) >= maxFields || t.Kind() == reflect.Array && t.Len() > maxFields {
		return fmt.Errorf("%s: more than %d values; use a shorter array", f.Name, maxFields)
	}
	if kind, ok := leafKind(t); ok {
		p.addLeaf(t, kind, f)
		return nil
	}
	switch t.Kind() {
	case reflect.Struct:
		return p.walkStruct(t, f)
	case reflect.Array:
		for i := range t.Len() {
			item := f
			item.Name = fmt.Sprintf("%s[%d]", f.Name, i)
			item.offset += uintptr(i) * t.Elem().Size()
			if err := p.walk(t.Elem(), item); err != nil {
				return err
			}
		}
		return nil
	default:
		return fmt.Errorf(`%s: %s, or skip it with net:"-"`, f.Name, whyUnsendable(t))
	}
}

func (p *parser) walkStruct(t reflect.Type, outer Field) error {
	for member := range t.Fields() {
		f := outer
		f.Name = strings.TrimPrefix(outer.Name+"."+member.Name, ".")
		f.offset += member.Offset
		tag, tagged := member.Tag.Lookup("net")
		if !tagged && meantForNet(member.Tag) {
			return fmt.Errorf("%s: the tag `%s` is malformed; write it as net:\"min=0,max=9\", in lower case and with no space", f.Name, member.Tag)
		}
		if member.Name == "_" {
			continue
		}
		if tag == "-" {
			p.typ.Skipped = f.Name
			continue
		}
		if err := f.applyTag(tag, member.Type); err != nil {
			return fmt.Errorf("%s: %w", f.Name, err)
		}
		if err := p.walk(member.Type, f); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) addLeaf(t reflect.Type, kind Kind, f Field) {
	f.Kind = kind
	if kind == Int || kind == Uint || kind == Float {
		f.Bits = t.Bits()
	}
	if kind == Float && f.Step == 0 {
		f.Step, f.stepless = defaultStep, true
	}
	p.typ.Fields = append(p.typ.Fields, f)
}

func leafKind(t reflect.Type) (Kind, bool) {
	switch t {
	case reflect.TypeFor[geom.Angle]():
		return Angle, true
	case reflect.TypeFor[geom.Quat]():
		return Quat, true
	case reflect.TypeFor[ecs.Entity]():
		return Entity, true
	}
	switch t.Kind() {
	case reflect.Bool:
		return Bool, true
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return Int, true
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return Uint, true
	case reflect.Float32, reflect.Float64:
		return Float, true
	case reflect.String:
		return String, true
	default:
		return "", false
	}
}

func whyUnsendable(t reflect.Type) string {
	switch {
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return fmt.Sprintf("a %v cannot be sent, since its size has no bound; use a fixed array such as [8]%v with a count beside it, "+
			"or an entity for each item", t.Kind(), t.Elem())
	case t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct:
		return fmt.Sprintf("a %v cannot be sent; if this is a view, replicate each of its components in its place; "+
			"otherwise use a value, or an ecs.Entity as a reference", t)
	}
	return fmt.Sprintf("a %v cannot be sent; use a value, or an ecs.Entity as a reference", t)
}
