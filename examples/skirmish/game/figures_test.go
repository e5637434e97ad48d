package game

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// The benchmarks here measure in virtual time, at 100 ms and 5% loss. Each round has a seed of its own.

// inRounds reports the median and the worst of a time.
func inRounds(b *testing.B, units string, setup func(*netsys.Game), round func(*servertest.Server) time.Duration) {
	var times []time.Duration
	for b.Loop() {
		s := servertest.New(forgiving{b}, servertest.Config{Setup: setup, Params: map[string]string{"units": units}, Seed: uint64(len(times) + 1)})
		s.Connect(servertest.ClientConfig{Bot: Bot, FPS: 20})
		s.Run(15 * time.Second)
		times = append(times, round(s))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds(), "median-s")
	b.ReportMetric(times[len(times)-1].Seconds(), "worst-s")
}

// forgiving does not fail on a desync, and notes when one is named.
type forgiving struct{ testing.TB }

var named atomic.Bool

func (forgiving) Errorf(string, ...any) {}

func (forgiving) Logf(format string, args ...any) {
	if strings.Contains(fmt.Sprintf(format, args...), "Army.Kills") {
		named.Store(true)
	}
}

func BenchmarkJoin(b *testing.B) {
	for _, units := range []string{"2000", "10000"} {
		b.Run(units, func(b *testing.B) {
			inRounds(b, units, Setup, func(s *servertest.Server) time.Duration {
				began := s.Now()
				s.Join(servertest.ClientConfig{Link: roughLink})
				return s.Now() - began
			})
		})
	}
}

// BenchmarkDesync times from the tick that a client gets wrong to the server's naming of the field.
func BenchmarkDesync(b *testing.B) {
	for _, units := range []string{"80", "2000", "10000"} {
		b.Run(units, func(b *testing.B) {
			var plant func(*netsys.Game)
			setup := func(g *netsys.Game) {
				Setup(g)
				g.AddSystem(netsys.Gameplay, "fault", func(netsys.Tick) { plant(g) })
			}
			plant = func(*netsys.Game) {}
			inRounds(b, units, setup, func(s *servertest.Server) time.Duration {
				var victim *netsys.Game
				var began time.Duration
				s.Join(servertest.ClientConfig{Link: roughLink, Setup: func(g *netsys.Game) { setup(g); victim = g }})
				s.Run(2 * time.Second)
				named.Store(false)
				plant = func(g *netsys.Game) {
					if g == victim && began == 0 {
						began = s.Now()
						ecs.NewSingleton[Army](g.World()).Get().Kills++
					}
				}
				s.RunUntil(time.Minute, named.Load)
				return s.Now() - began
			})
		})
	}
}
