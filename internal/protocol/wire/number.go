package wire

import (
	"math"
	"time"

	"github.com/retick/retick/internal/base/bitio"
)

// A tick or an input's number is sent as its low bits: briefBits of them while the other end is known to be close behind.
const (
	fullBits  = 32
	briefBits = 12
)

func writeLow(w *bitio.Writer, v int64, bits uint) { w.Write(uint64(v)&(1<<bits-1), bits) }

// readLow returns the number nearest to near that ends in the next bits.
func readLow[N ~int64](r *bitio.Reader, near N, bits uint) N {
	return near + (N(r.Read(bits))-near)<<(64-bits)>>(64-bits)
}

// fold orders numbers by their size: 0, -1, 1, -2 and so on.
func fold(v int32) uint32   { return uint32(v<<1 ^ v>>31) }
func unfold(v uint32) int32 { return int32(v>>1) ^ -int32(v&1) }

const heldOrder = 4

// milliseconds rounds a time, and keeps it within bounds.
func milliseconds(d time.Duration, least, most int64) int32 {
	return int32(min(max(d.Round(time.Millisecond).Milliseconds(), least), most))
}

// writeHeld returns the milliseconds that it wrote.
func writeHeld(w *bitio.Writer, d time.Duration) int32 {
	held := milliseconds(d, 0, math.MaxUint16)
	w.Count(uint32(held), heldOrder)
	return held
}

func readHeld(r *bitio.Reader) time.Duration {
	return time.Duration(r.Count(heldOrder)) * time.Millisecond
}
