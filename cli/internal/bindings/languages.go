package bindings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/state/schema"
)

// The columns of the table of leaves.
const (
	inC = iota
	inCSharp
	inTypeScript
	inTypedArray
)

var leaves = map[string][4]string{
	"bool":    {"bool", "bool", "boolean"},
	"int8":    {"int8_t", "sbyte", "number", "Int8Array"},
	"int16":   {"int16_t", "short", "number", "Int16Array"},
	"int32":   {"int32_t", "int", "number", "Int32Array"},
	"int64":   {"int64_t", "long", "number", "Float64Array"},
	"uint8":   {"uint8_t", "byte", "number", "Uint8Array"},
	"uint16":  {"uint16_t", "ushort", "number", "Uint16Array"},
	"uint32":  {"uint32_t", "uint", "number", "Uint32Array"},
	"uint64":  {"uint64_t", "ulong", "number", "Float64Array"},
	"float32": {"float", "float", "number", "Float32Array"},
	"float64": {"double", "double", "number", "Float64Array"},
	"angle":   {"float", "float", "number"},
	"entity":  {"retick_entity", "ulong", "number"},
	"string":  {"", "string", "string"},
	"vec2":    {"retick_vec2", "global::System.Numerics.Vector2", "retick.Vec2"},
	"vec3":    {"retick_vec3", "global::System.Numerics.Vector3", "retick.Vec3"},
	"quat":    {"retick_quat", "global::System.Numerics.Quaternion", "retick.Quat"},

	"dictionary": {"", "global::System.Collections.Generic.Dictionary", "globalThis.Map"},
}

type language struct {
	column int
	file   func(name string) string
	// typeName makes a Go name fit for a type.
	typeName func(name string) string
}

func languages() map[string]language {
	return map[string]language{
		"c":          {inC, func(name string) string { return name + ".h" }, func(name string) string { return name }},
		"csharp":     {inCSharp, func(name string) string { return title(name) + ".cs" }, capitalAvoiding("Bindings")},
		"typescript": {inTypeScript, func(name string) string { return name + ".ts" }, capitalAvoiding("Schema")},
	}
}

// capitalAvoiding keeps a type clear of the language's keywords, which are all in lower case, and of the bindings' own name.
func capitalAvoiding(own string) func(string) string {
	return func(name string) string { return avoiding(title(name), own) }
}

func avoiding(name, words string) string {
	if slices.Contains(strings.Fields(words), name) {
		return name + "_"
	}
	return name
}

// cWords are the keywords of C and C++ that Go allows as names, and some common macros.
const cWords = `alignas alignof and asm auto bool catch char class compl concept constexpr decltype delete do double enum errno explicit
	export extern false far float friend inline int linux long mutable namespace near new noexcept not nullptr operator or private protected
	public register requires restrict short signed sizeof small static template this throw true try typedef typeid typename typeof union unix
	unsigned using virtual void volatile while xor NULL EOF`

// CField declares a struct's field in C.
func (m *model) CField(l *flat.Layout, name string) string {
	name = avoiding(name, cWords)
	switch {
	case m.Leaf(l) != "":
		return m.Leaf(l) + " " + name
	case l.Kind == flat.Struct:
		return fmt.Sprintf("%s_%s %s", m.Name, m.NameOf(l), name)
	case l.Kind == schema.Array:
		return m.CField(l.Item, fmt.Sprintf("%s[%d]", name, l.Len))
	case l.Kind == schema.List:
		return fmt.Sprintf("struct { uint32_t count; %s; } %s", m.CField(l.Item, fmt.Sprintf("items[%d]", l.Len)), name)
	case l.Kind == schema.Map:
		key, value := m.CField(l.Item.Members[0].Layout, "key"), m.CField(l.Item.Members[1].Layout, "value")
		return fmt.Sprintf("struct { uint32_t count; struct { %s; %s; } items[%d]; } %s", key, value, l.Len, name)
	}
	return fmt.Sprintf("struct { uint32_t length; char text[%d + 1]; } %s", l.Len, name)
}

// FieldType is that of a field in C# or TypeScript.
func (m *model) FieldType(l *flat.Layout) string {
	switch {
	case m.Leaf(l) != "":
		return m.Leaf(l)
	case l.Kind == flat.Struct:
		return m.NameOf(l)
	case l.Kind == schema.Map:
		return fmt.Sprintf("%s<%s, %s>", leaves["dictionary"][m.column], m.FieldType(l.Item.Members[0].Layout), m.FieldType(l.Item.Members[1].Layout))
	case m.column == inTypeScript && l.Bulk && l.Item.IsNumber():
		return "globalThis." + leaves[leaf(l.Item)][inTypedArray]
	}
	return m.FieldType(l.Item) + "[]"
}

// CSharpField is the name of one. It cannot be that of its struct, or hide a method that all values have.
func (m *model) CSharpField(in *structure, name string) string {
	name = avoiding(name, in.Name+" Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString")
	if name == strings.ToLower(name) {
		return "@" + name // it may be a keyword
	}
	return name
}

// CSharpCopy is the call of Retick.Codec that moves a value to or from its place.
func (m *model) CSharpCopy(l *flat.Layout, value, at string, depth int) string {
	inner := func(l *flat.Layout) string {
		item, place := fmt.Sprint("item", depth), fmt.Sprint("at", depth)
		return fmt.Sprintf("(global::Retick.Codec codec%d, ref %s %s, int %s) => %s", depth+1, m.FieldType(l), item, place, m.CSharpCopy(l, item, place, depth+1))
	}
	call := func(method string, more ...any) string {
		text := fmt.Sprintf("codec%s.%s(ref %s, %s", strings.TrimPrefix(fmt.Sprint(depth), "0"), method, value, at)
		for _, argument := range more {
			text += fmt.Sprint(", ", argument)
		}
		return text + ")"
	}
	switch {
	case leaf(l) == "string":
		return call("Text", l.Len)
	case m.Leaf(l) != "":
		return call("Copy")
	case l.Kind == flat.Struct:
		return call("Struct")
	case l.Kind == schema.Map:
		key, item := l.Item.Members[0], l.Item.Members[1]
		return call("Map", l.Len, l.First, l.Item.Size, item.Offset, inner(key.Layout), inner(item.Layout))
	case l.Kind == schema.List:
		return call("List", l.Len, l.First, l.Item.Size, inner(l.Item))
	}
	return call("Array", l.Len, l.Item.Size, inner(l.Item))
}
