// Package patch describes new bytes in terms of old ones, as VCDIFF does. With no old ones it is LZ77 compression.
//
//	patch   = the new length, then until that is reached: literal, copy, literal, copy, ...
//	literal = a length, and that many bytes
//	copy    = a length, and a signed distance from the expected source
//
// Numbers are varints. A source is a position in the old bytes followed by the new ones so far. It is expected to begin
// at zero, and to move on with every byte that is produced, so an edit in place has distances of zero.
package patch

import (
	"encoding/binary"
	"math/bits"
)

const (
	// leastAligned and leastFound are the shortest copies that pay: from the expected source, and from another.
	leastAligned, leastFound = 4, 6
	// patience is how many literals or copies in a row can be short before the encoder looks for moved bytes. A few edits in
	// place so never cost an index of the old bytes.
	patience = 12
	long     = 16
	// mostHashBits bounds the index.
	mostHashBits = 15
)

// An Encoder keeps its memory from one patch to the next. The zero value is ready.
type Encoder struct {
	// all is the old bytes and then the new.
	all []byte
	// index has the last position, plus one, at which each hash was met, among those before indexed.
	index   []int32
	indexed int
}

// Append appends the patch that turns old into new.
func (e *Encoder) Append(patch, old, updated []byte) []byte {
	e.all, e.index, e.indexed = append(append(e.all[:0], old...), updated...), e.index[:0], 0
	patch = binary.AppendUvarint(patch, uint64(len(updated)))
	// Everything from literal up to at waits to be written, and back is how far behind that the expected source is.
	literal, back, short := len(old), len(old), 0
	for at := literal; at < len(e.all); {
		source, length := at-back, e.match(at-back, at, leastAligned)
		// After one insertion or removal, the ends are aligned.
		if n := e.match(at-len(updated), at, leastFound); n > length {
			source, length = at-len(updated), n
		}
		if short++; length < long && (short > patience || len(old) == 0) {
			found := e.find(at, len(old) > 0)
			if n := e.match(found, at, leastFound); n > length+2 {
				source, length = found, n
			}
		}
		if length == 0 {
			at++
			continue
		}
		for at > literal && source > 0 && e.all[source-1] == e.all[at-1] {
			source, at, length = source-1, at-1, length+1
		}
		patch = binary.AppendUvarint(appendLiteral(patch, e.all[literal:at]), uint64(length))
		patch = binary.AppendVarint(patch, int64(source-(at-back)))
		if back, at, literal = at-source, at+length, at+length; length >= long {
			short = 0
		}
	}
	if literal < len(e.all) {
		patch = appendLiteral(patch, e.all[literal:])
	}
	return patch
}

func appendLiteral(patch, bytes []byte) []byte {
	return append(binary.AppendUvarint(patch, uint64(len(bytes))), bytes...)
}

// match is how many bytes at a position could be copied from a source, or zero if those are fewer than least.
func (e *Encoder) match(source, at, least int) (n int) {
	if source < 0 || source >= at {
		return 0
	}
	from, to := e.all[source:], e.all[at:]
	for n+8 <= len(to) && binary.LittleEndian.Uint64(from[n:]) == binary.LittleEndian.Uint64(to[n:]) {
		n += 8
	}
	for n < len(to) && from[n] == to[n] {
		n++
	}
	if n < least {
		return 0
	}
	return n
}

// find returns an earlier position that may begin like this one, or -1. To find the place of moved bytes it goes by more of
// them than it does to compress.
func (e *Encoder) find(at int, moved bool) int {
	if at+8 > len(e.all) {
		return -1
	}
	hashBits := min(bits.Len(uint(len(e.all))), mostHashBits)
	if len(e.index) == 0 {
		e.index = append(e.index, make([]int32, 1<<hashBits)...)
	}
	ignored := 64 - 8*leastFound
	if moved {
		ignored = 0
	}
	hash := func(at int) uint64 {
		return binary.LittleEndian.Uint64(e.all[at:]) << ignored * 0x9E3779B185EBCA87 >> (64 - hashBits)
	}
	for ; e.indexed < at; e.indexed++ {
		e.index[hash(e.indexed)] = int32(e.indexed + 1)
	}
	return int(e.index[hash(at)]) - 1
}

// MaxSize is more than any patch for new bytes of a length takes.
func MaxSize(length int) int { return 2*length + 16 }

// Apply returns the new bytes. It reports false for a patch that is malformed, or that would give more than most.
func Apply(old, patch []byte, most int) (updated []byte, ok bool) {
	ok = true
	number := func(limit int) int {
		n, size := binary.Uvarint(patch)
		if ok = ok && size > 0 && n <= uint64(limit); !ok {
			return 0
		}
		patch = patch[size:]
		return int(n)
	}
	size, source := number(most), 0
	for updated = make([]byte, 0, size); ok && len(updated) < size; {
		n := number(size - len(updated))
		if ok = ok && n <= len(patch); !ok {
			break
		}
		if updated, patch, source = append(updated, patch[:n]...), patch[n:], source+n; len(updated) == size {
			break
		}
		n = number(size - len(updated))
		distance := number(2 * (len(old) + size))
		source += distance>>1 ^ -(distance & 1)
		if ok = ok && n > 0 && source >= 0 && source < len(old)+len(updated); ok {
			updated, source = appendCopy(updated, old, source, n), source+n
		}
	}
	return updated, ok && len(patch) == 0
}

// appendCopy may copy what it has just appended, which makes a run.
func appendCopy(updated, old []byte, source, n int) []byte {
	if source < len(old) {
		taken := old[source:min(source+n, len(old))]
		updated, source, n = append(updated, taken...), len(old), n-len(taken)
	}
	for from := source - len(old); n > 0; {
		taken := updated[from:min(from+n, len(updated))]
		updated, n = append(updated, taken...), n-len(taken)
	}
	return updated
}
