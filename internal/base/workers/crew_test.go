package workers

import (
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryItemIsDoneOnce(t *testing.T) {
	for _, cores := range []int{0, 1, 2, 7} {
		c := Crew{Cores: cores}
		for _, items := range []int{0, 1, 2*ShareSize - 1, 2 * ShareSize, 1001, 5} {
			times, byHand := make([]int, items), make([]int, max(min(cores, items/ShareSize), 1))
			c.Run(items, func(hand, from, to int) {
				byHand[hand]++ // the race detector sees a hand that runs twice at once
				for i := from; i < to; i++ {
					times[i]++
				}
			})
			require.Equal(t, slices.Repeat([]int{1}, items), times)
		}
	}
}

func TestAPanicInAnyHandReachesTheCaller(t *testing.T) {
	const hands = 3
	c := Crew{Cores: hands}
	for failing := range hands {
		var started sync.WaitGroup
		started.Add(hands)
		assert.Panics(t, func() {
			c.Run(hands*ShareSize, func(hand, _, _ int) {
				// Nobody ends its share until every hand has one.
				started.Done()
				started.Wait()
				if hand == failing {
					panic("broken")
				}
			})
		})
	}
	assert.NotPanics(t, func() { c.Run(1000, func(_, _, _ int) {}) })
}
