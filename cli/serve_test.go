package cli

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/netsys"
)

type paddleInput struct {
	DX int8 `net:"min=-1,max=1"`
}

type paddle struct{ Body *components.Transform }

func paddles() App {
	return App{
		Name: "paddles",
		Setup: func(g *netsys.Game) {
			netsys.Replicate[components.Transform](g)
			netsys.Predict(g, func(s netsys.Step, in paddleInput, p paddle) { p.Body.Position.X += s.Dt * float32(in.DX) })
			view := ecs.NewView[paddle](g.World())
			g.OnJoin(func(p *netsys.Player) {
				e, _ := view.Spawn()
				p.Control(e)
			})
		},
		Bot: func(c *client.Client, _ uint64) func() {
			return func() { client.SetInput(c, paddleInput{DX: 1}) }
		},
	}
}

// An invocation is a command line that runs in the background.
type invocation struct {
	stdout, stderr logtest.Buffer
	interrupt      func()
	wait           func() (status int)
}

func invoke(t *testing.T, app App, line string) *invocation {
	ctx, cancel := context.WithCancel(t.Context())
	status := make(chan int, 1)
	in := &invocation{interrupt: cancel, wait: sync.OnceValue(func() int { return <-status })}
	go func() { status <- run(ctx, app, strings.Fields(line), &in.stdout, &in.stderr) }()
	t.Cleanup(func() { in.wait() })
	return in
}

func awaitText(t *testing.T, read func() string, want string) {
	t.Helper()
	require.Eventually(t, func() bool { return strings.Contains(read(), want) }, 20*time.Second, 5*time.Millisecond, want)
}

const serveLocally = "serve --listen 127.0.0.1:0 --http 127.0.0.1:0 "

func startServe(t *testing.T, app App, flags string) (serve *invocation, url string) {
	t.Helper()
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	serve = invoke(t, app, serveLocally+flags)
	awaitText(t, serve.stdout.String, "Listening on")
	return serve, regexp.MustCompile(`http://\S+`).FindString(serve.stdout.String())
}

func listSessions(url string) string {
	response, err := http.Get(url + "/sessions")
	if err != nil {
		return err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func TestServeRunsItsBotsAndStopsCleanly(t *testing.T) {
	// Its own bots must not depend on the public address, which here leads to another server.
	other, _ := startServe(t, paddles(), "")
	elsewhere := regexp.MustCompile(`UDP (\S+)`).FindStringSubmatch(other.stdout.String())[1]
	serve, url := startServe(t, paddles(), "--bots 3 --public-addr "+elsewhere)
	awaitText(t, func() string { return listSessions(url) }, `"players":3`)
	serve.interrupt()
	assert.Equal(t, exitOK, serve.wait())
	assert.NotContains(t, serve.stderr.String(), "a bot has stopped")
}

func TestServePrintsTheInspectorsAddress(t *testing.T) {
	serve, url := startServe(t, paddles(), "")
	awaitText(t, serve.stdout.String, " "+url+"/inspect/\n")
	serve.interrupt()
	assert.Equal(t, exitOK, serve.wait())
}

func TestServeOutlivesABotThatPanics(t *testing.T) {
	app := paddles()
	app.Bot = func(*client.Client, uint64) func() { return func() { panic("lost its way") } }
	serve, url := startServe(t, app, "--bots 1")
	awaitText(t, serve.stderr.String, "lost its way")
	assert.Contains(t, listSessions(url), "main")
}

func TestServeFailsOnAPortInUse(t *testing.T) {
	_, url := startServe(t, paddles(), "")
	second := invoke(t, paddles(), "serve --listen 127.0.0.1:0 --http "+strings.TrimPrefix(url, "http://"))
	assert.Equal(t, exitFailed, second.wait())
	assert.Contains(t, second.stderr.String(), "is in use")
	assert.Empty(t, second.stdout.String())
}

func TestServeWritesAProfile(t *testing.T) {
	t.Chdir(t.TempDir())
	serve, _ := startServe(t, paddles(), "--profile cpu")
	serve.interrupt()
	assert.Equal(t, exitOK, serve.wait())
	assert.FileExists(t, "cpu.pprof")
}

func TestBotsReportOneJSONObject(t *testing.T) {
	_, url := startServe(t, paddles(), "--tick-rate 60")
	bots := invoke(t, paddles(), "bots --players 4 --duration 1s --session cup --rtt 20ms --outage 200ms+200ms --json --server "+url)
	require.Equal(t, exitOK, bots.wait(), bots.stderr.String())

	var keys map[string]any
	require.NoError(t, json.Unmarshal([]byte(bots.stdout.String()), &keys))
	for key := range strings.FieldsSeq("players connected_at_end reconnects snapshots spectator_snapshots spectator_delay_ms " +
		"view_delay_ms corrections checksum_mismatches datagram_bytes updates_per_s updates_sent_per_s down_bytes_per_s") {
		assert.Contains(t, keys, key)
	}
	var report botsReport
	require.NoError(t, json.Unmarshal([]byte(bots.stdout.String()), &report))
	assert.Equal(t, 4, report.ConnectedAtEnd)
	assert.Positive(t, report.Snapshots)
	assert.Greater(t, report.UpdatesSentPerS, report.UpdatesPerS, "the outage is behind the socket")
	assert.InEpsilon(t, report.UpdatesSentPerS*(report.DatagramBytes.Mean+28), report.DownBytesPerS, 0.2)
	assert.Contains(t, listSessions(url), "cup")
}

func TestBotsMeasureTheQueueOfTheWayUpIfOnlyThatHasARate(t *testing.T) {
	_, url := startServe(t, paddles(), "--tick-rate 60")
	bots := invoke(t, paddles(), "bots --players 1 --duration 1s --up-rate 16kbit --queue 100ms --json --server "+url)
	require.Equal(t, exitOK, bots.wait(), bots.stderr.String())

	var report botsReport
	require.NoError(t, json.Unmarshal([]byte(bots.stdout.String()), &report))
	assert.Positive(t, report.LinkQueueMS.Max)
}

func TestBotsFailIfOneCannotJoin(t *testing.T) {
	_, url := startServe(t, paddles(), "--max-players 2")
	bots := invoke(t, paddles(), "bots --players 3 --duration 1h --json --server "+url)
	assert.Equal(t, exitFailed, bots.wait())
	assert.Regexp(t, `^paddles: bot \d of 3 could not join: full: .*\n$`, bots.stderr.String())
	assert.Empty(t, bots.stdout.String())

	misnamed := invoke(t, paddles(), "bots --session a/b --server "+url)
	assert.Equal(t, exitUsage, misnamed.wait())
	assert.Contains(t, misnamed.stderr.String(), "session's name")
}

func TestBotsFailIfTheServerGoes(t *testing.T) {
	serve, url := startServe(t, paddles(), "")
	bots := invoke(t, paddles(), "bots --players 2 --duration 1h --server "+url)
	awaitText(t, bots.stderr.String, "have joined")
	serve.interrupt()
	assert.Equal(t, exitFailed, bots.wait())
	assert.Contains(t, bots.stdout.String(), "0 of 2")
	assert.Contains(t, bots.stderr.String(), "2 of 2 bots were not connected at the end: draining")
}

func TestInterruptedBotsReportAndLeave(t *testing.T) {
	_, url := startServe(t, paddles(), "")
	bots := invoke(t, paddles(), "bots --players 2 --duration 1h --rtt 40ms --server "+url)
	awaitText(t, bots.stderr.String, "have joined")
	bots.interrupt()
	assert.Equal(t, exitFailed, bots.wait())
	assert.Contains(t, bots.stdout.String(), "connected at the end")
	assert.Contains(t, bots.stderr.String(), "interrupted after")
	awaitText(t, func() string { return listSessions(url) }, `"players":0`)
}
