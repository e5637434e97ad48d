package cli

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/benchmark/cartest"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/netsys"
)

// requireBenchKeys runs a command, and checks that it prints one JSON object with the keys. A key that
// ends in {} is a summary.
func requireBenchKeys(t *testing.T, line, keys string) map[string]any {
	t.Helper()
	in := invoke(t, paddles(), line+" --json")
	require.Equal(t, exitOK, in.wait(), in.stderr.String())
	var report map[string]any
	require.NoError(t, json.Unmarshal([]byte(in.stdout.String()), &report))
	for key := range strings.FieldsSeq(keys) {
		name, summary := strings.CutSuffix(key, "{}")
		require.Contains(t, report, name)
		if object, _ := report[name].(map[string]any); summary {
			assert.Equal(t, []string{"max", "mean", "p50", "p99"}, slices.Sorted(maps.Keys(object)), name)
		}
	}
	return report
}

func writeTrace(t *testing.T, rows string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "trace.csv")
	require.NoError(t, os.WriteFile(path, []byte("tick,entity,x,y,z,vx,vy,vz,yaw,pitch,health,flags\n"+rows), 0o600))
	return path
}

func TestBenchTickReportsEachSystem(t *testing.T) {
	report := requireBenchKeys(t, "bench tick --players 3 --props 20 --ticks 20 --budget 1h --seed 2",
		"players entities relevant_per_client tick_ms{} systems allocs_per_tick datagram_bytes{} deferred_share")
	assert.EqualValues(t, 23, report["entities"])
	require.NotEmpty(t, report["systems"])
	first, _ := report["systems"].([]any)[0].(map[string]any)
	assert.Equal(t, []string{"mean_ms", "name", "p99_ms"}, slices.Sorted(maps.Keys(first)))
	assert.Equal(t, "input", first["name"])
}

func TestBenchTickOverItsBudgetReportsAndFails(t *testing.T) {
	app := paddles()
	setup := app.Setup
	app.Setup = func(g *netsys.Game) {
		setup(g)
		// A coarse clock might otherwise see a tick take no time at all.
		g.AddSystem(netsys.Gameplay, "slow", func(netsys.Tick) {
			for start := time.Now(); time.Since(start) < time.Microsecond; {
				runtime.Gosched()
			}
		})
	}
	in := invoke(t, app, "bench tick --players 1 --ticks 5 --budget 1ns")
	assert.Equal(t, exitFailed, in.wait())
	assert.Contains(t, in.stdout.String(), "delta serialize")
	assert.Contains(t, in.stderr.String(), "over the budget of 1ns")
}

func TestBenchNetReportsEveryFigure(t *testing.T) {
	report := requireBenchKeys(t, "bench net --players 2 --duration 6s --fps 30 --tick-rate 60 --snapshot-every 3 --rewind-strict "+
		"--rtt 100ms --jitter 10ms --loss 5% --duplicate 0.01 --reorder 1% --burst 3 --up-share 30% --outage 3s+1s --seed 4", `
		down_bytes_per_s up_bytes_per_s datagram_bytes{} deferred_share relevant_per_client mean_speed_mps
		inputs_sent inputs_lost inputs_applied_twice held_share input_queue_ms{} view_delay_ms{}
		corrections corrections_unexplained remote_error_m{} artifact_share uneven_step_share extrapolated_share missing_share
		predicted_per_client mispredicted_share correction_m{} drawn_jump_m{} predicted_error_m{}
		rollback_ticks{} client_frame_ms{} input_delay_ms{}
		events_sent events_lost events_duplicated events_out_of_order checksum_mismatches full_snapshots connected_at_end
		shots_fired shots_scored shots_unscored shots shots_clamped hit_agreement hits_confirmed hits_confirmed_without_rewind hits_applied
		link_queue_ms{} link_dropped_share`)
	assert.EqualValues(t, 2, report["connected_at_end"])
	assert.Greater(t, report["held_share"], 0.2, "a quarter of the measured time is the outage")
}

func cars() App {
	return App{Name: "cars", Setup: cartest.Setup, Bot: cartest.Bot, MaxPlayers: 3, TickRate: 60, SnapshotEvery: 2}
}

func TestBenchNetCallsNoCorrectionExplainedWithSharedPrediction(t *testing.T) {
	const line = "bench net --duration 4s --rtt 100ms"
	report, _ := askJSON(t, cars(), line, exitOK)
	assert.Subset(t, report, map[string]any{"predicted_per_client": 4.0, "corrections_unexplained": nil})
	assert.Positive(t, report["corrections"])

	shared, own := invoke(t, cars(), line), invoke(t, paddles(), line+" --players 2")
	require.Equal(t, exitOK, shared.wait()+own.wait())
	assert.NotContains(t, shared.stdout.String(), "unexplained")
	assert.Regexp(t, `predicted entities +4.0 a client\n(.*\n)+predicted error, m +mean 0.0`, shared.stdout.String())
	assert.Regexp(t, `of which 0 unexplained\n(.*\n)+predicted error, m +measured only with shared`, own.stdout.String())
}

func TestBenchNetPrintsWhatBecameOfShotsThatAreAllLost(t *testing.T) {
	in := invoke(t, cars(), "bench net --duration 3s --outage 1900ms+1200ms")
	require.Equal(t, exitOK, in.wait(), in.stderr.String())
	assert.Regexp(t, `missing +0.*\n(.*\n)+shots +[1-9] fired, 0 scored.*\nshots not scored +[1-9] lost, (.*\n)+hits applied +0`, in.stdout.String())
}

func TestBenchNetFailsIfPlayersAreLost(t *testing.T) {
	for _, link := range []string{"--outage 3s+30s", "--loss 100%"} {
		in := invoke(t, paddles(), "bench net --players 2 --duration 20s --json "+link)
		assert.Equal(t, exitFailed, in.wait(), link)
		assert.Contains(t, in.stderr.String(), "only 0 of 2 players", link)
		assert.True(t, json.Valid([]byte(in.stdout.String())), link)
	}
}

func TestBenchNetReportsAndFailsOnAChecksumMismatch(t *testing.T) {
	app := paddles()
	app.Bot = func(c *client.Client, seed uint64) func() {
		think, frames := paddles().Bot(c, seed), 0
		return func() {
			think()
			if frames++; frames == 30 { // this spoils the baseline of the next delta
				(*driver.Client)(c).Core().Newest(c.Controlled()).Words()[schema.EngineWords] += 500
			}
		}
	}
	report, stderr := askJSON(t, app, "bench net"+briefly, exitFailed)
	assert.Positive(t, report["checksum_mismatches"])
	assert.EqualValues(t, 2, report["connected_at_end"])
	assert.Contains(t, stderr, "checksum")
}

func TestBenchTraceReportsOnAFile(t *testing.T) {
	path := writeTrace(t, "0,7,1.004,0,0,0,0,0,0,0,100,1\n1,7,1.3,0,0,6,0,0,0,0,100,1\n")
	report := requireBenchKeys(t, "bench trace "+path+" --age 1 --clients 2",
		"ticks entities payload_bytes{} encode_ms{} max_position_error_m deferred_share")
	assert.EqualValues(t, 2, report["ticks"])
	assert.InDelta(t, 0.004, report["max_position_error_m"], 1e-6)
}

func TestBenchTracePlaysOverALinkGivenAnyLinkFlag(t *testing.T) {
	path := writeTrace(t, "0,7,1,0,0,0,0,0,0,0,100,1\n1,7,1.3,0,0,6,0,0,0,0,100,1\n")
	for _, flag := range []string{"--rtt 0s", "--seed 2"} {
		report := requireBenchKeys(t, "bench trace "+path+" --clients 1 "+flag, "ticks entities payload_bytes{} encode_ms{} "+
			"max_position_error_m deferred_share artifact_share uneven_step_share view_delay_ms{} down_bytes_per_s")
		assert.Positive(t, report["down_bytes_per_s"])
	}
}

func TestBadBenchUsageNamesTheCause(t *testing.T) {
	bad := writeTrace(t, "0,0,0,0,0,0,0,0,0,0,100,1\n1,0,east,0,0,0,0,0,0,0,100,1\n")
	for args, want := range map[string]string{
		"":                              "tick",
		"tick --players 0":              "--players",
		"tick --props -1":               "--props",
		"tick --ticks 0":                "--ticks",
		"tick --budget 8":               "--budget",
		"net --duration 2s":             "warm-up",
		"net --fps 0":                   "--fps",
		"net --tick-rate 129":           "from 1 to 128",
		"net --snapshot-every 21":       "--snapshot-every",
		"net --loss 5":                  "5% or 0.05",
		"trace":                         "file",
		"trace " + bad + " --age 33":    "--age",
		"trace " + bad + " --clients 0": "--clients",
		"trace " + bad + " --rtt=-1s":   "rtt is -1s",
		"trace " + bad:                  "line 3",
		"trace " + bad + ".missing":     "trace.csv.missing",
		"trace " + filepath.Dir(bad):    filepath.Dir(bad),
	} {
		in := invoke(t, paddles(), "bench "+args)
		assert.Equal(t, exitUsage, in.wait(), args)
		assert.Contains(t, in.stderr.String(), want, args)
		assert.Equal(t, 1, strings.Count(in.stderr.String(), "\n"), args)
		assert.Empty(t, in.stdout.String(), args)
	}
}
