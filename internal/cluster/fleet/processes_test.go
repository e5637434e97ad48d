package fleet_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/cli"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/internal/testkit/workload"
)

const asArena = "FLEET_TEST_AS_ARENA"

func TestMain(m *testing.M) {
	if os.Getenv(asArena) != "" {
		cli.Main(cli.App{Version: arena.Version, Setup: arena.Setup, Bot: arena.Bot})
	}
	redistest.Quiet()
	// The tests mostly wait for leases, so more of them can run at once than there are cores.
	_ = flag.Set("test.parallel", "6")
	// The library's pool dials once more, up to a second after it is closed.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("github.com/redis/go-redis/v9/internal/pool.(*ConnPool).tryDial"))
}

func command(t *testing.T, line string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], strings.Fields(line)...)
	cmd.Env = append(os.Environ(), asArena+"=1")
	return cmd
}

func serve(t *testing.T, r *redistest.Redis) (process *os.Process, url string) {
	cmd := command(t, "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 --spectator-delay 500ms --redis "+r.URL())
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return cmd.Process, regexp.MustCompile(`http://\S+`).FindString(line)
}

type report struct {
	Connected          int                   `json:"connected_at_end"`
	Reconnects         int                   `json:"reconnects"`
	Mismatches         int                   `json:"checksum_mismatches"`
	Spectators         int                   `json:"spectators_connected_at_end"`
	SpectatorSnapshots int                   `json:"spectator_snapshots"`
	SpectatorDelayMS   struct{ P50 float64 } `json:"spectator_delay_ms"`
}

func bots(t *testing.T, flags string) (wait func() report) {
	var out, log bytes.Buffer
	cmd := command(t, "bots --json --session cup --players 2 --duration 8s "+flags)
	cmd.Stdout, cmd.Stderr = &out, &log
	require.NoError(t, cmd.Start())
	return func() (r report) {
		require.NoError(t, cmd.Wait(), &log)
		require.NoError(t, json.Unmarshal(out.Bytes(), &r))
		return r
	}
}

func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func await(t *testing.T, url, pattern string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.Regexp(c, pattern, get(url)) }, 30*time.Second, 100*time.Millisecond)
}

func TestTwoProcessesShareAMatchAndOutliveRedis(t *testing.T) {
	workload.SkipUnlessFull(t, "it waits for the real lease")
	t.Parallel()
	defer http.DefaultClient.CloseIdleConnections()
	r := redistest.Start(t)
	host, first := serve(t, r)
	_, second := serve(t, r)
	here := bots(t, "--server "+first)
	await(t, first+"/metrics", `retick_players 2`)
	there := bots(t, "--spectators 3 --server "+second)
	await(t, first+"/sessions", `"name":"cup","tick":\d+,"players":4,"spectators":3`)
	await(t, first+"/metrics", `retick_relay_published_total [2-9]\d`)

	r.Kill()
	await(t, second+"/metrics", `retick_redis_up 0`)
	await(t, first+"/metrics", `retick_relay_dropped_total [1-9]`)
	r.Restart()
	await(t, second+"/sessions", `"name":"cup"`)
	assert.Contains(t, get(first+"/metrics"), "retick_spectators 0")
	assert.Equal(t, report{Connected: 2}, here())
	got := there()
	assert.Equal(t, report{2, 0, 0, 3, got.SpectatorSnapshots, got.SpectatorDelayMS}, got)
	assert.Positive(t, got.SpectatorSnapshots)
	assert.GreaterOrEqual(t, got.SpectatorDelayMS.P50, 500.0)

	// Redis's own clock says when a server's keys go, however slow this machine is.
	require.NoError(t, host.Kill())
	keys := r.Keys(t.Context(), "*").Val()
	require.NotEmpty(t, keys)
	for _, key := range keys {
		life := r.PTTL(t.Context(), key).Val()
		assert.True(t, life != -1 && life < 9*time.Second, "%s lasts for %v", key, life)
	}
	await(t, second+"/sessions", `^\[\{"name":"main"[^{]*$`)
}
