package bench

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/netsys"
)

const ticks = 30

// play runs a benchmark for a fixed number of ticks.
func play(t *testing.T, config Config) (result testing.BenchmarkResult, err error) {
	benchtime := flag.Lookup("test.benchtime").Value
	before := benchtime.String()
	require.NoError(t, benchtime.Set(fmt.Sprint(ticks, "x")))
	defer func() { require.NoError(t, benchtime.Set(before)) }()

	result = testing.Benchmark(func(b *testing.B) {
		if err = run(b, config); err != nil {
			b.FailNow()
		}
	})
	return result, err
}

// withSystem is a small game with one more system.
func withSystem(name string, system func(*netsys.Game)) Config {
	return Config{Players: 2, Bot: game.Bot, Setup: func(g *netsys.Game) {
		game.Setup(g)
		g.AddSystem(netsys.Gameplay, name, func(netsys.Tick) { system(g) })
	}}
}

func TestSystemsAddUpToTheTick(t *testing.T) {
	config := withSystem("my  system", func(*netsys.Game) {})
	config.Budget = time.Millisecond
	r, err := play(t, config)
	require.NoError(t, err)

	assert.Equal(t, ticks, r.N)
	assert.Subset(t, slices.Collect(maps.Keys(r.Extra)), []string{
		"ns/op", "p99-ns", "%-of-budget",
		"input-ns/op", "movement-ns/op", "my_system-ns/op", "relevance-ns/op", "history_record-ns/op", "delta_serialize-ns/op",
	})
	sum := 0.0
	for unit, value := range r.Extra {
		if strings.HasSuffix(unit, "-ns/op") {
			sum += value
		}
	}
	assert.InDelta(t, r.Extra["ns/op"], sum, 1)
	assert.InDelta(t, r.Extra["p99-ns"]/1e4, r.Extra["%-of-budget"], 1e-6)
}

var garbage []byte

// The timer counts allocations whenever it runs, so they show what is timed.
func TestOnlyTheServerIsMeasured(t *testing.T) {
	const mebibyte = 1 << 20
	config := withSystem("litter", func(*netsys.Game) { garbage = make([]byte, mebibyte) })
	config.Bot = func(*client.Client, uint64) func() {
		return func() { garbage = make([]byte, mebibyte) }
	}
	r, err := play(t, config)
	require.NoError(t, err)
	assert.InDelta(t, mebibyte, r.AllocedBytesPerOp(), mebibyte/10)
}

func TestOneIterationIsOneTickAfterTheWarmUp(t *testing.T) {
	played, mode := 0, ""
	config := withSystem("count", func(g *netsys.Game) { played, mode = played+1, g.Param("mode") })
	config.TickRate, config.SnapshotEvery, config.Params = 60, 3, map[string]string{"mode": "duel"}
	_, err := play(t, config)
	require.NoError(t, err)
	assert.Equal(t, 10*60+ticks, played)
	assert.Equal(t, "duel", mode)
}

func TestOnlySetupIsRequired(t *testing.T) {
	joined := 0
	_, err := play(t, Config{Setup: func(g *netsys.Game) {
		g.OnJoin(func(*netsys.Player) { joined++ })
	}})
	require.NoError(t, err)
	assert.Equal(t, 64, joined)
}

func TestAGameThatEndsWhileItIsTimedFails(t *testing.T) {
	played := 0
	_, err := play(t, withSystem("end", func(g *netsys.Game) {
		if played++; played == 10*20+ticks/2 {
			g.End(netsys.Result{})
		}
	}))
	assert.ErrorContains(t, err, "the game has ended")
}

func TestFailureNamesTheCause(t *testing.T) {
	kick := func(g *netsys.Game) {
		for p := range g.Players() {
			p.Kick("idle")
		}
	}
	for cause, config := range map[string]Config{
		"Setup is nil":                {},
		"players, not -1":             {Setup: game.Setup, Players: -1},
		"players, not 1000000":        {Setup: game.Setup, Players: 1e6},
		"the budget cannot be -1s":    {Setup: game.Setup, Budget: -time.Second},
		"from 1 to 128, not 129":      {Setup: game.Setup, TickRate: 129},
		"every 21 ticks":              {Setup: game.Setup, SnapshotEvery: 21},
		"setting up the game: no map": {Setup: func(g *netsys.Game) { g.Fail(errors.New("no map")) }},
		"the game has ended":          withSystem("end", func(g *netsys.Game) { g.End(netsys.Result{}) }),
		"idle":                        withSystem("kick", kick),
	} {
		_, err := play(t, config)
		assert.ErrorContains(t, err, cause)
	}
}
