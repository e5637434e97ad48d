package schema

// All that this package does with unsafe is in this file. It is safe because every Value points at a live
// struct of the type that reflection read, and each offset, and the type that is read there, come from that
// reading.

import "unsafe"

// A Value points at a Go value of the Type that it is used with.
type Value = unsafe.Pointer

// ValueOf is the Value at v.
func ValueOf[T any](v *T) Value { return Value(v) }

// at is the field that lies at an offset in v.
func at[T any](v Value, offset uintptr) *T { return (*T)(unsafe.Add(v, offset)) }

// sliceAt returns the first element and the length of a slice of any type that lies at an offset in v.
func sliceAt(v Value, offset uintptr) (first Value, n int) {
	slice := *at[[]struct{}](v, offset)
	return Value(unsafe.SliceData(slice)), len(slice)
}

// memoryOf is the bytes at v. Only those of 8-bit integers are ever written through it.
func memoryOf(v Value, size uintptr) []byte { return unsafe.Slice((*byte)(v), size) }

// setSlice makes the slice at an offset in v one of n elements, which must have been made with its own type. Reflection could do
// that too, but would move every value that is ever decoded to the heap.
func setSlice(v Value, offset uintptr, first Value, n int) {
	*at[[]struct{}](v, offset) = unsafe.Slice((*struct{})(first), n)
}

// mapAt is a map of any type, for copying it to or from a variable of its own.
func mapAt(v Value, offset uintptr) *map[struct{}]struct{} {
	return at[map[struct{}]struct{}](v, offset)
}
