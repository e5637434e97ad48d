package schema

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A bulkEncoder turns values into the bytes that bulk.go describes.
type bulkEncoder struct {
	bytes     []byte
	exact     bool
	sanitized int
}

func (e *bulkEncoder) fields(fields []Field, v Value) {
	for i := range fields {
		switch f := &fields[i]; {
		case f.isByte():
			e.bytes = append(e.bytes, *at[byte](v, f.offset))
		case f.access == stringAccess:
			text := *at[string](v, f.offset)
			e.bytes = append(e.bytes, text[:e.length(len(text), fittingLength(text, int(f.Max)))]...)
		case f.access != noAccess:
			e.number(f, v)
		case f.Kind == Map:
			e.entries(f, v)
		default:
			e.elements(f, v)
		}
	}
}

// length writes and returns how much of a string or a collection is kept.
func (e *bulkEncoder) length(all, kept int) int {
	if e.bytes = binary.AppendUvarint(e.bytes, uint64(kept)); kept < all {
		e.sanitized++
	}
	return kept
}

func (e *bulkEncoder) number(f *Field, v Value) {
	var words [4]int32
	if e.exact {
		f.save(v, words[:])
	} else if !f.quantize(v, words[:]) {
		e.sanitized++
	}
	for _, word := range words[:f.wordCount(e.exact)] {
		e.bytes = binary.AppendVarint(e.bytes, int64(word))
	}
}

func (e *bulkEncoder) elements(f *Field, v Value) {
	first, n := f.elements(v)
	if f.Kind == List {
		n = e.length(n, min(n, int(f.Max)))
	}
	if f.holdsBytes() {
		e.bytes = append(e.bytes, memoryOf(first, uintptr(n))...)
		return
	}
	for i := range n {
		e.fields(f.Items, f.element(first, i))
	}
}

// entries sorts what it has coded, so that one map always gives the same bytes and is cut in the same place.
func (e *bulkEncoder) entries(f *Field, v Value) {
	type entry struct{ start, keyEnd, end int }
	room := newMapRoom(f.memory.of)
	room.take(v, f.offset)
	all, sorted := bulkEncoder{exact: e.exact}, make([]entry, 0, room.whole.Len())
	for key, item := range room.entries {
		start := len(all.bytes)
		all.fields(f.Keys, key)
		keyEnd := len(all.bytes)
		all.fields(f.Items, item)
		sorted = append(sorted, entry{start, keyEnd, len(all.bytes)})
	}
	count := len(sorted)
	slices.SortFunc(sorted, func(a, b entry) int { return bytes.Compare(all.bytes[a.start:a.end], all.bytes[b.start:b.end]) })
	// Keys that are cut or rounded can become one.
	sorted = slices.CompactFunc(sorted, func(a, b entry) bool { return bytes.Equal(all.bytes[a.start:a.keyEnd], all.bytes[b.start:b.keyEnd]) })
	for _, kept := range sorted[:e.length(count, min(len(sorted), int(f.Max)))] {
		e.bytes = append(e.bytes, all.bytes[kept.start:kept.end]...)
	}
	e.sanitized += all.sanitized
}
