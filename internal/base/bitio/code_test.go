package bitio_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
)

func TestBitsFillEachByteFromItsLowEnd(t *testing.T) {
	var w bitio.Writer
	w.Bool(true)
	w.Write(0xabc, 12)
	assert.Equal(t, []byte{0x79, 0x15}, w.Bytes())
	assert.Equal(t, 13, w.Len())
	assert.Equal(t, 2, w.Align())
	assert.Equal(t, 2, w.Align(), "an aligned writer gets no padding")
}

// spell lists the bits in the order in which they were written.
func spell(w *bitio.Writer) string {
	text := make([]byte, w.Len())
	for i := range text {
		text[i] = '0' + w.Bytes()[i/8]>>(i%8)&1
	}
	return string(text)
}

// The examples in docs/formats/protocol.md.
func TestCodesKeepTheirBits(t *testing.T) {
	for want, write := range map[string]func(*bitio.Writer){
		"1":         func(w *bitio.Writer) { w.Count(0, 0) },
		"00110":     func(w *bitio.Writer) { w.Count(4, 0) },
		"01100":     func(w *bitio.Writer) { w.Count(5, 2) },
		"0":         func(w *bitio.Writer) { w.Int(0) },
		"1000000":   func(w *bitio.Writer) { w.Int(1) },
		"101000101": func(w *bitio.Writer) { w.Int(-6) },
	} {
		var w bitio.Writer
		write(&w)
		assert.Equal(t, want, spell(&w))
	}
}

// atEveryAlignment writes a code between other bits, and checks that reading it takes just its own.
func atEveryAlignment(t *testing.T, write func(*bitio.Writer), read func(*bitio.Reader)) (length int) {
	for lead := range uint(8) {
		var w bitio.Writer
		w.Write(1<<lead-1, lead)
		write(&w)
		length = w.Len() - int(lead)
		w.Write(0b101, 3)

		r := bitio.NewReader(w.Bytes())
		require.Equal(t, uint64(1)<<lead-1, r.Read(lead))
		read(&r)
		require.EqualValues(t, 0b101, r.Read(3))
		require.False(t, r.Failed())
	}
	return length
}

func TestEveryWidthRoundTrips(t *testing.T) {
	for n := range uint(bitio.MaxBits + 1) {
		for _, v := range []uint64{0, 1<<n - 1, 0x5a5a5a5a5a5a5a5a & (1<<n - 1)} {
			length := atEveryAlignment(t,
				func(w *bitio.Writer) { w.Write(v, n) },
				func(r *bitio.Reader) { require.Equal(t, v, r.Read(n)) })
			require.EqualValues(t, n, length)
		}
	}
}

func TestCountRoundTripsAtEveryChangeOfLength(t *testing.T) {
	for k := range uint(16) {
		for bit := range 33 {
			edge := uint32(uint64(1)<<bit - 1<<k)
			for _, v := range []uint32{0, edge - 1, edge, math.MaxUint32} {
				length := atEveryAlignment(t,
					func(w *bitio.Writer) { w.Count(v, k) },
					func(r *bitio.Reader) { require.Equal(t, v, r.Count(k)) })
				require.Equal(t, bitio.CountLen(v, k), length)
			}
		}
	}
}

func TestSpelledCountReadsAsACount(t *testing.T) {
	for k := range uint(16) {
		for bit := range 24 {
			for _, v := range []uint32{1<<bit - 1, 1 << bit, 1<<24 - 1} {
				atEveryAlignment(t,
					func(w *bitio.Writer) { w.Write(bitio.SpellCount(v, k)) },
					func(r *bitio.Reader) { require.Equal(t, v, r.Count(k)) })
			}
		}
	}
}

func TestNonZeroRoundTripsAtItsExtremes(t *testing.T) {
	for _, v := range []int32{1, -1, math.MaxInt32, math.MinInt32} {
		atEveryAlignment(t,
			func(w *bitio.Writer) { w.NonZero(v) },
			func(r *bitio.Reader) { require.Equal(t, v, r.NonZero()) })
	}
}

func TestIntRoundTripsAtEveryChangeOfLength(t *testing.T) {
	longest := 0
	for bit := range 32 {
		edge := int32(1) << bit
		for _, v := range []int32{edge - 1, edge, -edge, 1 - edge} {
			longest = max(longest, atEveryAlignment(t,
				func(w *bitio.Writer) { w.Int(v) },
				func(r *bitio.Reader) { require.Equal(t, v, r.Int()) }))
		}
	}
	assert.Equal(t, bitio.MaxIntLen, longest)
}
