package gltf

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
)

// A document is the part of a file's JSON that bears on geometry.
type document struct {
	scene     *whole
	scenes    table[sceneJSON]
	nodes     table[nodeJSON]
	meshes    table[meshJSON]
	skins     table[skinJSON]
	accessors table[accessorJSON]
	views     table[viewJSON]
	buffers   table[bufferJSON]
}

func parseDocument(text []byte) (*document, error) {
	// A value of two bytes can take dozens in memory. Every value of a list but its first follows a comma.
	if bytes.Count(text, []byte(",")) > maxValues {
		return nil, fmt.Errorf("its JSON passes the limit of %d values; %s", maxValues, simplify)
	}
	var root struct {
		Asset              asset             `json:"asset"`
		ExtensionsRequired []string          `json:"extensionsRequired"`
		Scene              json.RawMessage   `json:"scene"`
		Scenes             []json.RawMessage `json:"scenes"`
		Nodes              []json.RawMessage `json:"nodes"`
		Meshes             []json.RawMessage `json:"meshes"`
		Skins              []json.RawMessage `json:"skins"`
		Accessors          []json.RawMessage `json:"accessors"`
		BufferViews        []json.RawMessage `json:"bufferViews"`
		Buffers            []json.RawMessage `json:"buffers"`
	}
	err := json.Unmarshal(text, &root)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.Contains(syntax.Error(), "unexpected end") {
			return nil, fmt.Errorf("it is cut short in line %d; %s", lineAt(text, len(text)), copyAgain)
		}
		return nil, fmt.Errorf("line %d is not JSON, at byte %d of the text: %w", lineAt(text, max(int(syntax.Offset)-1, 0)), syntax.Offset, err)
	}
	// The version comes before a value of the wrong type, since glTF 1.0 has objects in place of the lists.
	if err := cmp.Or(root.Asset.check(), explain("", err), checkExtensions(root.ExtensionsRequired)); err != nil {
		return nil, err
	}
	doc := &document{
		scenes:    newTable[sceneJSON]("scenes", root.Scenes),
		nodes:     newTable[nodeJSON]("nodes", root.Nodes),
		meshes:    newTable[meshJSON]("meshes", root.Meshes),
		skins:     newTable[skinJSON]("skins", root.Skins),
		accessors: newTable[accessorJSON]("accessors", root.Accessors),
		views:     newTable[viewJSON]("bufferViews", root.BufferViews),
		buffers:   newTable[bufferJSON]("buffers", root.Buffers),
	}
	if root.Scene != nil {
		err = explain("scene", json.Unmarshal(root.Scene, &doc.scene))
	}
	return doc, err
}

// A table is one of a file's lists. It parses an entry when that is first asked for, so an error can give the
// index, which package json does not, and a flaw in an entry that geometry does not need does no harm.
type table[T any] struct {
	name   string
	raw    []json.RawMessage
	parsed map[whole]*T
}

func newTable[T any](name string, raw []json.RawMessage) table[T] {
	return table[T]{name, raw, map[whole]*T{}}
}

func (t *table[T]) place(i whole) string { return fmt.Sprintf("%s[%d]", t.name, i) }

func (t *table[T]) check(i whole) error {
	if int(i) >= len(t.raw) {
		return fmt.Errorf("there is no %s, as that list has a length of %d", t.place(i), len(t.raw))
	}
	return nil
}

func (t *table[T]) get(i whole) (*T, error) {
	if entry := t.parsed[i]; entry != nil {
		return entry, nil
	}
	if err := t.check(i); err != nil {
		return nil, err
	}
	entry := new(T)
	if err := json.Unmarshal(t.raw[i], entry); err != nil {
		return nil, explain(t.place(i), err)
	}
	t.parsed[i] = entry
	return entry, nil
}

// A whole is an index, a count or a size. A file may write 100 as 100.0 or as 1e2.
type whole int32

func (w *whole) UnmarshalJSON(text []byte) error {
	n, err := strconv.ParseFloat(string(text), 64)
	if err != nil || n < 0 || n > math.MaxInt32 || n != math.Floor(n) {
		return wrongType[whole](text)
	}
	*w = whole(n)
	return nil
}

// A number is a float64 that refuses null, which is what JavaScript writes for a NaN or an infinity.
type number float64

func (n *number) UnmarshalJSON(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return wrongType[number](text)
	}
	*n = number(value)
	return nil
}

// wrongType returns the one kind of error to which package json adds the name of the field.
func wrongType[T any](text []byte) error {
	found := map[byte]string{'"': "a string", '[': "a list", '{': "an object"}[text[0]]
	return &json.UnmarshalTypeError{Value: cmp.Or(found, fmt.Sprintf("%.40s", text)), Type: reflect.TypeFor[T]()}
}

var expected = map[reflect.Kind]string{
	reflect.Int32: "a whole number from 0 to 2147483647", reflect.Float64: "a finite number", reflect.Bool: "true or false",
	reflect.String: "a string", reflect.Slice: "a list", reflect.Struct: "an object",
}

// explain words an error of package json in the file's terms, and not in Go's.
func explain(place string, err error) error {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok {
		return err
	}
	return fmt.Errorf("%s: expected %s, but found %s", strings.Trim(place+"."+wrong.Field, "."), expected[wrong.Type.Kind()], wrong.Value)
}
