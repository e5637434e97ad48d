package codec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/retick/retick/internal/store"
)

// A Writer makes one stream. The zero value is ready. Equal values give equal bytes.
type Writer struct {
	shapes shapes
	body   []byte
	err    error
}

// Write adds the value that a pointer leads to.
func (w *Writer) Write(pointer any) {
	v := reflect.ValueOf(pointer).Elem()
	w.column(v.Type(), 1, func(int) reflect.Value { return v })
}

// column adds the index of a type's shape, and so many values of it.
func (w *Writer) column(t reflect.Type, n int, at func(int) reflect.Value) {
	if w.err != nil {
		return
	}
	var index int
	index, w.err = w.shapes.of(t, t.String())
	w.body = appendCount(w.body, index)
	for i := 0; i < n && w.err == nil; i++ {
		if w.body = w.value(w.body, index, at(i), 0); w.err != nil {
			w.err = fmt.Errorf("%v: %w", t, w.err)
		}
	}
}

// Append appends the stream, unless something could not be written.
func (w *Writer) Append(b []byte) ([]byte, error) {
	if w.err != nil {
		return nil, w.err
	}
	b = appendCount(b, len(w.shapes.all))
	for _, s := range w.shapes.all {
		b = appendCount(append(b, byte(s.kind)), len(s.parts))
		for _, p := range s.parts {
			b = appendCount(appendText(b, p.name), p.shape)
		}
	}
	return append(b, w.body...), nil
}

func appendCount(b []byte, n int) []byte   { return binary.AppendUvarint(b, uint64(n)) }
func appendText(b []byte, s string) []byte { return append(appendCount(b, len(s)), s...) }

// value appends at least one byte, which is what bounds a reader's work. v must be addressable.
func (w *Writer) value(b []byte, index int, v reflect.Value, depth int) []byte {
	if depth > maxDepth {
		w.err = fmt.Errorf("it holds itself, or is nested more than %d deep, and so cannot be saved", maxDepth)
	}
	switch s := &w.shapes.all[index]; {
	case w.err != nil:
	case s.kind == boolean && v.Bool():
		return append(b, 1)
	case s.kind == signed:
		return binary.AppendVarint(b, v.Int())
	case s.kind == unsigned:
		return binary.AppendUvarint(b, v.Uint())
	case s.kind == single:
		return binary.LittleEndian.AppendUint32(b, *store.Bits32(v))
	case s.kind == double:
		return binary.LittleEndian.AppendUint64(b, math.Float64bits(v.Float()))
	case s.kind == text:
		return appendText(b, v.String())
	case s.kind == record && len(s.parts) > 0:
		for _, p := range s.parts {
			b = w.value(b, p.shape, store.Field(v, p.field), depth+1)
		}
	case s.kind == list && (v.Kind() == reflect.Array || !v.IsNil()):
		b = appendCount(b, v.Len()+1)
		for i := range v.Len() {
			b = w.value(b, s.parts[0].shape, v.Index(i), depth+1)
		}
	case s.kind == table && !v.IsNil():
		return w.entries(appendCount(b, v.Len()+1), s, v, depth+1)
	default: // false, nil or an empty struct
		return append(b, 0)
	}
	return b
}

// entries appends those of a map, sorted by their bytes.
func (w *Writer) entries(b []byte, s *shape, v reflect.Value, depth int) []byte {
	key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	coded := make([][]byte, 0, v.Len())
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		element.SetIterValue(entry)
		coded = append(coded, w.value(w.value(nil, s.parts[0].shape, key, depth), s.parts[1].shape, element, depth))
	}
	slices.SortFunc(coded, bytes.Compare)
	return append(b, bytes.Join(coded, nil)...)
}
