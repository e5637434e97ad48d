package schema

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
)

const (
	// maxFields stops a huge array from being flattened before its size is known to be absurd.
	maxFields = 4096
	// defaultInner bounds a string that is an element or a key, in bytes.
	defaultInner = 64
)

// errNotFlat says that a type cannot be turned into a fixed number of words.
var errNotFlat = errors.New("it is too large")

// Parse reads a struct type and its `net` tags. One that is not flat has all its fields in its bulk. An error names
// the type and the field.
func Parse(t reflect.Type) (*Type, error) {
	parsed, err := parse(t, parser{flat: true})
	if errors.Is(err, errNotFlat) {
		return parse(t, parser{})
	}
	return parsed, err
}

// ParseComponent is Parse, but also gives a bulk to a type that no packet has room for, and keeps the fields with a role out of it.
func ParseComponent(t reflect.Type) (*Type, error) {
	parsed, err := parse(t, parser{flat: true})
	if errors.Is(err, errNotFlat) || err == nil && !Fits(parsed.Words) {
		return parse(t, parser{roles: true})
	}
	return parsed, err
}

func parse(t reflect.Type, p parser) (*Type, error) {
	if t.Kind() == reflect.Pointer {
		return nil, fmt.Errorf("%v: a pointer cannot be sent; name the type without the *", t)
	}
	if t.Kind() != reflect.Struct || t.Name() == "" {
		return nil, fmt.Errorf("%v: only a named struct can be sent; wrap the value in one", t)
	}
	p.typ = &Type{Name: t.Name(), Go: t}
	fields, err := p.walk(nil, t, Field{})
	if err != nil {
		return nil, fmt.Errorf("%s.%w", t.Name(), err)
	}
	for _, f := range fields {
		if p.flat || f.Role != "" {
			p.typ.Fields = append(p.typ.Fields, f)
		} else {
			p.typ.Bulk = append(p.typ.Bulk, f)
		}
	}
	return p.typ, p.typ.Build()
}

type parser struct {
	typ *Type
	// flat has arrays flattened, and roles keeps those of a type that is not.
	flat, roles bool
	// depth is the number of collections around the field, and count the fields so far.
	depth, count int
}

// walk appends the fields of t. The field carries the name, offset and tags of the path that led here, so a tag
// on a vector or an array reaches each leaf in it.
func (p *parser) walk(fields []Field, t reflect.Type, f Field) ([]Field, error) {
	kind, isLeaf := leafKind(t)
	varies := t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	switch {
	case p.flat && (varies || p.count >= maxFields || t.Kind() == reflect.Array && t.Len() > maxFields || kind == String && f.Max > maxString):
		return nil, errNotFlat
	case p.count >= maxFields || p.depth > maxDepth:
		return nil, fmt.Errorf("%s: %w", f.Name, errTooComplex)
	case isLeaf:
		return append(fields, p.leaf(t, kind, f)), nil
	case t.Kind() == reflect.Struct:
		return p.walkStruct(fields, t, f)
	case t.Kind() == reflect.Array && p.flat:
		return p.flatten(fields, t, f)
	case t.Kind() == reflect.Array || varies:
		return p.walkCollection(fields, t, f)
	}
	return nil, fmt.Errorf(`%s: %s, or skip it with net:"-"`, cmp.Or(f.Name, "an element"), whyUnsendable(t))
}

func (p *parser) flatten(fields []Field, t reflect.Type, f Field) (_ []Field, err error) {
	for i := 0; i < t.Len() && err == nil; i++ {
		item := f
		item.Name = fmt.Sprintf("%s[%d]", f.Name, i)
		item.offset += uintptr(i) * t.Elem().Size()
		fields, err = p.walk(fields, t.Elem(), item)
	}
	return fields, err
}

func (p *parser) walkStruct(fields []Field, t reflect.Type, outer Field) (_ []Field, err error) {
	for member := range t.Fields() {
		f := outer
		f.Name = strings.TrimPrefix(outer.Name+"."+member.Name, ".")
		f.offset += member.Offset
		tag, tagged := member.Tag.Lookup("net")
		if !tagged && meantForNet(member.Tag) {
			return nil, fmt.Errorf("%s: the tag `%s` is malformed; write it as net:\"min=0,max=9\", in lower case and with no space", f.Name, member.Tag)
		}
		if member.Name == "_" {
			continue
		}
		if tag == "-" {
			p.typ.Skipped = f.Name
			continue
		}
		if err := f.applyTag(tag, member.Type); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
		if fields, err = p.walk(fields, member.Type, f); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// walkCollection passes the tags on to the elements, but for the bound of a slice or a map, which is its own.
func (p *parser) walkCollection(fields []Field, t reflect.Type, tags Field) (_ []Field, err error) {
	f := Field{Name: tags.Name, Kind: Array, offset: tags.offset, size: t.Elem().Size()}
	if tags.Name, tags.offset = "", 0; t.Kind() == reflect.Array {
		f.Max = float64(t.Len())
	} else {
		if f.Kind, f.hasMin, f.Max = List, tags.hasMin, tags.Max; f.Max == 0 && p.depth > 0 {
			if f.Max = tags.inner; f.Max == 0 && f.Name == "" {
				f.Max = tags.outer
			}
		}
		tags.Max, tags.outer = 0, f.Max
	}
	p.depth, p.count = p.depth+1, p.count+1
	if t.Kind() == reflect.Map {
		f.Kind = Map
		f.Keys, err = p.walk(nil, t.Key(), Field{inner: tags.inner, outer: tags.outer})
	}
	if err == nil {
		f.Items, err = p.walk(nil, t.Elem(), tags)
	}
	if p.depth--; err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(f.Name, "an element"), err)
	}
	if f.memory = newCollection(t, f.Items); f.Kind == Array && (f.Max == 0 || len(f.Items) == 0) {
		return fields, nil
	}
	return append(fields, f), nil
}

func (p *parser) leaf(t reflect.Type, kind Kind, f Field) Field {
	f.Kind, f.size = kind, t.Size()
	if p.count++; kind == Int || kind == Uint || kind == Float {
		f.Bits = t.Bits()
	}
	if kind == Float && f.Step == 0 {
		f.Step, f.stepless = defaultStep, true
	}
	if kind == String && f.Max == 0 && p.depth > 0 {
		if f.Max = f.inner; f.Max == 0 && f.Name == "" && f.outer > 0 {
			f.Max = defaultInner
		}
	}
	if !p.flat && (!p.roles || p.depth > 0) {
		f.Role = ""
	}
	return f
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
	if t.Kind() == reflect.Pointer && t.Elem().Kind() == reflect.Struct {
		return fmt.Sprintf("a %v cannot be sent; if this is a view, replicate each of its components in its place; "+
			"otherwise use a value, or an ecs.Entity as a reference", t)
	}
	return fmt.Sprintf("a %v cannot be sent; use a value, or an ecs.Entity as a reference", t)
}
