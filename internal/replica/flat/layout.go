package flat

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

// Struct is the one kind of layout that no schema.Field has.
const Struct schema.Kind = "struct"

// countSize is that of the number at the start of a string, a list or a map.
const countSize = 4

// A Layout says where the parts of one Go type lie in the flat form.
type Layout struct {
	Kind        schema.Kind
	Go          reflect.Type
	Size, Align int
	// Min and Max are a number's range, if Max is the greater.
	Min, Max float64
	// Members are those of a struct or a quaternion.
	Members []Member
	// Len is an array's length, or the bound of a string, a list or a map.
	Len int
	// Item is the element of an array or a list. That of a map is a struct of Key and Value. The first is at First.
	Item  *Layout
	First int
	// Bulk marks an array, a list or a map that is not sent as part of an entity's words.
	Bulk bool
	// Pose is how many bytes at the start of a bulk type hold all its fields that have a role, such as the position.
	Pose int

	// same is set if a Go value has these very bytes.
	same bool
}

// A Member is one field of a struct.
type Member struct {
	Name   string
	Offset int
	*Layout

	goOffset uintptr
}

// fields has a type's flattened fields by their paths. They tell which parts of the Go type are sent, and their bounds.
type fields map[string]*schema.Field

func byPath(lists ...[]schema.Field) fields {
	found := fields{}
	for _, list := range lists {
		for i := range list {
			found[list[i].Name] = &list[i]
		}
	}
	return found
}

func layoutOf(t *schema.Type) *Layout {
	members := byPath(t.Fields, t.Bulk).members(t.Go, "")
	if !t.IsBulk() {
		l := structOf(t.Go, members)
		l.Pose = 0
		return l
	}
	slices.SortStableFunc(members, func(a, b Member) int { return min(b.Pose, 1) - min(a.Pose, 1) })
	return structOf(t.Go, members)
}

// layout returns nil for a part of which nothing is sent.
func (sent fields) layout(t reflect.Type, path string) *Layout {
	if f := sent[path]; f != nil {
		return fieldLayout(t, f)
	}
	switch t.Kind() {
	case reflect.Struct:
		if members := sent.members(t, path); len(members) > 0 {
			return structOf(t, members)
		}
	case reflect.Array:
		if item := sent.layout(t.Elem(), path+"[0]"); item != nil {
			return sequence(schema.Array, t, item, t.Len())
		}
	}
	return nil
}

func (sent fields) members(t reflect.Type, path string) (members []Member) {
	for field := range t.Fields() {
		if l := sent.layout(field.Type, strings.TrimPrefix(path+"."+field.Name, ".")); l != nil {
			members = append(members, Member{Name: field.Name, Layout: l, goOffset: field.Offset})
		}
	}
	return members
}

func fieldLayout(t reflect.Type, f *schema.Field) *Layout {
	l := &Layout{Kind: f.Kind, Go: t, Size: int(t.Size()), Align: int(t.Size()), Min: f.Min, Max: f.Max, same: true}
	switch f.Kind {
	case schema.Angle:
		l.Size, l.Align, l.same = 4, 4, false
	case schema.Quat:
		part := &schema.Field{Kind: schema.Float}
		l = fields{"X": part, "Y": part, "Z": part, "W": part}.layout(reflect.TypeFor[geom.Quat](), "")
		l.Kind = schema.Quat
	case schema.Array, schema.List:
		l = sequence(f.Kind, t, byPath(f.Items).layout(t.Elem(), ""), int(f.Max))
		l.Bulk = true
	case schema.Map:
		value := cmp.Or(byPath(f.Items).layout(t.Elem(), ""), structOf(t.Elem(), nil)) // a set has no values
		entry := structOf(t, []Member{{Name: "Key", Layout: byPath(f.Keys).layout(t.Key(), "")}, {Name: "Value", Layout: value}})
		l = sequence(f.Kind, t, entry, int(f.Max))
		l.Bulk = true
	case schema.String:
		// It has room for a zero byte at its end, as C expects.
		l = &Layout{Kind: f.Kind, Go: t, Len: int(f.Max), First: countSize, Size: roundUp(countSize+int(f.Max)+1, countSize), Align: countSize}
	}
	if f.Role != "" {
		l.Pose = l.Size
	}
	return l
}

func structOf(t reflect.Type, members []Member) *Layout {
	l := &Layout{Kind: Struct, Go: t, Members: members, Align: 1, same: true}
	for i := range members {
		m := &members[i]
		m.Offset = roundUp(l.Size, m.Align)
		l.Size, l.Align, l.same = m.Offset+m.Size, max(l.Align, m.Align), l.same && m.same && uintptr(m.Offset) == m.goOffset
		if m.Pose > 0 {
			l.Pose, m.Pose = l.Size, 0
		}
	}
	l.Size = max(roundUp(l.Size, l.Align), 1) // C has no empty struct
	l.same = l.same && uintptr(l.Size) == t.Size()
	return l
}

func sequence(kind schema.Kind, t reflect.Type, item *Layout, length int) *Layout {
	l := &Layout{Kind: kind, Go: t, Item: item, Len: length, Align: item.Align, same: kind == schema.Array && item.same}
	if kind != schema.Array {
		l.First, l.Align = roundUp(countSize, item.Align), max(countSize, item.Align)
	}
	l.Size = roundUp(l.First+length*item.Size, l.Align)
	return l
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// IsNumber reports whether the layout is that of an integer or a float.
func (l *Layout) IsNumber() bool {
	return slices.Contains([]schema.Kind{schema.Int, schema.Uint, schema.Float}, l.Kind)
}

// Signature is the same for two layouts if the same bindings fit both. Ranges and precisions are no part of it.
func (l *Layout) Signature() string {
	text := fmt.Sprintf("%s %d %d %d %t", l.Kind, l.Size, l.Len, l.Pose, l.Bulk)
	for _, m := range l.Members {
		text += fmt.Sprintf("(%s %d %s)", m.Name, m.Offset, m.Signature())
	}
	if l.Item != nil {
		text += "[" + l.Item.Signature() + "]"
	}
	return text
}
