package relay

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
)

// BenchmarkOutlet relays an arena of 64 bots. Its own time is mostly theirs, so it reports the outlet's apart.
func BenchmarkOutlet(b *testing.B) {
	s, err := sim.New(sim.Config{Seed: 1, Session: session.Config{Setup: func(g *game.Game) { arena.Setup((*netsys.Game)(g)) }}})
	require.NoError(b, err)
	for range 64 {
		_, err := s.Join(sim.ClientConfig{FPS: 20, Bot: func(c *driver.Client, seed uint64) func() { return arena.Bot((*client.Client)(c), seed) }})
		require.NoError(b, err)
	}
	sizes := make(chan int)
	outlet := NewOutlet(s.Session, func(_ string, message []byte) { sizes <- len(message) })
	var onTick, offTick measure.Series
	var bytes int
	step := func(filled bool) {
		outlet.Ask()
		s.RunTicks(1)
		began := time.Now()
		outlet.AfterTick()
		handed := time.Now()
		if onTick.Add(float64(handed.Sub(began))); filled {
			bytes += <-sizes
			offTick.Add(float64(time.Since(handed)))
		}
	}
	for i := range 3 * outlet.delay {
		step(i >= outlet.delay)
	}
	onTick, offTick, bytes = measure.Series{}, measure.Series{}, 0
	for b.Loop() {
		step(true)
	}
	close(outlet.line.full)
	b.ReportMetric(onTick.Summary().P50, "p50-hand-off-ns")
	b.ReportMetric(offTick.Summary().P50, "p50-coding-ns")
	b.ReportMetric(float64(bytes)/float64(b.N)*session.DefaultHz, "stream-B/s")
}
