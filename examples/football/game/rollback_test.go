package game_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// BenchmarkRollback plays a match of six bots, one of them on a slow link. It times that one's frames which replay 12 ticks and
// then predict a new one, from the first step until the picture is ready. An op is one such frame.
func BenchmarkRollback(b *testing.B) {
	const replayed = 12
	var (
		timed *netsys.Game
		began time.Time
		ticks int
		times []time.Duration
	)
	config := session()
	config.Setup = func(g *netsys.Game) {
		timed = g // the last to join
		netsys.Predict(g, func(netsys.Step, game.Input, struct{ Car *game.Car }) {
			if g == timed && began.IsZero() {
				began = time.Now()
			}
		})
		game.Setup(g)
		g.AddPredictedSystem(netsys.Gameplay, "count", func(netsys.Tick) { ticks += count(g == timed) })
	}
	s := servertest.New(b, config)
	for range game.Players - 1 {
		s.Join(servertest.ClientConfig{Bot: game.Bot})
	}
	c := s.Join(servertest.ClientConfig{Bot: game.Bot, Link: servertest.Link{RTT: 220 * time.Millisecond, Jitter: 10 * time.Millisecond}})
	s.Run(5 * time.Second)
	require.Equal(b, 7, c.Stats().PredictedEntities)
	c.OnFrame(func() {
		if ticks == replayed+1 {
			times = append(times, time.Since(began))
		}
		began, ticks = time.Time{}, 0
	})
	for b.Loop() {
		before := len(times)
		s.RunUntil(time.Minute, func() bool { return len(times) > before })
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op") // that would be the whole session's
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(times[len(times)*99/100].Seconds()*1000, "p99-ms")
}
