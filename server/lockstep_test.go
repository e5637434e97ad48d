package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/netsys"
)

func walkersInLockstep(wait time.Duration, meddle func(*netsys.Game)) func(*netsys.Game) {
	return func(g *netsys.Game) {
		walkers(g)
		g.SetSync(netsys.Sync{Mode: netsys.Lockstep, Wait: wait})
		g.AddSystem(netsys.Gameplay, "meddle", func(netsys.Tick) { meddle(g) })
	}
}

func (r *rig) joinWith(setup func(*netsys.Game)) *client.Client {
	r.t.Helper()
	c, err := client.Dial(r.t.Context(), r.URL(), client.Config{Setup: setup, Name: "Ann"})
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, c.Close()) })
	r.clients = append(r.clients, c)
	return c
}

func TestTheLogNamesADesync(t *testing.T) {
	r := newRig(t, Config{Setup: walkersInLockstep(0, func(*netsys.Game) {})})
	var plant atomic.Bool
	c := r.joinWith(walkersInLockstep(0, func(g *netsys.Game) {
		for _, w := range ecs.NewView[walker](g.World()).All() {
			if plant.Swap(false) {
				w.Body.Position.Z = 2.5
			}
		}
	}))
	plant.Store(true)
	r.until("the log has it", func() bool { return strings.Contains(r.log.String(), "entity 64v1, Transform.Position.Z: 2.5, not 0") })
	r.stillPlays(c)
	_, metrics := r.request(http.MethodGet, "/metrics", "")
	assert.Contains(t, metrics, "retick_desyncs_total 1\n")
	assert.Contains(t, metrics, "retick_states_sent_total 2\n")
}

func TestWaitingForAPlayerIsNoSkippedTick(t *testing.T) {
	setup := walkersInLockstep(5*time.Second, func(*netsys.Game) {})
	r := newRig(t, Config{Setup: setup})
	quick, slow := r.joinWith(setup), r.joinWith(setup)
	r.stillPlays(slow)
	r.clients = r.clients[:1]
	stalled, stood := quick.Stats().StalledFrames, quick.ViewTime()
	r.until("the game has stood still for a while", func() bool { return quick.Stats().StalledFrames > stalled+uint64(time.Second/glance) })
	assert.Less(t, quick.ViewTime()-stood, time.Second)
	r.clients = append(r.clients, slow)
	r.stillPlays(quick)
	assert.Less(t, fetch[struct{ Stats map[string]int }](r, http.MethodGet, "/sessions/main", "").Stats["skipped_ticks"], 50)
}

func TestTheLeaderboardHasAccountsAndNotAliases(t *testing.T) {
	results := make(chan SessionResult, 1)
	setup := walkersInLockstep(0, func(g *netsys.Game) {
		for p := range g.Players() {
			if w, _ := ecs.NewView[walker](g.World()).Get(p.Controlled()); w.Body.Position.X > 0 {
				g.End(netsys.Result{Scores: map[string]int64{p.Account(): 7}})
			}
		}
	})
	r := newRig(t, Config{Setup: setup, OnResult: func(_ context.Context, result SessionResult) error { results <- result; return nil }})
	c := r.joinWith(setup)
	client.SetInput(c, stick{DX: 1})
	assert.Equal(t, client.Ended, r.closedFor(c).Reason)
	assert.NotContains(t, fmt.Sprint((<-results).Result), "alias")
	_, board := r.request(http.MethodGet, "/leaderboard", "")
	assert.Contains(t, board, "Ann")
	assert.NotContains(t, board, "alias")
}
