package bitset

import (
	"iter"
	"math/bits"
	"slices"
)

// A Set is a slice of words, which hot loops combine directly.
type Set []uint64

// Words is the length of a set that can hold the indexes below n.
func Words(n int) int { return (n + 63) / 64 }

// Grow extends the set with empty words until it has at least that many.
func (s *Set) Grow(words int) {
	if words > len(*s) {
		*s = append(*s, make(Set, words-len(*s))...)
	}
}

// Resize makes the set exactly that many words long, for a caller that will set every one.
func (s *Set) Resize(words int) {
	s.Grow(words)
	*s = (*s)[:words]
}

// Reset makes the set empty and exactly that many words long.
func (s *Set) Reset(words int) {
	s.Resize(words)
	clear(*s)
}

// Fill adds every index that the set has room for.
func (s Set) Fill() {
	for w := range s {
		s[w] = ^uint64(0)
	}
}

// Has reports whether i is in the set; any i may be asked for.
func (s Set) Has(i uint32) bool { return int(i>>6) < len(s) && s[i>>6]&(1<<(i&63)) != 0 }

// Add puts i in a set that is long enough for it.
func (s Set) Add(i uint32) { s[i>>6] |= 1 << (i & 63) }

// Remove takes i out of a set that is long enough for it.
func (s Set) Remove(i uint32) { s[i>>6] &^= 1 << (i & 63) }

// Put adds or removes i, and grows the set if it must.
func (s *Set) Put(i uint32, in bool) {
	s.Grow(int(i>>6) + 1)
	if in {
		s.Add(i)
	} else {
		s.Remove(i)
	}
}

// Union adds the members of other, which must be no longer than s.
func (s Set) Union(other Set) {
	for i, word := range other {
		s[i] |= word
	}
}

// Subtract removes the members of other, which must be no longer than s.
func (s Set) Subtract(other Set) {
	for i, word := range other {
		s[i] &^= word
	}
}

// Len counts the members.
func (s Set) Len() int {
	n := 0
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Next returns the first member at or after from.
func (s Set) Next(from uint32) (uint32, bool) {
	skip := ^uint64(0) << (from & 63)
	for w := int(from >> 6); w < len(s); w++ {
		if word := s[w] & skip; word != 0 {
			return uint32(w<<6 + bits.TrailingZeros64(word)), true
		}
		skip = ^uint64(0)
	}
	return 0, false
}

// All yields the members in ascending order.
func (s Set) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(uint32(w<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// AppendTo appends the members of a sparse set.
func (s Set) AppendTo(list []uint32) []uint32 {
	for w, word := range s {
		for ; word != 0; word &= word - 1 {
			list = append(list, uint32(w<<6+bits.TrailingZeros64(word)))
		}
	}
	return list
}

// AppendWord appends the indexes in the w'th word of a set. It writes four at a time whether they are there or
// not: in a sparse set, a loop that ends with the last bit is mispredicted once a word.
func AppendWord(list []uint32, w int, word uint64) []uint32 {
	start, base := len(list), uint32(w<<6)
	end := start + bits.OnesCount64(word)
	if cap(list) < end+4 {
		list = slices.Grow(list, 64+4)
	}
	for {
		four := (*[4]uint32)(list[start : start+4])
		four[0], word = base+uint32(bits.TrailingZeros64(word)), word&(word-1)
		four[1], word = base+uint32(bits.TrailingZeros64(word)), word&(word-1)
		four[2], word = base+uint32(bits.TrailingZeros64(word)), word&(word-1)
		four[3], word = base+uint32(bits.TrailingZeros64(word)), word&(word-1)
		if start += 4; start >= end {
			return list[:end]
		}
	}
}
