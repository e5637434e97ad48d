package netsys

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/retick/retick/internal/game"
)

// Sorted yields a map's entries in the order of their keys. Go's own order is random, so a game that let it decide anything
// would not replay. A key that is a struct or an array is compared field by field. The loop may add and delete entries:
// it visits those that were there at its start and still are.
func Sorted[K comparable, V any](m map[K]V) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		keys := slices.AppendSeq(make([]K, 0, len(m)), maps.Keys(m))
		var pair [2]K
		first, second := reflect.ValueOf(&pair[0]).Elem(), reflect.ValueOf(&pair[1]).Elem()
		slices.SortFunc(keys, func(a, b K) int {
			pair = [2]K{a, b}
			return compareKeys(first, second)
		})
		for _, key := range keys {
			if value, ok := m[key]; ok && !yield(key, value) {
				return
			}
		}
	}
}

func compareKeys(a, b reflect.Value) (order int) {
	switch kind := a.Kind(); {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case kind == reflect.Bool:
		return compareBools(a.Bool(), b.Bool())
	case kind == reflect.Struct:
		for i := 0; i < a.NumField() && order == 0; i++ {
			order = compareKeys(a.Field(i), b.Field(i))
		}
	case kind == reflect.Array:
		for i := 0; i < a.Len() && order == 0; i++ {
			order = compareKeys(a.Index(i), b.Index(i))
		}
	default:
		game.Fail("Sorted: a %v has no order that is the same in every run; use a number, a string or an entity as the key", a.Type())
	}
	return order
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
