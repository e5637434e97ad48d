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
		p := Pool{Cores: cores}
		for _, items := range []int{0, 1, 2*BatchSize - 1, 2 * BatchSize, 1001, 5} {
			times, byWorker := make([]int, items), make([]int, max(min(cores, items/BatchSize), 1))
			p.Run(items, func(number, from, to int) {
				byWorker[number]++ // the race detector sees a hand that runs twice at once
				for i := from; i < to; i++ {
					times[i]++
				}
			})
			require.Equal(t, slices.Repeat([]int{1}, items), times)
		}
	}
}

func TestAPanicInAnyWorkerReachesTheCaller(t *testing.T) {
	const workers = 3
	p := Pool{Cores: workers}
	for failing := range workers {
		var started sync.WaitGroup
		started.Add(workers)
		assert.Panics(t, func() {
			p.Run(workers*BatchSize, func(number, _, _ int) {
				// Nobody ends its share until every worker has one.
				started.Done()
				started.Wait()
				if number == failing {
					panic("broken")
				}
			})
		})
	}
	assert.NotPanics(t, func() { p.Run(1000, func(_, _, _ int) {}) })
}
