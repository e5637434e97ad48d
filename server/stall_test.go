package server

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/netsys"
)

// A trap holds the first goroutine that passes once it is armed.
type trap struct {
	armed, sprung atomic.Bool
	released      chan struct{}
	release       func()
}

func newTrap() *trap {
	released := make(chan struct{})
	return &trap{released: released, release: sync.OnceFunc(func() { close(released) })}
}

func (p *trap) pass() {
	if p.armed.CompareAndSwap(true, false) {
		p.sprung.Store(true)
		<-p.released
	}
}

// stall waits until the trap holds a session, and makes that seem long ago.
func (r *rig) stall(name string, p *trap) {
	r.t.Helper()
	r.until("the session is stuck", p.sprung.Load)
	r.sessions.named(name).ticked.Add(-int64(2 * stalledAfter))
}

func (r *rig) status(route string) int {
	r.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	status, _ := r.request(method, path, "")
	return status
}

func (r *rig) untilLogged(text string) {
	r.t.Helper()
	r.until("the log has "+text, func() bool { return strings.Contains(r.log.String(), text) })
}

func TestStuckMainFailsTheProbesAndIsLoggedOnce(t *testing.T) {
	p := newTrap()
	defer p.release()
	r := newRig(t, Config{Setup: hindered(p.pass), Params: map[string]string{"hindered": "yes"}})
	require.NoError(t, r.StartSession(t.Context(), "cup", map[string]string{"hindered": ""}))
	player := r.join("cup", "")
	p.armed.Store(true)
	r.stall("main", p)

	assert.Equal(t, http.StatusServiceUnavailable, r.status("GET /readyz"))
	status, answer := r.request(http.MethodPost, "/join", "")
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Contains(t, answer, "stopped responding")
	assert.Equal(t, http.StatusOK, r.status("GET /healthz"), "a restart would end the other match")
	require.NoError(t, player.Close())
	r.until("a restart is due", func() bool { return r.status("GET /healthz") == http.StatusServiceUnavailable })
	r.untilLogged("session stalled")
	assert.Regexp(t, `session=main started=true .*stack=.*trap\)\.pass.*stall_test.go`, r.log.String())
	assert.NotContains(t, r.log.String(), "sleepUntil", "that is the other session's stack")

	p.release()
	r.untilLogged("no longer stalled")
	assert.Equal(t, 1, strings.Count(r.log.String(), "session stalled"))
	for _, route := range []string{"GET /readyz", "GET /healthz", "POST /join"} {
		assert.Equal(t, http.StatusOK, r.status(route), route)
	}
}

func TestSessionThatNeverStartsIsCountedLoggedAndRefused(t *testing.T) {
	p := newTrap()
	defer p.release()
	r := newRig(t, Config{controlPatience: 200 * time.Millisecond, Setup: func(g *netsys.Game) {
		walkers(g)
		g.OnStart(func(netsys.Tick) { p.pass() })
	}})
	p.armed.Store(true)
	status, _ := r.request(http.MethodPost, "/join", `{"session":"cup"}`)
	assert.Equal(t, http.StatusGatewayTimeout, status)
	assert.Zero(t, r.metric("retick_stalled_sessions"))

	r.stall("cup", p)
	assert.Equal(t, 1.0, r.metric("retick_stalled_sessions"))
	status, _ = r.request(http.MethodPost, "/join", `{"session":"cup"}`)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	assert.Equal(t, http.StatusOK, r.status("GET /readyz"))
	assert.Equal(t, http.StatusServiceUnavailable, r.status("GET /healthz"))
	r.untilLogged("session stalled")
	assert.Regexp(t, `session=cup started=false .*stack=.*trap\)\.pass`, r.log.String())
}

func TestSessionThatSeemsStalledAtOneLookIsNotLogged(t *testing.T) {
	p := newTrap()
	defer p.release()
	r := newRig(t, Config{Setup: hindered(p.pass), Params: map[string]string{"hindered": "yes"}})
	p.armed.Store(true)
	r.stall("main", p)
	w := watchdog{sessions: r.sessions}
	w.reportStalls()
	assert.Equal(t, map[*match]bool{r.sessions.find("main"): false}, w.stalls)
}
