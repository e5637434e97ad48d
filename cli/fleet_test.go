package cli

import (
	"context"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/cluster/agones"
	"github.com/retick/retick/internal/cluster/agones/agonestest"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

func TestFleetSettingsAreCheckedAndThePasswordIsNeverShown(t *testing.T) {
	for flags, want := range map[string]string{
		"--redis redis://:hunter2@127.0.0.1/x":   "database is not a number",
		"--redis hunter2@127.0.0.1":              "does not begin with redis://",
		"--public-url eu1.example":               "public URL must look like",
		"--public-url http://:hunter2@x.example": "public URL must look like",
	} {
		serve := invoke(t, paddles(), serveLocally+flags)
		assert.Equal(t, exitUsage, serve.wait(), flags)
		assert.Contains(t, serve.stderr.String(), want)
		assert.NotContains(t, serve.stderr.String(), "hunter2")
	}
	t.Setenv("RETICK_REDIS", "redis://:hunter2@127.0.0.1")
	check := invoke(t, paddles(), "serve --check")
	assert.Equal(t, exitOK, check.wait())
	assert.Regexp(t, `redis = "\(hidden\)" +# RETICK_REDIS`, check.stdout.String())
}

func TestABadAgonesPortIsAUsageError(t *testing.T) {
	t.Setenv(agones.PortVariable, "80/x")
	serve := invoke(t, paddles(), serveLocally)
	assert.Equal(t, exitUsage, serve.wait())
	assert.Contains(t, serve.stderr.String(), "AGONES_SDK_HTTP_PORT must be a port")
}

// underAgones serves paddles with one more system.
func underAgones(t *testing.T, app App, flags string, system func(*netsys.Game)) (sidecar *agonestest.Sidecar, serve *invocation, url string) {
	sidecar = agonestest.Start(t)
	t.Setenv(agones.PortVariable, sidecar.Port)
	app.Setup = func(g *netsys.Game) {
		paddles().Setup(g)
		g.AddSystem(netsys.Gameplay, "test", func(netsys.Tick) { system(g) })
	}
	serve, url = startServe(t, app, flags)
	return sidecar, serve, url
}

func TestServeUnderAgonesShutsDownAfterItsMatchAndItsResult(t *testing.T) {
	var over, saved atomic.Bool
	app := paddles()
	app.OnResult = func(context.Context, server.SessionResult) error {
		saved.Store(true)
		return nil
	}
	sidecar, serve, url := underAgones(t, app, "--bots 2", func(g *netsys.Game) {
		if over.CompareAndSwap(true, false) {
			g.End(netsys.Result{})
		}
	})
	sidecar.Until("it is played on", func(g *agonestest.GameServer) bool {
		return g.State == "Allocated" && g.Players == 2 && g.Calls["/health"] > 0
	})
	response, err := http.Get(url + "/address")
	require.NoError(t, err)
	text, _ := io.ReadAll(response.Body)
	require.NoError(t, response.Body.Close())
	assert.JSONEq(t, `{"addr": "`+agonestest.Address+`:7003"}`, string(text))

	over.Store(true)
	sidecar.Until("it shuts down", func(g *agonestest.GameServer) bool { return g.State == "Shutdown" })
	assert.True(t, saved.Load())
	serve.interrupt()
	assert.Equal(t, exitOK, serve.wait())
}

func TestHealthPingsStopWhileTheTickIsStuck(t *testing.T) {
	workload.SkipUnlessFull(t, "it waits for a session to count as stuck")
	var stuck sync.Mutex
	sidecar, serve, _ := underAgones(t, paddles(), "", func(*netsys.Game) {
		stuck.Lock()
		defer stuck.Unlock()
	})
	stuck.Lock()
	awaitText(t, serve.stderr.String, "the tick does not advance")
	pings, looks := sidecar.Calls("/health"), sidecar.Calls("/gameserver")
	sidecar.Until("a ping is overdue", func(g *agonestest.GameServer) bool { return g.Calls["/gameserver"] > looks+3 })
	assert.Equal(t, pings, sidecar.Calls("/health"))
	stuck.Unlock()
	sidecar.Until("the pings resume", func(g *agonestest.GameServer) bool { return g.Calls["/health"] > pings })
	serve.interrupt()
	assert.Equal(t, exitOK, serve.wait())
	assert.Equal(t, 1, sidecar.Calls("/shutdown"))
}
