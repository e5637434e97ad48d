package schema

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
)

// What has no fixed size, or would not fit a packet, is a type's bulk: it is coded as bytes, and travels apart from the
// words. The bytes are these, field after field. Recordings hold them, so they can never change.
//
//	bool, 8-bit integer   one byte
//	string                its length as an unsigned varint, and its bytes
//	any other leaf        each of its words as a signed varint; in a predicted component, each word of its exact form
//	array                 its elements
//	list                  its length as an unsigned varint, and its elements
//	map                   the same, with a key before each element, in ascending order of the keys' bytes

const (
	// MaxBulkBytes is the most that a type's bulk may take, with every value at its longest.
	MaxBulkBytes = 4 << 20
	// maxDepth is how far collections may nest.
	maxDepth = 8
)

// A Blob is the bulk of one value. Its bytes never change, so any goroutine may read them.
type Blob struct {
	Bytes []byte
	// fingerprint is that of a value which is known to give these bytes, or zero. That value was cut to give them,
	// if it is sanitized.
	fingerprint uint64
	sanitized   bool
}

// Equal compares two blobs, of which either can be nil.
func (b *Blob) Equal(other *Blob) bool {
	return b == other || b != nil && other != nil && bytes.Equal(b.Bytes, other.Bytes)
}

// IsBulk reports whether the type has a bulk.
func (t *Type) IsBulk() bool { return len(t.Bulk) > 0 }

// Encode returns the bulk of v. That is previous, which may be nil, if nothing has changed.
func (t *Type) Encode(v Value, previous *Blob) *Blob {
	blob, _ := t.EncodeCounting(v, previous)
	return blob
}

// EncodeCounting also returns how many values of a new blob could not be sent as they were.
func (t *Type) EncodeCounting(v Value, previous *Blob) (_ *Blob, sanitized int) {
	fingerprint, e := t.Fingerprint(v), bulkEncoder{exact: t.Predicted}
	if previous != nil {
		if previous.fingerprint == fingerprint {
			return previous, 0
		}
		e.bytes = make([]byte, 0, len(previous.Bytes)+16)
	}
	if e.fields(t.Bulk, v); previous != nil && bytes.Equal(e.bytes, previous.Bytes) {
		previous.fingerprint, previous.sanitized = fingerprint, e.sanitized > 0
		return previous, e.sanitized
	}
	return &Blob{e.bytes, fingerprint, e.sanitized > 0}, e.sanitized
}

// Decode sets the bulk of v from any bytes at all. If that changes it, v gets new slices and maps, since the program may
// share or hold the old ones. A map is never nil, so predicted code can add to it.
func (t *Type) Decode(v Value, blob *Blob) {
	if blob.fingerprint == 0 || blob.sanitized || blob.fingerprint != t.Fingerprint(v) {
		d := bulkReader{bytes: blob.Bytes, exact: t.Predicted}
		d.decode(t.Bulk, v)
		blob.fingerprint, blob.sanitized = t.Fingerprint(v), false
	}
}

// buildBulk checks the description of the bulk, and works out its size.
func (t *Type) buildBulk() error {
	count := 0
	size, err := measure(t.Bulk, 0, &count)
	if err != nil {
		return fmt.Errorf("%s.%w", t.Name, err)
	}
	if size > MaxBulkBytes {
		return fmt.Errorf("%s can take %.0f bytes, and the limit is %d; lower its bounds, or spread it over several entities", t.Name, size, MaxBulkBytes)
	}
	t.MaxBulk, t.hasher = int(size), newHasher()
	return nil
}

// measure returns the most bytes that fields take. It counts in floats, since nested bounds can overflow an integer.
func measure(fields []Field, depth int, count *int) (total float64, err error) {
	for i := range fields {
		f, size := &fields[i], 0.0
		if *count++; *count > maxFields || depth > maxDepth {
			return 0, fmt.Errorf("%s: %w", f.Name, errTooComplex)
		}
		if f.collects() {
			size, err = f.measureCollection(depth, count)
		} else {
			size, err = f.measureLeaf()
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", cmp.Or(f.Name, "an element"), err)
		}
		total += size
	}
	return total, nil
}

var errTooComplex = fmt.Errorf("a type can have %d fields, in collections that nest %d deep; simplify it", maxFields, maxDepth)

// The most bytes of a word and of a length.
const wordBytes, lengthBytes = 5, 4

func (f *Field) measureLeaf() (float64, error) {
	if f.Kind == String && f.Max == 0 {
		return 0, errors.New(`a string needs a bound in bytes, as in net:"max=32", or net:"inner=32" on a collection around it`)
	}
	if err := f.prepare(MaxBulkBytes); err != nil {
		return 0, err
	}
	switch {
	case f.Kind == String:
		return lengthBytes + f.Max, nil
	case f.isByte():
		return 1, nil
	case f.access == int16Access || f.access == uint16Access:
		return 3, nil
	}
	return float64(wordBytes * f.wordCount(true)), nil
}

func (f *Field) measureCollection(depth int, count *int) (float64, error) {
	switch {
	case f.Min != 0 || f.hasMin:
		return 0, errors.New("max bounds the length of a collection, and min has no meaning; to give its elements a range, make them structs")
	case f.Max < 1 || f.Max != math.Floor(f.Max):
		return 0, fmt.Errorf(`a %s needs a bound on its length, as in net:"max=200", or net:"inner=200" on a collection around it`, map[Kind]string{List: "slice", Array: "array", Map: "map"}[f.Kind])
	case (f.Kind == Map) != (len(f.Keys) > 0) || f.Kind != Map && len(f.Items) == 0:
		// Otherwise a few bytes could stand for any number of elements.
		return 0, errors.New("its elements, or a map's keys, have nothing to send; use a count in its place")
	}
	keys, err := measure(f.Keys, depth+1, count)
	if err != nil {
		return 0, err
	}
	items, err := measure(f.Items, depth+1, count)
	if f.Kind == Array {
		return f.Max * items, err
	}
	return lengthBytes + f.Max*(keys+items), err
}

func (f *Field) collects() bool { return f.Kind == List || f.Kind == Array || f.Kind == Map }

func (f *Field) isByte() bool {
	return f.access == boolAccess || f.access == int8Access || f.access == uint8Access
}

// holdsBytes reports whether the elements of a list or an array are coded as they lie in memory.
func (f *Field) holdsBytes() bool {
	return f.Kind != Map && len(f.Items) == 1 && f.Items[0].Name == "" && f.Items[0].Bits == 8
}

// wordCount is the length of a leaf other than a string, in its exact or its quantized form.
func (f *Field) wordCount(exact bool) int {
	switch {
	case f.access == quatAccess:
		return 4
	case f.access == word64Access || f.access == float64Access && exact:
		return 2
	}
	return 1
}
