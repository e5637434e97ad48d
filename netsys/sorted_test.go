package netsys_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/netsys"
)

func TestSortedComparesKeysFieldByFieldAndSkipsWhatIsDeleted(t *testing.T) {
	type key struct {
		deep bool
		at   [2]int8
		name string
	}
	m := map[key]int{{true, [2]int8{-1, 0}, ""}: 4, {false, [2]int8{2, 0}, "b"}: 3, {false, [2]int8{2, 0}, "a"}: 2, {false, [2]int8{-9, 5}, "z"}: 1}
	var order []int
	for _, value := range netsys.Sorted(m) {
		order = append(order, value)
		delete(m, key{false, [2]int8{2, 0}, "b"})
	}
	assert.Equal(t, []int{1, 2, 4}, order)
}

func TestSortedRefusesKeysWithNoOrder(t *testing.T) {
	assert.Panics(t, func() { netsys.Sorted(map[*int]int{new(1): 1, new(2): 2})(func(*int, int) bool { return true }) })
}
