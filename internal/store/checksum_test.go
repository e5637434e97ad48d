package store

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

type (
	dense  struct{ A, B [2]int32 }
	padded struct {
		Flag  bool
		Count int64
	}
	labelled struct{ Name string }
)

// summedWorld has one entity with all three, whose types are registered in an order.
func summedWorld(order ...reflect.Type) (*World, Entity) {
	w := NewWorld()
	var ids []ComponentID
	for _, t := range order {
		ids = append(ids, w.Register(t))
	}
	return w, w.Spawn(w.Table(ids...))
}

func valueOf[T any](w *World, e Entity) *T {
	return (*T)(w.Pointer(e, w.Register(reflect.TypeFor[T]())))
}

var summedTypes = []reflect.Type{reflect.TypeFor[dense](), reflect.TypeFor[padded](), reflect.TypeFor[labelled]()}

func TestChecksumFollowsEveryValue(t *testing.T) {
	w, e := summedWorld(summedTypes...)
	seen := map[uint64]string{w.Checksum(): "nothing"}
	for name, change := range map[string]func(){
		"an array's last element": func() { valueOf[dense](w, e).B[1]++ },
		"a flag before padding":   func() { valueOf[padded](w, e).Flag = true },
		"a number after padding":  func() { valueOf[padded](w, e).Count = 1 << 60 },
		"a string":                func() { valueOf[labelled](w, e).Name = "a" },
		"an entity with nothing":  func() { w.Spawn(w.Table()) },
	} {
		change()
		assert.NotContains(t, seen, w.Checksum(), name)
		seen[w.Checksum()] = name
	}
}

func TestChecksumIgnoresPaddingAddressesAndTheOrderOfTypes(t *testing.T) {
	first, a := summedWorld(summedTypes...)
	second, b := summedWorld(summedTypes[2], summedTypes[1], summedTypes[0])
	valueOf[labelled](first, a).Name, valueOf[labelled](second, b).Name = "name", strings.Clone("name")
	table, _, _ := second.Locate(b)
	table.Bytes(second.Register(summedTypes[1]))[1] = 0xAA
	assert.Equal(t, first.Checksum(), second.Checksum())
}

func BenchmarkChecksum(b *testing.B) {
	w := NewWorld()
	table := w.Table(w.Register(summedTypes[0]), w.Register(summedTypes[1]))
	for range 10_000 {
		w.Spawn(table)
	}
	b.Run("checksum", func(b *testing.B) {
		for b.Loop() {
			w.Checksum()
		}
	})
	b.Run("digest", func(b *testing.B) {
		for b.Loop() {
			w.Digest()
		}
	})
}
