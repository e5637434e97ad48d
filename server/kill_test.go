package server

import (
	"context"
	"os"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
)

const (
	victimVariable = "RETICK_TEST_VICTIM_OF"
	victimHz       = 20
)

func TestVictimPlaysUntilItIsKilled(t *testing.T) {
	url := os.Getenv(victimVariable)
	if url == "" {
		t.Skip("other tests run this as a process to kill")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c, err := client.Dial(ctx, url, client.Config{Setup: walkers})
	require.NoError(t, err)
	walk(ctx, c)
}

// A vigil counts the ticks that a player spends in the session.
type vigil struct{ present, frozen atomic.Int64 }

// killAPlayer returns once the process of a client in play is dead, with the counts starting from then.
func killAPlayer(t *testing.T) (*rig, *vigil) {
	v := &vigil{}
	r := newRig(t, Config{TickRate: victimHz, Setup: func(g *netsys.Game) {
		walkers(g)
		g.AddSystem(netsys.Gameplay, "vigil", func(netsys.Tick) {
			for p := range g.Players() {
				v.present.Add(1)
				v.frozen.Add(int64(oneIf(!p.Connected())))
			}
		})
	}})
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestVictimPlaysUntilItIsKilled$")
	victim.Env = append(os.Environ(), victimVariable+"="+r.URL())
	require.NoError(t, victim.Start())
	r.until("the victim plays", func() bool {
		roster := r.sessions.find("main").core.Roster()
		return len(roster) == 1 && roster[0].Connected && roster[0].RTT > 0
	})
	require.NoError(t, victim.Process.Kill())
	v.present.Store(0)
	v.frozen.Store(0)
	require.Error(t, victim.Wait())
	return r, v
}

func TestKilledClientsPlayerIsFrozenAndKept(t *testing.T) {
	r, v := killAPlayer(t)
	r.until("it has been frozen for some ticks", func() bool { return v.frozen.Load() > 5 })
	assert.Equal(t, map[string]int{"main": 1}, r.players())
}

func TestKilledClientsPlayerStaysFor8SecondsButNot15(t *testing.T) {
	workload.SkipUnlessFull(t, "it takes 10 s or more")
	r, v := killAPlayer(t)
	r.until("8 s of ticks have run", func() bool { return v.present.Load() >= 8*victimHz })
	assert.Equal(t, map[string]int{"main": 1}, r.players())
	core := r.sessions.find("main").core
	r.until("the player has gone", func() bool { return core.Status().Players == 0 })
	t.Logf("the player stayed for %d ticks at %d Hz, %d of them frozen", v.present.Load(), victimHz, v.frozen.Load())
	assert.Less(t, v.present.Load(), int64(15*victimHz))
}
