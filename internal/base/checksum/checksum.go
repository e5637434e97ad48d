// Package checksum sums up values quickly, with the same result on every platform. It finds accidents, not forgeries.
package checksum

import (
	"math"

	"github.com/cespare/xxhash/v2"
)

// A Sum depends on what was added to it, and on the order.
type Sum uint64

// Add adds numbers.
func (s *Sum) Add(values ...uint64) {
	for _, v := range values {
		x := (uint64(*s) ^ v) * 0x9E3779B97F4A7C15
		*s = Sum(x ^ x>>29 + 1)
	}
}

// AddFloats adds floats by their bits.
func (s *Sum) AddFloats(values ...float32) {
	for _, v := range values {
		s.Add(uint64(math.Float32bits(v)))
	}
}

// AddBools adds flags.
func (s *Sum) AddBools(values ...bool) {
	for _, v := range values {
		if v {
			*s++
		}
		s.Add(0)
	}
}

// AddBytes adds a block of memory.
func (s *Sum) AddBytes(b []byte) { s.Add(xxhash.Sum64(b)) }

// AddString adds text.
func (s *Sum) AddString(text string) { s.Add(xxhash.Sum64String(text)) }
