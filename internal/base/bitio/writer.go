package bitio

import (
	"math/bits"
)

// MaxBits is the most that one Write or Read moves: with up to 7 bits pending, it still fits a word.
const MaxBits = 56

// A Writer collects bits. Its zero value is ready, and it keeps its buffer across Reset.
type Writer struct {
	buf []byte
	at  Cursor
}

// Reset empties the writer.
func (w *Writer) Reset() { w.at = Cursor{} }

// Keep drops all but the first n bytes.
func (w *Writer) Keep(n int) { w.at = Cursor{full: n} }

// Len is the number of bits written.
func (w *Writer) Len() int { return w.at.full*8 + int(w.at.count) }

// Bytes is what was written, padded with zeros to a whole byte. It lasts until the next write.
func (w *Writer) Bytes() []byte { return w.buf[:(w.Len()+7)/8] }

// Write appends the n low bits of v. The higher bits of v must be zero.
func (w *Writer) Write(v uint64, n uint) {
	if w.at.full+8 > len(w.buf) {
		w.grow(8)
	}
	w.at = w.at.Put(w.buf, v, n)
}

func (w *Writer) grow(room int) {
	w.buf = append(w.buf, make([]byte, room+len(w.buf)+64)...)
}

// Copy appends the first n bits of from, which must be followed by eight more bytes.
func (w *Writer) Copy(from []byte, n int) {
	buf, at := w.Open(n)
	w.Close(at.Copy(buf, from, uint(n)))
}

// Bool appends one bit, and returns it so that a flag and its branch can share a line.
func (w *Writer) Bool(b bool) bool {
	var v uint64
	if b {
		v = 1
	}
	w.Write(v, 1)
	return b
}

// Align pads with zeros to a whole byte, and returns the number of bytes written.
func (w *Writer) Align() int {
	w.at = Cursor{full: w.at.full + int(w.at.count+7)>>3}
	return w.at.full
}

// Count appends v in the Exp-Golomb code of order k, which suits numbers near 2^k or below.
func (w *Writer) Count(v uint32, k uint) {
	x := uint64(v) + 1<<k
	width := uint(bits.Len64(x)) - 1
	zeros, rest := width-k, x&^(1<<width)
	if zeros+1+width <= MaxBits {
		w.Write((rest<<1|1)<<zeros, zeros+1+width)
		return
	}
	w.Write(1<<zeros, zeros+1)
	w.Write(rest, width)
}

// CountLen is the number of bits that Count writes.
func CountLen(v uint32, k uint) int { return 2*bits.Len64(uint64(v)+1<<k) - 1 - int(k) }

// NonZero appends a number other than zero: its bit length, then its Digits.
func (w *Writer) NonZero(v int32) {
	digits, length := Digits(v)
	w.Write(uint64(digits)<<5|uint64(length-1), 5+length)
}

// Int appends any number; zero takes one bit.
func (w *Writer) Int(v int32) {
	w.Write(SpellInt(v))
}

// SpellInt returns what Writer.Int writes.
func SpellInt(v int32) (value uint64, size uint) {
	if v == 0 {
		return 0, 1
	}
	digits, length := Digits(v)
	return uint64(digits)<<6 | uint64(length-1)<<1 | 1, 6 + length
}

// MaxIntLen is the most bits that Int writes.
const MaxIntLen = 1 + 5 + 32

// Digits splits v into the bit length of its magnitude and that many digits: the sign in the lowest,
// then the magnitude without its leading one.
func Digits(v int32) (digits uint32, length uint) {
	sign := uint32(v >> 31)
	magnitude := (uint32(v) ^ sign) - sign
	length = uint(bits.Len64(uint64(magnitude)<<1|1)) - 1
	return uint32((uint64(magnitude)<<1 | uint64(sign&1)) &^ (1 << (length & 63))), length
}

// Rewind takes back all that was written since mark was copied from this writer.
func (w *Writer) Rewind(mark Writer) {
	w.at = mark.at
	w.Write(0, 0) // clears the bits after the mark in its byte
}
