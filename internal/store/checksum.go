package store

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/retick/retick/internal/base/checksum"
)

// Checksum sums up the entities and their components, and the order of the rows in each table. Like [World.Digest]
// it goes by values, but it hashes a whole column at once if the component holds only numbers.
func (w *World) Checksum() (total uint64) {
	var room [maxMasked]byte
	for _, t := range w.tables {
		if t.Len() == 0 {
			continue
		}
		var rows checksum.Sum
		for _, e := range t.entities {
			rows.Add(uint64(e))
		}
		// Tables and columns are added up, since the order in which they were first used is no part of the state.
		total += uint64(rows)
		for _, id := range t.ids {
			column := rows
			column.AddString(w.types[id].Name())
			w.sumColumn(&column, t, id, room[:])
			total += uint64(column)
		}
	}
	return total
}

func (w *World) sumColumn(s *checksum.Sum, t *Table, id ComponentID, room []byte) {
	component := w.types[id]
	size := int(component.Size())
	if size == 0 {
		return
	}
	mask := w.numbers[id]
	if mask == nil {
		for row := range t.Len() {
			s.Add(sum(reflect.NewAt(component, t.Pointer(id, row)).Elem(), 0))
		}
		return
	}
	memory, masked := t.Bytes(id), room[:size]
	if bytes.IndexByte(mask, 0) < 0 {
		s.AddBytes(memory)
		return
	}
	for row := range slices.Chunk(memory, size) {
		for i, b := range row {
			masked[i] = b & mask[i]
		}
		s.AddBytes(masked)
	}
}

// maxMasked is the size of the largest component that is summed up by its memory.
const maxMasked = 2048

// maskOf is the result of markNumbers, or nil for a type that has to be summed up value by value.
func maskOf(t reflect.Type) []byte {
	if t.Size() <= maxMasked {
		if mask := make([]byte, t.Size()); markNumbers(t, mask) {
			return mask
		}
	}
	return nil
}

// markNumbers sets the bytes of a mask that lie over a type's numbers, and clears those over its padding and its
// [Unsaved] fields. It reports whether the type holds nothing else.
func markNumbers(t reflect.Type, mask []byte) bool {
	clear(mask)
	switch kind := t.Kind(); {
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if !Unsaved(field) && !markNumbers(field.Type, mask[field.Offset:][:field.Type.Size()]) {
				return false
			}
		}
	case kind == reflect.Array && len(mask) > 0:
		for element := range slices.Chunk(mask, int(t.Elem().Size())) {
			if !markNumbers(t.Elem(), element) {
				return false
			}
		}
	case kind <= reflect.Complex128:
		for i := range mask {
			mask[i] = 0xFF
		}
	default:
		return len(mask) == 0
	}
	return true
}
