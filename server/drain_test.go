package server

import (
	"context"
	"log/slog"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/ticket"
)

func (r *rig) shutDown(ctx context.Context) <-chan error {
	stopped := make(chan error, 1)
	go func() { stopped <- r.Shutdown(ctx) }()
	r.until("the drain has begun", r.sessions.isDraining)
	return stopped
}

func TestDrainKeepsMatchesGoingAndNewcomersOut(t *testing.T) {
	key := newKey(1)
	r := newRig(t, Config{TokenKeys: []ticket.Key{key}})
	require.NoError(t, r.StartSession(t.Context(), "cup", nil))
	ada := r.ticket(key, ticket.Claims{Account: "ada", Session: "cup"})
	r.admitted(ada)
	status, _ := r.request(http.MethodGet, "/readyz", "")
	require.Equal(t, http.StatusOK, status)

	grace, endGrace := context.WithCancel(t.Context())
	stopped := r.shutDown(grace)
	r.until("the empty session has ended", func() bool { return len(r.players()) == 1 })
	for route, want := range map[string]int{"GET /readyz": http.StatusServiceUnavailable, "GET /healthz": http.StatusOK} {
		assert.Equal(t, want, askAsLocal(r.routes(), route), route)
	}
	assert.ErrorContains(t, r.StartSession(t.Context(), "late", nil), "shutting down")
	assert.Equal(t, client.Draining, r.refused(r.ticket(key, ticket.Claims{Account: "bob", Session: "cup"})))
	assert.Equal(t, client.Draining, r.refused(r.ticket(key, ticket.Claims{Account: "bob"})))
	back := r.admitted(ada)
	r.stillPlays(back)

	endGrace()
	assert.Equal(t, &client.Refusal{Reason: client.Draining, Detail: "the server is shutting down"}, r.closedFor(back))
	assert.NoError(t, <-stopped)
}

func TestMainDoesNotStartAgainOnceTheDrainHasBegun(t *testing.T) {
	var setUps atomic.Int32
	r := newRig(t, Config{Setup: func(g *netsys.Game) {
		setUps.Add(1)
		walkers(g)
	}})
	require.NoError(t, r.EndSession(t.Context(), "main", ""))
	stopped := r.shutDown(t.Context())
	before := setUps.Load()
	require.NoError(t, <-stopped)
	assert.Equal(t, before, setUps.Load())
}

func TestDrainEndsWhenTheLastPlayerLeaves(t *testing.T) {
	r := newRig(t, Config{})
	player := r.join("", "")
	stopped := r.shutDown(t.Context())
	_, err := client.Dial(t.Context(), r.URL(), client.Config{Setup: walkers})
	assert.ErrorContains(t, err, "shutting down")
	require.NoError(t, player.Close())
	r.until("the server has stopped", func() bool { return len(stopped) > 0 })
	assert.NoError(t, <-stopped)
}

// hindered is a game whose sessions with the parameter "hindered" call a function in every tick.
func hindered(hinder func()) func(*netsys.Game) {
	return func(g *netsys.Game) {
		walkers(g)
		if g.Param("hindered") != "" {
			g.AddSystem(netsys.Gameplay, "hindrance", func(netsys.Tick) { hinder() })
		}
	}
}

func TestStuckSessionHoldsUpNeitherOthersNorTheExit(t *testing.T) {
	checkLeaks(t)
	var stuck atomic.Bool
	entered, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s, err := Start(local(Config{closePatience: 500 * time.Millisecond, Logger: slog.New(slog.DiscardHandler), Setup: hindered(func() {
		if stuck.Load() {
			close(entered)
			<-release
		}
	})}))
	require.NoError(t, err)
	r := &rig{Server: s, t: t}
	require.NoError(t, r.StartSession(t.Context(), "cup", map[string]string{"hindered": "yes"}))
	stuck.Store(true)
	<-entered
	r.stillPlays(r.join("", ""))

	r.sessions.find("cup").ticked.Add(-int64(stalledAfter))
	assert.Equal(t, 1.0, r.metric("retick_stalled_sessions"))
	_, _, refusal := admission{&r.config, r.sessions, r.restarting}.admit(link.Hello{Claims: link.Claims{Account: "ada", Session: "cup"}})
	assert.ErrorContains(t, refusal, "stopped responding")
	assert.ErrorContains(t, r.Close(), `"cup"`)
}

func TestOverrunIsCountedAndItsTimeGivenUp(t *testing.T) {
	const overrunTicks = 30
	var hinder atomic.Pointer[func()]
	r := newRig(t, Config{Setup: hindered(func() {
		if once := hinder.Swap(nil); once != nil {
			(*once)()
		}
	})})
	require.NoError(t, r.StartSession(t.Context(), "cup", map[string]string{"hindered": "yes"}))
	main, cup := r.sessions.find("main").core, r.sessions.find("cup").core
	// One tick of cup spins until main has run many, so main cannot be waiting for it.
	var next atomic.Int64
	hinder.Store(new(func() {
		for until := main.Status().Tick + overrunTicks; main.Status().Tick < until; {
			continue
		}
		hinder.Store(new(func() { next.Store(int64(r.clock.now() - cup.Deadline())) }))
	}))
	r.until("cup ticks again", func() bool { return next.Load() != 0 })
	r.until("the overrun is counted", func() bool { return cup.Status().MissedTicks > 0 })
	assert.Less(t, time.Duration(next.Load()), overrunTicks/2*time.Second/60, "it must not owe the ticks that it missed")
}
