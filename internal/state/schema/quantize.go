package schema

import (
	"cmp"
	"math"
	"unicode/utf8"

	"github.com/retick/retick/geom"
)

// round gives the nearest whole number of steps. NaN becomes zero and anything too large the nearest
// value that fits; then intact is false.
func round(v, perStep float64) (steps int32, intact bool) {
	x := math.Floor(float64(v*perStep) + 0.5)
	switch {
	case x >= -math.MaxInt32 && x <= math.MaxInt32:
		return int32(x), true
	case x > 0:
		return math.MaxInt32, false
	case x < 0:
		return -math.MaxInt32, false
	}
	return 0, false
}

func unround(steps int32, step float64) float32 { return float32(float64(steps) * step) }

// A rotation is sent as its three smallest parts, which lie within ±1/√2. The range is symmetric so
// that zero, and with it the identity, is exact.
const (
	quatReach   = 1<<14 - 1
	quatPerStep = quatReach * math.Sqrt2
)

// packQuat fills four words: which part is the largest (0 is W, then X, Y, Z), and the others.
func packQuat(q geom.Quat, words []int32) (intact bool) {
	parts := [4]float64{float64(q.W), float64(q.X), float64(q.Y), float64(q.Z)}
	largest, square := 0, 0.0
	for i, part := range parts {
		square += float64(part * part)
		if math.Abs(part) > math.Abs(parts[largest]) {
			largest = i
		}
	}
	clear(words[:4])
	if !(square > 0 && square <= math.MaxFloat64) {
		return square == 0
	}
	// q and -q are one rotation, so the largest part is made positive and needs no sign.
	perStep := math.Copysign(quatPerStep/math.Sqrt(square), parts[largest])
	words[0] = int32(largest)
	for i := 1; i < 4; i++ {
		words[i], _ = round(parts[(largest+i)&3], perStep)
	}
	return true
}

func unpackQuat(words []int32) geom.Quat {
	var parts [4]float64
	largest, rest := int(words[0]&3), 1.0
	for i := 1; i < 4; i++ {
		part := float64(float64(words[i]) / quatPerStep)
		parts[(largest+i)&3] = part
		rest -= float64(part * part)
	}
	parts[largest] = math.Sqrt(max(rest, 0))
	return geom.Quat{W: float32(parts[0]), X: float32(parts[1]), Y: float32(parts[2]), Z: float32(parts[3])}
}

// roundQuat returns a rotation near q that comes through packing and unpacking bit for bit. One round trip is not
// enough: where two parts are nearly equal, it can change which is the largest.
func roundQuat(q geom.Quat) (rounded geom.Quat, intact bool) {
	var words, again [4]int32
	for intact = packQuat(q, words[:]); ; {
		rounded = unpackQuat(words[:])
		if packQuat(rounded, again[:]); again == words || unpackQuat(again[:]) == rounded {
			return rounded, intact
		}
		// Shrinking the others makes the largest part larger, so this ends after a turn or two.
		for i := 1; i < 4; i++ {
			words[i] -= int32(cmp.Compare(words[i], 0))
		}
	}
}

// packString fills a length and then the bytes, four to a word. A longer string is cut between
// characters; then intact is false.
func packString(s string, limit int, words []int32) (intact bool) {
	n := fittingLength(s, limit)
	clear(words[:stringWords(limit)])
	words[0] = int32(n)
	for i := range n {
		words[1+i/4] |= int32(s[i]) << (i % 4 * 8)
	}
	return n == len(s)
}

func fittingLength(s string, limit int) int {
	n := min(len(s), limit)
	for n > 0 && n < len(s) && !utf8.RuneStart(s[n]) {
		n--
	}
	return n
}

func stringWords(length int) int { return 1 + (length+3)/4 }

// unpackString returns old when that is already the value, which saves the allocation.
func unpackString(old string, limit int, words []int32) string {
	n := min(max(int(words[0]), 0), limit)
	at := func(i int) byte { return byte(words[1+i/4] >> (i % 4 * 8)) }
	same := len(old) == n
	for i := 0; same && i < n; i++ {
		same = old[i] == at(i)
	}
	if same {
		return old
	}
	text := make([]byte, n)
	for i := range text {
		text[i] = at(i)
	}
	return string(text)
}

// exactFloat is the bits of v. Like the quantized form, it is always finite.
func exactFloat(v float32) int32 {
	const exponent = 0xff << 23
	if bits := math.Float32bits(v); bits&exponent != exponent {
		return int32(bits)
	}
	return int32(math.Float32bits(float32(finite(float64(v), math.MaxFloat32))))
}

func finite(v, limit float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return min(max(v, -limit), limit)
}

func join(words []int32) uint64 { return uint64(uint32(words[0])) | uint64(uint32(words[1]))<<32 }

func split(v uint64, words []int32) { words[0], words[1] = int32(v), int32(v>>32) }
