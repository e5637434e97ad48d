// Package codec writes Go values and worlds exactly, with the names of their components and fields, so that a later
// build whose types have changed can read them. It does no I/O, and no input makes it panic or do unbounded work.
//
// A stream is a table of shapes and then values, each after the index of its shape. docs/formats/save.md has the bytes.
// Package encoding/gob would skip unexported fields, confuse nil with empty, and is not meant for untrusted input.
package codec
