package bench

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/benchmark"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/netsys"
)

// Config describes the match to time. Only Setup is required.
type Config struct {
	// Setup runs first for the server, and then for each bot.
	Setup func(*netsys.Game)
	// Bot plays each player. Without one the players stand idle, which costs less than real play.
	Bot client.Bot
	// Players is the number of bots, and the session's MaxPlayers. Zero means 64.
	Players int
	// Budget is the time that a tick may take. Zero means 8 ms.
	Budget time.Duration

	// Params, TickRate and SnapshotEvery are as in server.Config.
	Params        map[string]string
	TickRate      int
	SnapshotEvery int
}

const defaultBudget = 8 * time.Millisecond

// Tick is the whole body of a benchmark. It plays 10 s of the game to warm up, and then one tick for each
// iteration, on one core. It reports:
//
//   - ns/op: the server's mean tick, from opening the first input packet to sealing the last update.
//   - p99-ns: the 99th percentile of a tick.
//   - %-of-budget: that percentile as a share of the budget. A share over 100 does not fail the benchmark.
//   - NAME-ns/op: the mean of each system, the engine's and the game's, with "_" for a space in its name.
//     These add up to ns/op.
//   - B/op and allocs/op: what the server allocates in a tick.
//
// The bots run between the ticks, with the timer stopped, so they count in no metric, and a run takes several
// times its -benchtime. For a percentile that means something, ask for enough ticks, as in -benchtime 1200x.
//
// The benchmark fails if the config is not valid, if the game cannot be set up, if a bot is disconnected, or if
// the game ends.
func Tick(b *testing.B, config Config) {
	b.Helper()
	if err := run(b, config); err != nil {
		b.Fatalf("bench: %v", err)
	}
}

func run(b *testing.B, config Config) error {
	meter, err := start(b, config)
	if err != nil {
		return err
	}
	checkRunning := func() error {
		if meter.Ended() {
			return errors.New("the game has ended, which stops its systems; make it outlast the 10 s of warm-up and the timed ticks, which -benchtime 200x limits to 200")
		}
		return nil
	}
	if err := meter.WarmUp(checkRunning); err != nil {
		return err
	}
	for b.Loop() {
		// The meter runs the timer for the server's tick alone, but Loop needs to find it running.
		b.StopTimer()
		err := meter.Play()
		b.StartTimer()
		if err := cmp.Or(err, checkRunning()); err != nil {
			return err
		}
	}
	report, err := meter.Report()
	if err != nil {
		return err
	}
	b.ReportAllocs()
	for unit, value := range metrics(report, cmp.Or(config.Budget, defaultBudget)) {
		b.ReportMetric(value, unit)
	}
	return nil
}

func start(b *testing.B, config Config) (*benchmark.TickMeter, error) {
	switch {
	case config.Setup == nil:
		return nil, errors.New("the config's Setup is nil; set it to the function that declares the game")
	case config.Budget < 0:
		return nil, fmt.Errorf("the budget cannot be %v; leave it zero for %v", config.Budget, defaultBudget)
	}
	var settings session.Config
	settings.Rate, settings.Params = history.Rate{Hz: config.TickRate, Every: config.SnapshotEvery}, config.Params
	workload := benchmark.Workload{Setup: config.Setup, Bot: config.Bot, Players: cmp.Or(config.Players, session.DefaultMaxPlayers), Seed: 1}
	return benchmark.NewTickMeter(workload, settings, b)
}

func metrics(r *benchmark.TickReport, budget time.Duration) map[string]float64 {
	const nsPerMS = float64(time.Millisecond)
	p99 := r.TickMS.P99 * nsPerMS
	byUnit := map[string]float64{"ns/op": r.TickMS.Mean * nsPerMS, "p99-ns": p99, "%-of-budget": 100 * p99 / float64(budget)}
	for _, system := range r.Systems {
		// A unit cannot hold white space. Two names that differ only in that share one metric.
		byUnit[strings.Join(strings.Fields(system.Name), "_")+"-ns/op"] += system.MeanMS * nsPerMS
	}
	return byUnit
}
