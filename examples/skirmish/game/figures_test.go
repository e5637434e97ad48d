package game

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// The benchmarks here measure in virtual time, at 100 ms and 5% loss. Each round has a seed of its own.

// inRounds reports the median and the worst of a time, and the share of the rounds in which it was over a second.
func inRounds(b *testing.B, units string, setup func(*netsys.Game), round func(*servertest.Server, *forgiving) time.Duration) {
	var times []time.Duration
	for b.Loop() {
		test := &forgiving{TB: b}
		s := servertest.New(test, servertest.Config{Setup: setup, Params: map[string]string{"units": units}, Seed: uint64(len(times) + 1)})
		s.Connect(servertest.ClientConfig{Bot: Bot, FPS: 20})
		s.Run(15 * time.Second)
		times = append(times, round(s, test))
	}
	slices.Sort(times)
	within, _ := slices.BinarySearch(times, time.Second)
	b.ReportMetric(times[len(times)/2].Seconds(), "median-s")
	b.ReportMetric(times[len(times)-1].Seconds(), "worst-s")
	b.ReportMetric(1-float64(within)/float64(len(times)), "over-1s")
}

// forgiving does not fail on a desync, and notes when the server has named one.
type forgiving struct {
	testing.TB
	named bool
}

func (*forgiving) Errorf(string, ...any) {}

func (f *forgiving) Logf(format string, args ...any) {
	f.named = f.named || strings.Contains(fmt.Sprintf(format, args...), "Army.Kills")
}

func BenchmarkJoin(b *testing.B) {
	for _, units := range []string{"2000", "10000"} {
		b.Run(units, func(b *testing.B) {
			inRounds(b, units, Setup, func(s *servertest.Server, _ *forgiving) time.Duration {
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
			plant := func(*netsys.Game) {}
			setup := func(g *netsys.Game) {
				Setup(g)
				g.AddSystem(netsys.Gameplay, "fault", func(netsys.Tick) { plant(g) })
			}
			inRounds(b, units, setup, func(s *servertest.Server, test *forgiving) time.Duration {
				var victim *netsys.Game
				var began time.Duration
				s.Join(servertest.ClientConfig{Link: roughLink, Setup: func(g *netsys.Game) { setup(g); victim = g }})
				s.Run(2 * time.Second)
				plant = func(g *netsys.Game) {
					if g == victim && began == 0 {
						began = s.Now()
						ecs.NewSingleton[Army](g.World()).Get().Kills++
					}
				}
				s.RunUntil(time.Minute, func() bool { return test.named })
				return s.Now() - began
			})
		})
	}
}

// BenchmarkScatteredOrders is the worst that a player's selections can do to the bytes: each order names units from all over
// its army.
func BenchmarkScatteredOrders(b *testing.B) {
	for _, units := range []int{2000, 10000} {
		b.Run(strconv.Itoa(units), func(b *testing.B) {
			for b.Loop() {
				s := servertest.New(b, servertest.Config{Setup: Setup, Params: map[string]string{"units": strconv.Itoa(units)}})
				var c *servertest.Client
				for range Armies {
					c = s.Connect(servertest.ClientConfig{Link: roughLink, FPS: 30, Bot: scatterer(units / Armies)})
				}
				s.Run(5 * time.Second)
				before := c.Stats()
				s.Run(10 * time.Second)
				b.ReportMetric(float64(bytesSince(c, before))/10, "down-B/s")
			}
		})
	}
}

func scatterer(army int) client.Bot {
	return func(c *client.Client, seed uint64) func() {
		random := geom.NewRand(seed)
		return func() {
			if random.IntN(15) == 0 {
				numbers := make([]uint16, MaxOrdered)
				for i := range numbers {
					numbers[i] = uint16(random.IntN(army))
				}
				_ = client.Send(c, NewOrder(numbers, geom.Vec2{X: random.Range(-50, 50), Y: random.Range(-50, 50)})) // the next will do
			}
		}
	}
}
