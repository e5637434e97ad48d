package schema

import "slices"

// OutOfRange returns the first field whose words break its declared range or bound, or nil.
func (t *Type) OutOfRange(words []int32) *Field {
	for i := range t.Fields {
		f := &t.Fields[i]
		lo, hi := f.Bounds()
		checked := t.FieldWords(i, words)
		switch f.Kind {
		case String:
			lo, hi, checked = 0, int32(f.Max), checked[:1]
		case Quat:
			lo, hi = -quatReach, quatReach
		}
		if slices.ContainsFunc(checked, func(word int32) bool { return word < lo || word > hi }) {
			return f
		}
	}
	return nil
}
