package schema

// This file goes through a bulk's bytes by their description alone, as a recording has no Go types.

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
)

// check reads fields without allocating, and returns the first that is malformed or out of its range, or nil.
func (r *bulkReader) check(fields []Field) *Field {
	var room [4]int32
	for i := range fields {
		switch f := &fields[i]; {
		case f.Kind == String:
			r.take(r.length(f))
		case f.collects():
			for range r.length(f) {
				if r.check(f.Keys) != nil || r.check(f.Items) != nil {
					return f
				}
			}
		case !f.inRange(r.words(f, &room)):
			return f
		}
		if r.failed {
			return &fields[i]
		}
	}
	return nil
}

// Leaves spells out a bulk for people: the path and the value of each leaf, and the length of each list and map.
func (t *Type) Leaves(bytes []byte) iter.Seq2[string, string] {
	return func(yield func(path, value string) bool) {
		r := bulkReader{bytes: bytes, exact: t.Predicted}
		r.spell(t.Bulk, "", yield)
	}
}

func (r *bulkReader) spell(fields []Field, outer string, yield func(path, value string) bool) bool {
	for i := range fields {
		f := &fields[i]
		path := strings.Trim(outer+"."+f.Name, ".")
		if f.collects() && !r.spellCollection(f, path, yield) || !f.collects() && !yield(path, r.spellLeaf(f)) || r.failed {
			return false
		}
	}
	return true
}

func (r *bulkReader) spellCollection(f *Field, path string, yield func(path, value string) bool) bool {
	n := r.length(f)
	if f.Kind != Array && !yield("len("+path+")", strconv.Itoa(n)) {
		return false
	}
	for i := range n {
		var key []string
		r.spell(f.Keys, "", func(_, value string) bool {
			key = append(key, value)
			return true
		})
		if f.Kind != Map {
			key = append(key, strconv.Itoa(i))
		}
		element := fmt.Sprintf("%s[%s]", path, strings.Join(key, ", "))
		if len(f.Items) == 0 && !yield(element, "{}") || !r.spell(f.Items, element, yield) || r.failed {
			return false
		}
	}
	return true
}

func (r *bulkReader) spellLeaf(f *Field) string {
	if f.Kind == String {
		return strconv.Quote(string(r.take(r.length(f))))
	}
	var room [4]int32
	switch words := r.words(f, &room); {
	case r.exact && f.access == float32Access:
		return fmt.Sprint(floatOf(words[0]))
	case r.exact && f.access == float64Access:
		return fmt.Sprint(math.Float64frombits(join(words)))
	case r.exact && f.access == quatAccess:
		return fmt.Sprintf("%.5f", quatOf(words))
	default:
		return f.Format(words)
	}
}
