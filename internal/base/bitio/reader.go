package bitio

import (
	"encoding/binary"
	"math/bits"
)

// A Reader takes bits from a buffer that it does not trust. Past the end, or after a code that no
// Writer makes, it returns zeros and Failed reports true; callers check once, at the end.
type Reader struct {
	buf []byte
	pos int // in bits
}

// NewReader reads from buf.
func NewReader(buf []byte) Reader { return Reader{buf: buf} }

// Failed reports whether any read went wrong.
func (r *Reader) Failed() bool { return r.Left() < 0 }

// Fail marks the input as malformed.
func (r *Reader) Fail() { r.pos = len(r.buf)*8 + 1 }

// Left is the number of unread bits.
func (r *Reader) Left() int { return len(r.buf)*8 - r.pos }

// Peek returns the next bits, at least MaxBits of them, without taking them.
func (r *Reader) Peek() uint64 {
	if at := r.pos >> 3; at+8 <= len(r.buf) {
		return binary.LittleEndian.Uint64(r.buf[at:]) >> (r.pos & 7)
	}
	return r.peekTail()
}

func (r *Reader) peekTail() uint64 {
	var word [8]byte
	copy(word[:], r.buf[min(r.pos>>3, len(r.buf)):])
	return binary.LittleEndian.Uint64(word[:]) >> (r.pos & 7)
}

// Skip takes n bits that were peeked at.
func (r *Reader) Skip(n uint) { r.pos += int(n) }

// Read takes n bits, at most MaxBits.
func (r *Reader) Read(n uint) uint64 {
	v := r.Peek() & (1<<n - 1)
	r.pos += int(n)
	return v
}

// Bool takes one bit.
func (r *Reader) Bool() bool { return r.Read(1) != 0 }

// Count reads what Writer.Count wrote.
func (r *Reader) Count(k uint) uint32 {
	zeros := uint(bits.TrailingZeros64(r.Peek()))
	if zeros+k > 32 {
		r.Fail()
		return 0
	}
	r.Skip(zeros + 1)
	return uint32((r.Read(zeros+k) | 1<<(zeros+k)) - 1<<k)
}

// NonZero reads what Writer.NonZero wrote.
func (r *Reader) NonZero() int32 {
	length := uint(r.Read(5)) + 1
	return FromDigits(uint32(r.Read(length)), length)
}

// Int reads what Writer.Int wrote.
func (r *Reader) Int() int32 {
	next := r.Peek()
	if next&1 == 0 {
		r.pos++
		return 0
	}
	length := uint(next>>1&31) + 1
	r.pos += int(6 + length)
	return FromDigits(uint32(next>>6&(1<<length-1)), length)
}

// FromDigits undoes Digits.
func FromDigits(digits uint32, length uint) int32 {
	magnitude, sign := uint32((uint64(digits)|1<<length)>>1), -(digits & 1)
	return int32((magnitude ^ sign) - sign)
}
