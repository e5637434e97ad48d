package cli

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/netsys"
)

// quirkVariable names what the game does in a process that a test has started.
const quirkVariable = "PADDLES_QUIRK"

// TestMain lets the test binary stand in for a game's, which bench load starts again as its server.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "bench" {
		Main(quirkyPaddles(os.Getenv(quirkVariable)))
	}
	os.Exit(m.Run())
}

func quirkyPaddles(quirk string) App {
	if quirk == "brisk" {
		return briskPaddles(func(terms string) { fmt.Println(terms) })
	}
	app := paddles()
	setup := app.Setup
	app.Setup = func(g *netsys.Game) {
		setup(g)
		switch quirk {
		case "cannot start":
			panic("no level file")
		case "exits":
			g.OnJoin(func(*netsys.Player) { os.Exit(7) })
		case "holds a port":
			g.OnJoin(func(*netsys.Player) { holdPort() })
		default:
			g.OnJoin(func(*netsys.Player) { fmt.Print("the game prints, ") })
		}
	}
	return app
}

// holdPort gives a test a way to see whether this process lives.
func holdPort() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	fmt.Printf("holding %s\n", listener.Addr())
	go func() { _, _ = listener.Accept() }()
}

func awaitHeldPort(t *testing.T, log *logtest.Buffer) (isFree func() bool) {
	t.Helper()
	awaitText(t, log.String, "holding")
	addr := regexp.MustCompile(`holding (\S+)`).FindStringSubmatch(log.String())[1]
	isFree = func() bool {
		listener, err := net.Listen("tcp", addr)
		return err == nil && listener.Close() == nil
	}
	require.False(t, isFree())
	return isFree
}

func TestBenchLoadMeasuresAServerProcess(t *testing.T) {
	report := requireBenchKeys(t, "bench load --sessions 2 --players 3 --duration 700ms",
		"connected_at_end tick_ms{} missed_tick_share server_cpu_share server_rss_bytes cost_over_floor")
	assert.EqualValues(t, 6, report["connected_at_end"])
	assert.Greater(t, report["server_rss_bytes"], 1e6)
	for key := range strings.FieldsSeq("ticks tick_cpu_ms floor_cpu_ms cost_over_floor down_bytes_per_s up_packets_per_s updates_per_s") {
		assert.Positive(t, report[key], key)
	}
}

func TestBotsKeepUpWithTheTickRateInForce(t *testing.T) {
	keptUp := func(tickRate int, packetsPerS float64) bool {
		r := loadReport{UpPacketsPerS: packetsPerS}
		r.Seconds = 10
		return r.keptUp(tickRate)
	}
	assert.True(t, keptUp(20, 18))
	assert.False(t, keptUp(20, 17.5))
	assert.False(t, keptUp(60, 22))
	assert.True(t, keptUp(1, 0.89), "the last packet may fall just outside the measured time")
}

func TestBenchLoadRefusesBadSizes(t *testing.T) {
	for flags, want := range map[string]string{
		"--sessions 0":                  "--sessions must be above zero",
		"--players -1":                  "--players must be above zero",
		"--duration 1ms":                "--duration must be at least",
		"--tick-rate 2 --duration 1s":   "--duration must be at least 5s",
		"--sessions 5000 --players 1":   "--sessions must be at most",
		"--sessions 100 --players 1000": "--sessions times --players must be at most",
	} {
		in := invoke(t, paddles(), "bench load "+flags)
		assert.Equal(t, exitUsage, in.wait(), flags)
		assert.Contains(t, in.stderr.String(), want)
	}
}

func TestBenchLoadSaysWhyItsServerFailed(t *testing.T) {
	for quirk, want := range map[string]string{"cannot start": "no level file", "exits": "the server process ended: exit status 7"} {
		t.Setenv(quirkVariable, quirk)
		in := invoke(t, paddles(), "bench load --players 1 --duration 1h --json")
		assert.Equal(t, exitFailed, in.wait())
		assert.Contains(t, in.stderr.String(), want)
		assert.Empty(t, in.stdout.String())
	}
}

func TestInterruptedBenchLoadWaitsForItsServer(t *testing.T) {
	t.Setenv(quirkVariable, "holds a port")
	in := invoke(t, paddles(), "bench load --players 1 --duration 1h")
	isFree := awaitHeldPort(t, &in.stderr)
	in.interrupt()
	assert.Equal(t, exitFailed, in.wait())
	assert.Contains(t, in.stderr.String(), "interrupted")
	assert.True(t, isFree())
}

func TestKilledBenchLoadLeavesNoServer(t *testing.T) {
	t.Setenv(quirkVariable, "holds a port")
	var log logtest.Buffer
	parent := exec.CommandContext(t.Context(), os.Args[0], "bench", "load", "--players", "1", "--duration", "1m")
	parent.Stderr = &log
	require.NoError(t, parent.Start())
	isFree := awaitHeldPort(t, &log)
	require.NoError(t, parent.Process.Kill())
	assert.Error(t, parent.Wait())
	assert.Eventually(t, isFree, 20*time.Second, 10*time.Millisecond)
}
