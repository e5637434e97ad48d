package schema

import (
	"hash/maphash"
	"math/bits"
)

// Fingerprint sums up the bulk of v, far faster than it could be coded, and is never zero. Game code changes the elements
// of a slice or a map in place, so only this can tell that it has. It means nothing to another Type.
func (t *Type) Fingerprint(v Value) uint64 { return t.hasher.fields(0, t.Bulk, v) | 1 }

// A hasher has random keys, so that no player can choose values whose change goes unnoticed.
type hasher struct {
	seed maphash.Seed
	keys [2]uint64
}

func newHasher() hasher {
	seed := maphash.MakeSeed()
	return hasher{seed, [2]uint64{maphash.Comparable(seed, 0), maphash.Comparable(seed, 1)}}
}

func (h *hasher) fields(sum uint64, fields []Field, v Value) uint64 {
	for i := range fields {
		var term uint64
		switch f := &fields[i]; {
		case f.access == stringAccess:
			term = maphash.String(h.seed, *at[string](v, f.offset))
		case f.access == quatAccess:
			term = maphash.Bytes(h.seed, at[[16]byte](v, f.offset)[:])
		case f.access != noAccess:
			for _, b := range memoryOf(ValueOf(at[byte](v, f.offset)), f.size) {
				term = term<<8 | uint64(b)
			}
		case f.Kind == Map:
			term = h.entries(f, v)
		default:
			term = h.elements(f, v)
		}
		high, low := bits.Mul64(sum^h.keys[0], term^h.keys[1])
		sum = high ^ low
	}
	return sum
}

// entries adds them up, so their order does not count.
func (h *hasher) entries(f *Field, v Value) (sum uint64) {
	room := f.memory.room
	if room.take(v, f.offset); room.whole.IsNil() {
		return 1
	}
	for key, item := range room.entries {
		sum += h.fields(h.fields(0, f.Keys, key), f.Items, item)
	}
	return sum
}

func (h *hasher) elements(f *Field, v Value) (sum uint64) {
	first, n := f.elements(v)
	if f.memory.plain {
		return maphash.Bytes(h.seed, memoryOf(first, uintptr(n)*f.size))
	}
	for i := range n {
		sum = h.fields(sum, f.Items, f.element(first, i))
	}
	return sum
}
