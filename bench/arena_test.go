package bench_test

import (
	"fmt"
	"testing"

	"github.com/retick/retick/bench"
	"github.com/retick/retick/examples/arena"
)

func BenchmarkArena(b *testing.B) {
	for _, players := range []int{64, 256} {
		b.Run(fmt.Sprint("players=", players), func(b *testing.B) {
			bench.Tick(b, bench.Config{Setup: arena.Setup, Bot: arena.Bot, Players: players})
		})
	}
}
