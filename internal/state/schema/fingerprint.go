package schema

import "hash/maphash"

// Fingerprint sums up the bulk of v, far faster than it could be coded, and is never zero. Game code changes the elements
// of a slice or a map in place, so only this can tell that it has. It means nothing to another Type.
func (t *Type) Fingerprint(v Value) uint64 { return fingerprintOf(t.seed, 0, t.Bulk, v) | 1 }

func fingerprintOf(seed maphash.Seed, sum uint64, fields []Field, v Value) uint64 {
	for i := range fields {
		var term uint64
		switch f := &fields[i]; {
		case f.access == stringAccess:
			term = maphash.String(seed, *at[string](v, f.offset))
		case f.access != noAccess:
			term = maphash.Bytes(seed, memoryOf(ValueOf(at[byte](v, f.offset)), f.size))
		case f.Kind == Map:
			// A sum does not depend on the order of the entries.
			for key, item := range f.memory.entries(f.reflected(v)) {
				term += fingerprintOf(seed, fingerprintOf(seed, 0, f.Keys, key), f.Items, item)
			}
			if f.reflected(v).IsNil() {
				term++
			}
		case f.memory.plain:
			first, n := f.elements(v)
			term = maphash.Bytes(seed, memoryOf(first, uintptr(n)*f.size))
		default:
			first, n := f.elements(v)
			for k := range n {
				term = fingerprintOf(seed, term, f.Items, f.element(first, k))
			}
		}
		sum = maphash.Comparable(seed, [2]uint64{sum, term})
	}
	return sum
}
