package snapshot

import (
	"math/bits"
	"sync"

	"github.com/retick/retick/internal/base/bitio"
)

// A residual is sent as its bit length, in a prefix code, and then that many digits. The lengths are
// ranked from likely to unlikely, and the rank is written in a Golomb code. Ten bits describe such a
// code, which is what lets the server fit codes to the running match and still afford to send them.

// lengths counts the bit lengths that a residual can have: 0 to 32.
const lengths = 33

// A shape describes a code: its likeliest length (5 bits), how fast the others grow less likely
// (2 bits), and where zero ranks among them (3 bits).
type shape uint16

const (
	shapeBits = 10
	spreads   = 4
	zeroRanks = 8
	// longRun is the Golomb quotient from which a rank is written plainly.
	longRun  = 12
	rankBits = 6
)

func makeShape(peak, spread, zero int) shape { return shape(peak - 1 | (spread-1)<<5 | zero<<7) }

func (s shape) peak() int   { return int(s&31) + 1 }
func (s shape) spread() int { return int(s>>5&3) + 1 }

// flagged reports whether zero is so likely that it has a bit of its own, ahead of the ranks.
func (s shape) flagged() bool { return s>>7 == 0 }

// rank orders the lengths: the peak, then outward, two shorter ones for each longer while both last, with
// zero put in where the shape says.
func (s shape) rank(length int) int {
	zeroAt, peak := [zeroRanks]int{lengths - 1, 0, 1, 2, 4, 6, 9, 13}[s>>7&(zeroRanks-1)], s.peak()
	var turn int
	switch {
	case length == 0:
		return zeroAt
	case length <= peak:
		turn = peak - length + min((peak-length)/2, lengths-1-peak)
	default:
		turn = length - peak - 1 + min(2*(length-peak), peak)
	}
	if turn >= zeroAt {
		turn++
	}
	return turn
}

// prefix is the code word of a rank.
func (s shape) prefix(rank int) (word uint32, size uint) {
	spread := s.spread()
	run, rest := uint(rank/spread), uint32(rank%spread)
	switch {
	case run >= longRun:
		word, size = uint32(rank)<<longRun, longRun+rankBits
	case spread == 3 && rest == 0:
		word, size = 1<<run, run+2
	case spread == 3:
		word, size = (rest<<2-1)<<run, run+3
	default:
		word, size = (rest<<1|1)<<run, run+1+uint(spread/2)
	}
	if s.flagged() {
		return word<<1 | 1, size + 1
	}
	return word, size
}

// A code is a shape spelled out for speed.
type code struct {
	shape  shape
	words  [lengths]uint32 // by length: the code word above five bits of its size
	ranked [lengths]uint8
}

// allCodes spells out every shape, once for all sessions and clients, which so share its cache lines.
var allCodes = sync.OnceValue(func() *codes {
	all := new(codes)
	for s := range all {
		all[s] = makeCode(shape(s))
	}
	return all
})

type codes [1 << shapeBits]code

func (c *codes) of(s shape) *code { return &c[s&(1<<shapeBits-1)] }

func makeCode(s shape) code {
	c := code{shape: s}
	for length := range lengths {
		rank := s.rank(length)
		word, size := s.prefix(rank)
		c.ranked[rank], c.words[length] = uint8(length), word<<5|uint32(size)
	}
	if s.flagged() {
		c.words[0] = 1
	}
	return c
}

// spell returns the bits of a residual, given as its Digits.
func (c *code) spell(digits uint32, length uint) (value uint64, size uint) {
	word := c.words[length]
	return uint64(word>>5) | uint64(digits)<<(word&31), uint(word&31) + length
}

func (c *code) read(r *bitio.Reader) int32 {
	next, size := r.Peek(), uint(0)
	if c.shape.flagged() {
		if next&1 == 0 {
			r.Skip(1)
			return 0
		}
		next, size = next>>1, 1
	}
	spread, run := uint(c.shape.spread()), uint(min(bits.TrailingZeros64(next), longRun))
	rest := uint(next >> (run + 1) & 3)
	rank, used := run*spread+rest&(spread-1), run+1+spread/2
	switch {
	case run == longRun:
		rank, used = uint(next>>longRun&(1<<rankBits-1)), longRun+rankBits
	case spread == 3:
		rank, used = run*3+(rest&1)*(1+rest>>1), run+2+rest&1
	}
	if rank >= lengths {
		r.Fail()
		return 0
	}
	length := uint(c.ranked[rank])
	r.Skip(size + used + length)
	return bitio.FromDigits(uint32(next>>used&(1<<length-1)), length)
}
