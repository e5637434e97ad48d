package bitio

import (
	"encoding/binary"
	"math/bits"
)

// A Cursor is a Writer's position, taken out for a hot loop. It is passed by value and so stays in
// registers, where a Writer's fields would go through memory on every write.
type Cursor struct {
	full    int    // whole bytes written
	pending uint64 // the bits of the unfinished byte
	count   uint   // how many of them: 0 to 7
}

// Open makes room for n more bits, and returns the buffer and the position to put them at. Nothing else
// may write until Close.
func (w *Writer) Open(n int) ([]byte, Cursor) {
	if room := n/8 + 16; w.at.full+room > len(w.buf) {
		w.grow(room)
	}
	return w.buf, w.at
}

// Close keeps what was put up to a position.
func (w *Writer) Close(at Cursor) { w.at = at }

// Put is Writer.Write.
func (c Cursor) Put(buf []byte, v uint64, n uint) Cursor {
	// Storing a whole word every time is cheaper than a branch that cannot be predicted.
	pending, count := c.pending|v<<(c.count&7), c.count+n
	binary.LittleEndian.PutUint64(buf[c.full:c.full+8], pending)
	return Cursor{c.full + int(count>>3), pending >> (count & 56), count & 7}
}

// Copy is Writer.Copy.
func (c Cursor) Copy(buf, from []byte, n uint) Cursor {
	for ; n > MaxBits; from, n = from[MaxBits/8:], n-MaxBits {
		c = c.Put(buf, binary.LittleEndian.Uint64(from)&(1<<MaxBits-1), MaxBits)
	}
	return c.Put(buf, binary.LittleEndian.Uint64(from)&(1<<(n&63)-1), n)
}

// Seek keeps the first n bits of an opened buffer, whatever lies behind them.
func (w *Writer) Seek(n int) {
	w.at = Cursor{n >> 3, uint64(w.buf[n>>3]) & (1<<(n&7) - 1), uint(n & 7)}
	w.Write(0, 0)
}

// SpellCount returns what Writer.Count writes, for a v below 2^24 and a k below 16.
func SpellCount(v uint32, k uint) (value uint64, size uint) {
	x := uint64(v) + 1<<(k&15)
	width := uint(bits.Len64(x)) - 1
	zeros := width - k
	return (x&^(1<<(width&63))<<1 | 1) << (zeros & 63), zeros + 1 + width
}
