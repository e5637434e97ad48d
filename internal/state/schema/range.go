package schema

import "slices"

// outOfRange returns the first field whose words break its declared range or bound, or nil.
func (t *Type) outOfRange(words []int32) *Field {
	for i := range t.Fields {
		if f := &t.Fields[i]; !f.inRange(t.FieldWords(i, words)) {
			return f
		}
	}
	return nil
}

func (f *Field) inRange(words []int32) bool {
	lo, hi := f.Bounds()
	switch f.Kind {
	case String:
		lo, hi, words = 0, int32(f.Max), words[:1]
	case Quat:
		lo, hi = -quatReach, quatReach
	}
	return !slices.ContainsFunc(words, func(word int32) bool { return word < lo || word > hi })
}
