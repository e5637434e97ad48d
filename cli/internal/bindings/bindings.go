// Package bindings writes a game's types in other languages. One model of them, made from the flat catalog, feeds a template for
// each language.
package bindings

import (
	"bytes"
	"embed"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/state/schema"
)

//go:embed *.tmpl
var templates embed.FS

// Write returns the name and the text of the bindings in "c", "csharp" or "typescript".
func Write(lang, name string, catalog *flat.Catalog) (file string, text []byte, err error) {
	m := &model{Name: name, Catalog: catalog, language: languages()[lang], structs: map[*flat.Layout]*structure{}}
	for _, t := range catalog.Types {
		m.collect(t.Layout, t.Schema.Name)
		s := m.structs[t.Layout]
		s.Roles = append(s.Roles, t)
	}
	parsed, err := template.New(lang+".tmpl").Funcs(template.FuncMap{
		"upper": func(word any) string { return strings.ToUpper(fmt.Sprint(word)) },
		"title": func(word any) string { return title(fmt.Sprint(word)) },
		"roles": flat.Roles,
	}).ParseFS(templates, lang+".tmpl")
	if err != nil {
		return "", nil, err
	}
	var out bytes.Buffer
	err = parsed.Execute(&out, m)
	return m.file(name), out.Bytes(), err
}

// Reserved reports whether bindings of that name would collide with what they use.
func Reserved(name string) bool {
	return slices.Contains([]string{"retick", "system"}, strings.ToLower(name))
}

func title(word string) string {
	first, size := utf8.DecodeRuneInString(word)
	return string(unicode.ToUpper(first)) + word[size:]
}

// A model is what a template sees.
type model struct {
	Name    string
	Catalog *flat.Catalog
	// Structs has each one after those that it holds.
	Structs []*structure

	language
	structs map[*flat.Layout]*structure
}

// A structure is a struct with a name in the bindings.
type structure struct {
	Name string
	*flat.Layout
	// Roles is empty for one that is only a part of others.
	Roles []*flat.Type
}

// FollowsPose reports whether the member at an offset is the first that a record of the pose alone leaves out.
func (s *structure) FollowsPose(offset int) bool {
	i := slices.IndexFunc(s.Members, func(m flat.Member) bool { return m.Offset >= s.Pose })
	return s.Pose > 0 && i >= 0 && s.Members[i].Offset == offset
}

// collect names the structs in a layout. One with no name in Go gets that of the place where it is used.
func (m *model) collect(l *flat.Layout, place string) {
	if l.Kind == schema.Map {
		for _, half := range l.Item.Members {
			m.collect(half.Layout, place+half.Name)
		}
		return
	}
	if l.Item != nil {
		m.collect(l.Item, place+"Item")
	}
	if l.Kind != flat.Struct && l.Kind != schema.Quat {
		return
	}
	name := identifier(l.Go.Name())
	if name == "" {
		name = place
	}
	for _, member := range l.Members {
		m.collect(member.Layout, name+title(member.Name))
	}
	// The tags of a field reach into its struct, so one Go type can have several layouts.
	same := func(s *structure) bool { return s.Go == l.Go && s.Signature() == l.Signature() }
	if i := slices.IndexFunc(m.Structs, same); i >= 0 {
		m.structs[l] = m.Structs[i]
		return
	}
	m.structs[l] = &structure{Name: m.unused(name), Layout: l}
	m.Structs = append(m.Structs, m.structs[l])
}

var (
	packagePath   = regexp.MustCompile(`[^\[\],*]*\.`)
	notIdentifier = regexp.MustCompile(`[^\pL\pN_]+`)
)

// identifier turns the name of a generic type, such as Pair[example.com/game.Item], into Pair_Item.
func identifier(name string) string {
	return notIdentifier.ReplaceAllString(strings.TrimSuffix(packagePath.ReplaceAllString(name, ""), "]"), "_")
}

func (m *model) unused(name string) string {
	name = m.typeName(name)
	for slices.ContainsFunc(m.Structs, func(s *structure) bool { return s.Name == name }) {
		name += "_"
	}
	return name
}

// leaf is a layout's key in a language's table, if it can have one.
func leaf(l *flat.Layout) string {
	switch {
	case l.IsNumber():
		return fmt.Sprintf("%s%d", l.Kind, 8*l.Size)
	case l.Go == reflect.TypeFor[geom.Vec2]():
		return "vec2"
	case l.Go == reflect.TypeFor[geom.Vec3]():
		return "vec3"
	}
	return string(l.Kind)
}

// Leaf is the language's own type for a layout, or empty if the template must spell it out.
func (m *model) Leaf(l *flat.Layout) string { return leaves[leaf(l)][m.column] }

// NameOf is that of a struct.
func (m *model) NameOf(l *flat.Layout) string { return m.structs[l].Name }

// Hash is in hex.
func (m *model) Hash() string { return fmt.Sprintf("%016x", m.Catalog.Hash()) }
