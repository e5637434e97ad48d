package schema

import (
	"encoding/binary"
	"reflect"
)

// A bulkReader takes the bytes that bulk.go describes, and does not trust them. After a fault it yields zeros.
type bulkReader struct {
	bytes  []byte
	exact  bool
	failed bool
}

func (r *bulkReader) fail() { r.bytes, r.failed = nil, true }

// take returns fewer bytes after a fault.
func (r *bulkReader) take(n int) (taken []byte) {
	if n > len(r.bytes) {
		r.fail()
		return nil
	}
	taken, r.bytes = r.bytes[:n], r.bytes[n:]
	return taken
}

// length reads that of a string or a collection. Each element takes a byte, so it is never more than there are left.
func (r *bulkReader) length(f *Field) int {
	if f.Kind == Array {
		return int(f.Max)
	}
	n, size := binary.Uvarint(r.bytes)
	if size <= 0 || n > uint64(f.Max) || n > uint64(len(r.bytes)-size) {
		r.fail()
		return 0
	}
	r.take(size)
	return int(n)
}

// words reads a leaf other than a string.
func (r *bulkReader) words(f *Field, room *[4]int32) []int32 {
	words := room[:f.wordCount(r.exact)]
	clear(words)
	if f.isByte() {
		for _, b := range r.take(1) {
			if words[0] = int32(b); f.access == int8Access {
				words[0] = int32(int8(b))
			}
		}
		return words
	}
	for i := range words {
		word, size := binary.Varint(r.bytes)
		if size <= 0 || word != int64(int32(word)) {
			r.fail()
			break
		}
		words[i], r.bytes = int32(word), r.bytes[size:]
	}
	return words
}

func (r *bulkReader) decode(fields []Field, v Value) {
	var room [4]int32
	for i := range fields {
		switch f := &fields[i]; {
		case f.access == stringAccess:
			if text, was := r.take(r.length(f)), at[string](v, f.offset); *was != string(text) {
				*was = string(text)
			}
		case f.access != noAccess && r.exact:
			f.load(v, r.words(f, &room))
		case f.access != noAccess:
			f.dequantize(v, r.words(f, &room))
		case f.Kind == Map:
			r.decodeEntries(f, v)
		default:
			r.decodeElements(f, v)
		}
	}
}

func (r *bulkReader) decodeElements(f *Field, v Value) {
	n := r.length(f)
	if f.Kind == List && n == 0 {
		setSlice(v, f.offset, nil, 0)
	} else if f.Kind == List {
		setSlice(v, f.offset, reflect.MakeSlice(f.memory.of, n, n).UnsafePointer(), n)
	}
	first, _ := f.elements(v)
	if f.holdsBytes() {
		copy(memoryOf(first, uintptr(n)), r.take(n))
		return
	}
	for i := range n {
		r.decode(f.Items, f.element(first, i))
	}
}

func (r *bulkReader) decodeEntries(f *Field, v Value) {
	n, room := r.length(f), newMapRoom(f.memory.of)
	room.whole.Set(reflect.MakeMapWithSize(f.memory.of, n))
	for range n {
		room.key.SetZero()
		room.item.SetZero()
		r.decode(f.Keys, room.key.at)
		r.decode(f.Items, room.item.at)
		room.whole.SetMapIndex(room.key.Value, room.item.Value)
	}
	*mapAt(v, f.offset) = *mapAt(room.whole.at, 0)
}
