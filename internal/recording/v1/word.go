package v1

import (
	"math"
	"math/bits"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/schema"
)

// A word says how one 32-bit value of a field is coded.
type word struct {
	// With no baseline, a value takes width bits and counts up from base. With no width it is an int.
	base  int32
	width uint8
	// escape reserves the highest code for "32 more bits follow".
	escape bool
	// angle marks a value that wraps at 16 bits.
	angle bool
}

func rangeWord(lo, hi int64) word {
	if width := bits.Len64(uint64(hi-lo) + 1); width <= 31 {
		return word{base: int32(lo), width: uint8(width), escape: true}
	}
	return word{}
}

// quantize gives the nearest whole number of a float's precision. The conversion stops a fused multiply-add.
func quantize(v, precision float64) int64 {
	return int64(min(max(math.Floor(float64(v*(1/precision))+0.5), -math.MaxInt32), math.MaxInt32))
}

func wordsOf(f *schema.Field) []word {
	const positionReach, rotationReach = 1<<15 - 1, 1<<14 - 1
	switch {
	case f.Kind == schema.String: // its length, then four bytes to a word
		return make([]word, 1+(int(f.Max)+3)/4)
	case f.Max > f.Min && f.Kind == schema.Float:
		return []word{rangeWord(quantize(f.Min, f.Step), quantize(f.Max, f.Step))}
	case f.Max > f.Min:
		return []word{rangeWord(int64(f.Min), int64(f.Max))}
	case f.Kind == schema.Bool:
		return []word{{width: 1}}
	case f.Kind == schema.Angle:
		return []word{{base: math.MinInt16, width: 16, angle: true}}
	case f.Kind == schema.Quat: // which part is the largest, then the other three
		part := rangeWord(-rotationReach, rotationReach)
		return []word{{width: 2}, part, part, part}
	case f.Kind == schema.Entity, f.Kind != schema.Float && f.Bits == 64:
		return make([]word, 2)
	case f.Role == schema.Position:
		return []word{rangeWord(-positionReach, positionReach)}
	}
	return make([]word, 1)
}

// wordsOfEach lists the words of each type.
func wordsOfEach(types []*schema.Type) [][]word {
	words := make([][]word, len(types))
	for i, t := range types {
		for j := range t.Fields {
			words[i] = append(words[i], wordsOf(&t.Fields[j])...)
		}
		if len(t.Bulk) > 0 {
			words[i] = append(words[i], word{}) // its version
		}
	}
	return words
}

// readPlain reads values that have no baseline.
func readPlain(r *bitio.Reader, words []word, values []int32) {
	for i, w := range words {
		if w.width == 0 {
			values[i] = readInt(r)
		} else if code := r.Read(uint(w.width)); w.escape && code == 1<<w.width-1 {
			values[i] = int32(r.Read(32))
		} else {
			values[i] = w.base + int32(code)
		}
	}
}
