package bench_test

import (
	"fmt"
	"testing"

	"github.com/retick/retick/bench"
	"github.com/retick/retick/examples/coins/game"
)

func ExampleTick() {
	// In a game's own tests, this function is a BenchmarkTick, and go test -bench prints its metrics.
	result := testing.Benchmark(func(b *testing.B) {
		bench.Tick(b, bench.Config{Setup: game.Setup, Bot: game.Bot, Players: 100})
	})
	fmt.Printf("100 players take %.0f%% of the budget\n", result.Extra["%-of-budget"])
}
