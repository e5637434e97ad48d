package prefetch

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAheadPassesEachItemThroughEveryStageBeforeItsTurn(t *testing.T) {
	for size := range 30 {
		items := make([]*[]string, size)
		for i := range items {
			if i%7 != 3 {
				items[i] = new([]string)
			}
		}
		stage := func(name string) func(*[]string) {
			return func(item *[]string) { *item = append(*item, name) }
		}
		var yielded []*[]string
		for i, item := range Ahead(items, stage("first"), stage("second")) {
			assert.Len(t, yielded, i)
			if yielded = append(yielded, item); item != nil {
				assert.Equal(t, []string{"first", "second"}, *item)
			}
		}
		assert.True(t, slices.Equal(items, yielded))
	}
}

func TestNothingIsHarmless(t *testing.T) {
	assert.NotPanics(t, func() {
		Of[int](nil)
		Slice[int](nil)
		Tail[int](nil, 10)
	})
}
