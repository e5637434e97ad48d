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
