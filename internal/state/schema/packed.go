package schema

// An event, a command or a message is held packed: as its words, or if it has a bulk, as the length of that and its
// bytes, four to a word.

import (
	"fmt"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
)

const packedLengthOrder = 4

// Pack appends the packed form of v, and returns how many values could not be sent as they were.
func (t *Type) Pack(words []int32, v Value) (_ []int32, sanitized int) {
	if !t.IsBulk() {
		words, packed := extend(words, len(t.Words))
		return words, t.Quantize(v, packed)
	}
	var e bulkEncoder
	e.fields(t.Bulk, v)
	words, packed := extend(words, stringWords(len(e.bytes)))
	packString(string(e.bytes), len(e.bytes), packed)
	return words, e.sanitized
}

func extend(words []int32, n int) (all, added []int32) {
	all = slices.Grow(words, n)[:len(words)+n]
	return all, all[len(words):]
}

// Unpack sets v from a packed form.
func (t *Type) Unpack(v Value, words []int32) {
	if !t.IsBulk() {
		t.Dequantize(v, words)
		return
	}
	r := bulkReader{bytes: PackedBytes(words)}
	r.decode(t.Bulk, v)
}

// PackedBytes is the bulk in a packed form.
func PackedBytes(words []int32) []byte {
	if len(words) == 0 {
		return nil
	}
	return []byte(unpackString("", 4*(len(words)-1), words))
}

// MaxPackedBytes is the most that WritePacked writes.
func (t *Type) MaxPackedBytes() int {
	if t.IsBulk() {
		return (bitio.CountLen(uint32(t.MaxBulk), packedLengthOrder)+7)/8 + t.MaxBulk
	}
	return (MaxFullBits(t.Words) + 7) / 8
}

// WritePacked writes a packed form.
func (t *Type) WritePacked(w *bitio.Writer, words []int32) {
	if !t.IsBulk() {
		WriteFull(w, t.Words, words)
		return
	}
	w.Count(uint32(words[0]), packedLengthOrder)
	for i, word := range words[1:] {
		w.Write(uint64(uint32(word)), uint(8*min(int(words[0])-4*i, 4)))
	}
}

// ReadPacked appends what WritePacked wrote. If the reader fails, what it appends is of no use.
func (t *Type) ReadPacked(r *bitio.Reader, words []int32) []int32 {
	if !t.IsBulk() {
		words, packed := extend(words, len(t.Words))
		ReadFull(r, t.Words, packed)
		return words
	}
	size := r.Count(packedLengthOrder)
	if size > uint32(t.MaxBulk) || 8*int(size) > r.Left() {
		r.Fail()
		return words
	}
	words = append(words, int32(size))
	for left := int(size); left > 0; left -= 4 {
		words = append(words, int32(r.Read(uint(8*min(left, 4)))))
	}
	return words
}

// Check says why a packed form is not one that a value within its ranges and bounds has, if it is not.
func (t *Type) Check(words []int32) error {
	var f *Field
	switch {
	case !t.IsBulk() && len(words) == len(t.Words):
		f = t.outOfRange(words)
	case t.IsBulk() && len(words) > 0 && words[0] >= 0 && len(words) == stringWords(int(words[0])):
		r := bulkReader{bytes: PackedBytes(words)}
		if f = r.check(t.Bulk); f == nil && len(r.bytes) > 0 {
			f = &t.Bulk[len(t.Bulk)-1]
		}
	default:
		return fmt.Errorf("%s cannot have %d words", t.Name, len(words))
	}
	if f != nil {
		return fmt.Errorf("%s.%s is out of its range; keep it within its type and the min and max of its tag", t.Name, f.Name)
	}
	return nil
}
