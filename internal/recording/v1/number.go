package v1

import (
	"math/bits"

	"github.com/retick/retick/internal/base/bitio"
)

// readCount reads an Exp-Golomb code of some order.
func readCount(r *bitio.Reader, order uint) uint32 {
	zeros := uint(bits.TrailingZeros64(r.Peek()))
	if zeros+order > 32 {
		r.Fail()
		return 0
	}
	r.Skip(zeros + 1)
	return uint32(r.Read(zeros+order) + 1<<(zeros+order) - 1<<order)
}

// readDigits reads a number whose magnitude has a known bit length: the sign, then the magnitude without its leading one.
func readDigits(r *bitio.Reader, length uint) int32 {
	digits := r.Read(length)
	magnitude := int32((digits | 1<<length) >> 1)
	if digits&1 != 0 {
		return -magnitude
	}
	return magnitude
}

func readNonZero(r *bitio.Reader) int32 { return readDigits(r, uint(r.Read(5))+1) }

func readInt(r *bitio.Reader) int32 {
	if !r.Bool() {
		return 0
	}
	return readNonZero(r)
}
