package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
)

// briskPaddles has defaults of its own, and says with which terms each world is set up. It refuses the map "void".
func briskPaddles(say func(terms string)) App {
	app := paddlesWith(func(g *netsys.Game) {
		if g.Param("map") == "void" {
			g.Fail(fmt.Errorf("there is no map %q", g.Param("map")))
		}
		if terms := (*game.Game)(g).Terms(); !(*game.Game)(g).Config().Client {
			say(fmt.Sprintf("%d Hz, every %d, %d players, %v", terms.Rate.Hz, terms.Rate.Every, terms.MaxPlayers, terms.Params))
		}
	})
	app.TickRate, app.SnapshotEvery, app.MaxPlayers = 60, 3, 2
	return app
}

// invokeBrisk runs a command to its end. The terms go to its standard error, also from the server of bench load.
func invokeBrisk(t *testing.T, line string) (status int, stdout, stderr string) {
	t.Setenv(quirkVariable, "brisk")
	var said strings.Builder
	in := invoke(t, briskPaddles(func(terms string) { said.WriteString(terms + "\n") }), line)
	status = in.wait()
	return status, in.stdout.String(), said.String() + in.stderr.String()
}

var briefBenchmarks = []string{"bench tick --ticks 5 --budget 1h ", "bench net --duration 3s ", "bench load --duration 700ms "}

func TestHelpShowsTheGamesDefaults(t *testing.T) {
	for command, players := range map[string]string{"serve": "max-players", "bench tick": "players", "bench net": "players", "bench load": "players"} {
		_, help, _ := invokeBrisk(t, command+" --help")
		for _, flag := range []string{"tick-rate=60 ", "snapshot-every=3 ", players + "=2 "} {
			assert.Contains(t, help, "--"+flag, command)
		}
	}
}

func TestServeStartsFromTheGamesRates(t *testing.T) {
	for _, c := range []struct {
		flags, variable string
		hz, every       int
	}{
		{"", "", 60, 3},
		{"--snapshot-every 1", "", 60, 1},
		{"--tick-rate 120", "", 120, 3},
		{"--tick-rate 55", "", 55, 3},
		{"--tick-rate 40", "", 40, 2},
		{"--tick-rate 2", "", 2, 1},
		{writeConfig(t, "tick-rate = 20"), "", 20, 1},
		{"--tick-rate 20 --snapshot-every 3", "", 20, 3},
		{"--tick-rate 20", "3", 20, 3},
		{"--tick-rate 20" + writeConfig(t, "snapshot-every = 3"), "", 20, 3},
	} {
		t.Setenv("RETICK_SNAPSHOT_EVERY", c.variable)
		status, printed, stderr := invokeBrisk(t, "serve --check "+c.flags)
		require.Equal(t, exitOK, status, stderr)
		assert.Regexp(t, fmt.Sprintf(`tick-rate = %d .*\nsnapshot-every = %d `, c.hz, c.every), printed, c)
	}
}

func TestBenchmarksAndSchemaUseTheGamesDefaults(t *testing.T) {
	for _, line := range append([]string{"schema"}, briefBenchmarks...) {
		status, _, stderr := invokeBrisk(t, line)
		assert.Equal(t, exitOK, status, stderr)
		assert.Contains(t, stderr, "60 Hz, every 3, 2 players, map[]\n", line)
	}
}

func TestBenchmarksTakeRatesAndParameters(t *testing.T) {
	for flags, want := range map[string]string{
		"--tick-rate 40 --players 1":                         "40 Hz, every 2, 1 players, map[]\n",
		"--tick-rate 45 --snapshot-every 3":                  "45 Hz, every 3, 2 players, map[]\n",
		`--param map=docks --param motto=a\;b="c";rounds=-3`: `60 Hz, every 3, 2 players, map[map:docks motto:a;b="c" rounds:-3]`,
	} {
		for _, line := range briefBenchmarks {
			status, _, stderr := invokeBrisk(t, line+flags)
			assert.Equal(t, exitOK, status, stderr)
			assert.Contains(t, stderr, want, line+flags)
		}
	}
}

func TestBenchmarksRefuseWhatServeDoes(t *testing.T) {
	for flags, want := range map[string]string{
		"--tick-rate 0":                            "--tick-rate must be from 1 to 128, not 0",
		"--snapshot-every 0":                       "--snapshot-every must be from 1",
		"--tick-rate 2 --snapshot-every 3":         " 1 to ",
		"--param map":                              "<key>=<value>",
		"--param =docks":                           "needs a name",
		"--param map=" + strings.Repeat("a", 1000): "shorten them",
	} {
		for _, line := range append([]string{"serve --check "}, briefBenchmarks...) {
			status, stdout, stderr := invokeBrisk(t, line+flags)
			assert.Equal(t, exitUsage, status, line+flags)
			assert.Contains(t, stderr, want, line)
			assert.Equal(t, 1, strings.Count(stderr, "\n"), stderr)
			assert.Empty(t, stdout)
		}
	}
}

func TestAParameterThatSetupRefusesEndsABenchmarkCleanly(t *testing.T) {
	dir := t.TempDir()
	for _, line := range append([]string{"bench net --record " + dir}, briefBenchmarks...) {
		status, stdout, stderr := invokeBrisk(t, line+" --param map=void")
		assert.Equal(t, exitFailed, status, line)
		assert.Contains(t, stderr, `setting up the game: there is no map "void"`, line)
		assert.NotContains(t, stderr, "goroutine", line)
		assert.Empty(t, stdout, line)
	}
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestARecordingWithParametersAndRatesVerifies(t *testing.T) {
	app, dir := paddlesWith(func(g *netsys.Game) {
		view, wind := ecs.NewView[struct{ Body *components.Transform }](g.World()), float32(len(g.Param("wind")))
		g.AddSystem(netsys.Gameplay, "wind", func(t netsys.Tick) {
			for _, e := range view.All() {
				e.Body.Position.Z += wind * t.Dt
			}
		})
	}), t.TempDir()
	askJSON(t, app, "bench net --param wind=gale --tick-rate 30 --snapshot-every 2 --record "+dir+briefly, exitOK)
	info, _ := askJSON(t, app, "replay info "+onlyRecording(t, dir), exitOK)
	assert.Equal(t, map[string]any{"wind": "gale"}, info["params"])
	result, _ := askJSON(t, app, "replay verify "+onlyRecording(t, dir), exitOK)
	assert.Subset(t, result, map[string]any{"ticks": 91.0, "first_divergence": nil})
}

func TestBotsDrawAtLeastOnceInEachOfTheGamesTicks(t *testing.T) {
	for tickRate, fps := range map[int]int{0: 60, 30: 60, 100: 100} {
		app := paddles()
		app.TickRate = tickRate
		assert.InDelta(t, fps, 1/newSwarm(app, "", 1).frame.Seconds(), 0.01)
		help := invoke(t, app, "bench net --help")
		help.wait()
		assert.Contains(t, help.stdout.String(), fmt.Sprintf("--fps=%d ", fps))
	}
}

func TestABadDefaultNamesItsField(t *testing.T) {
	for advice, app := range map[string]App{
		"cli.App.TickRate must be from 1 to 128, not 129":                   {TickRate: 129},
		"cli.App.TickRate must be from 1 to 128, not -1":                    {TickRate: -1},
		"cli.App.SnapshotEvery must be from 1 to the tick rate, 20, not 21": {SnapshotEvery: 21},
		"cli.App.SnapshotEvery must be from 1 to the tick rate, 60, not -2": {TickRate: 60, SnapshotEvery: -2},
		"cli.App.MaxPlayers must be from 1 to 16384 players, not 16385":     {MaxPlayers: 16385},
	} {
		app.Setup = paddles().Setup
		for _, line := range []string{"serve --check", "schema", "bench tick"} {
			assertFails(t, app, line, advice)
		}
	}
}
