package benchmark

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	coins "github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// BenchmarkModes plays one game in every mode, in a small world and in a large one.
func BenchmarkModes(b *testing.B) {
	for _, props := range []int{0, 2000} {
		for mode, name := range []string{"Interpolation", "SharedPrediction", "Rollback", "Lockstep"} {
			workload := Workload{Bot: coins.Bot, Players: 8, Props: props, Seed: 1, Setup: func(g *netsys.Game) {
				coins.Setup(g)
				g.SetRelevance(netsys.Relevance{Radius: 1e6})
				if g.SetSync(netsys.Sync{Mode: netsys.SyncMode(mode)}); netsys.SyncMode(mode) == netsys.SharedPrediction {
					netsys.PredictAll[coins.Score](g)
				}
			}}
			b.Run(fmt.Sprint(name, "/props=", props), func(b *testing.B) {
				for b.Loop() {
					measureMode(b, workload)
				}
			})
		}
	}
}

func measureMode(b *testing.B, workload Workload) {
	link := netsim.Config{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}
	net, err := Net(b.Context(), NetConfig{Workload: workload, Link: link, Duration: 30 * time.Second, FPS: 60})
	require.NoError(b, err)
	tick, err := Tick(b.Context(), workload, session.Config{}, 600)
	require.NoError(b, err)
	for unit, value := range map[string]float64{
		"input-delay-ms": net.InputDelayMS.Mean, "view-delay-ms": net.ViewDelayMS.Mean, "down-B/s": net.DownBytesPerS, "up-B/s": net.UpBytesPerS,
		"correction-p99-m": net.Correction.P99, "stalled-%": 100 * net.StalledShare, "frame-ms": net.ClientFrameMS.Mean, "tick-ms": tick.TickMS.Mean,
	} {
		b.ReportMetric(value, unit)
	}
}
