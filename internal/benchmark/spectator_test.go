package benchmark_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/session"
)

// BenchmarkSpectator reports what one more player, and one more spectator, adds to the median tick of a
// match of 16, when 100 of either come.
func BenchmarkSpectator(b *testing.B) {
	const base, more, ticks = 16, 100, 400
	tick := func(players, spectators int) float64 {
		r, err := benchmark.Tick(b.Context(), benchmark.Workload{Setup: arena.Setup, Bot: arena.Bot, Players: players, Spectators: spectators, Seed: 1}, session.Config{}, ticks)
		require.NoError(b, err)
		return r.TickMS.P50 * 1000
	}
	var player, spectator float64
	for b.Loop() {
		alone := tick(base, 0)
		player, spectator = player+tick(base+more, 0)-alone, spectator+tick(base, more)-alone
	}
	b.ReportMetric(player/more/float64(b.N), "µs/player")
	b.ReportMetric(spectator/more/float64(b.N), "µs/spectator")
}
