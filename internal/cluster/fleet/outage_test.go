package fleet

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/server"
)

func TestMatchesAndJoinsGoOnWithoutRedisAndTheRestRecovers(t *testing.T) {
	t.Parallel()
	r, host, other := pair(t, server.Config{})
	players, spectator := []*visitor{host.play("cup", "Ada"), other.play("cup", "Bob")}, other.watchCup()
	r.Kill()
	host.awaitRedis(false)
	other.awaitRedis(false)

	players = append(players, host.play("cup", "Cy"), other.play("cup", "Di"), other.play("main", "Ed"), other.play("final", "Flo"))
	players[0].sees(4) // Di was sent on to where the session was last seen
	other.lists(listed{"final", other.addr(), 1, 0})
	assert.Zero(t, other.metric("redis_up"))
	assert.Positive(t, host.metric("relay_dropped_total"))

	r.Restart()
	for _, n := range []*node{host, other} {
		n.lists(listed{"cup", host.addr(), 4, 1}, listed{"final", other.addr(), 1, 0})
	}
	spectator.sees(4)
	for _, v := range append(players, spectator) {
		v.goesOn()
	}
	assert.Positive(t, other.metric("relay_gaps_total"))
	assert.Equal(t, other.addr(), host.leadsTo("final"))
}

// If a tick waited for Redis, none would end while Redis is paused.
func TestNoTickWaitsForARedisThatHangs(t *testing.T) {
	t.Parallel()
	var config server.Config
	var ticks atomic.Int64
	extension.Of(&config).OnTick(func(tick extension.Tick) {
		if tick.Session == "cup" {
			ticks.Add(1)
		}
	})
	r, host, other := pair(t, config)
	player, spectator := other.play("cup", "Ada"), other.watchCup()
	require.NoError(t, r.ClientPause(t.Context(), time.Hour).Err())
	before := ticks.Load()
	other.play("final", "Bob").goesOn() // its join began before the outage was known
	until(t, "a second has been played", func() bool { return ticks.Load() > before+20 })
	host.awaitRedis(false)
	player.goesOn()
	assert.Greater(t, float64(ticks.Load()-before), 3*host.metric("redis_errors_total"), "ticks do not go at the pace of timeouts")

	r.Restart()
	spectator.goesOn()
}

func TestAnEmptiedRedisGivesNoNameAwayBeforeItsOwnerIsBack(t *testing.T) {
	t.Parallel()
	r, host, other := pair(t, server.Config{})
	host.fleet.names.turn.Lock() // the next heartbeat waits for this, since it has a name to release
	host.fleet.names.hold("ended")
	require.NoError(t, r.FlushAll(t.Context()).Err())
	time.AfterFunc(testLease/8, host.fleet.names.turn.Unlock)
	assert.Equal(t, host.addr(), other.leadsTo("cup"))
	other.lists(listed{"cup", host.addr(), 0, 0})
}

func TestOfTwoOwnersAfterAnOutageOneTakesNewPlayersAndBothPlayOn(t *testing.T) {
	t.Parallel()
	r, a, b := pair(t, server.Config{})
	r.Kill()
	b.awaitRedis(false)
	players := []*visitor{a.play("cup", "Ada"), b.play("cup", "Bob")}
	r.Restart()
	a.lists(listed{"cup", a.addr(), 1, 0}, listed{"cup", b.addr(), 1, 0})
	until(t, "one has lost", func() bool { return a.metric("directory_disputes_total")+b.metric("directory_disputes_total") == 1 })
	winner, loser := a, b
	if a.fleet.names.isDisputed("cup") {
		winner, loser = b, a
	}
	assert.Contains(t, loser.log.String(), "another server owns this session's name")
	loser.awaitRedis(true)
	assert.Equal(t, winner.addr(), winner.leadsTo("cup"))
	assert.Equal(t, winner.addr(), loser.leadsTo("cup"))
	for _, v := range players {
		v.goesOn()
	}

	status, _ := winner.request(http.MethodDelete, "/sessions/cup", "")
	require.Equal(t, http.StatusNoContent, status)
	until(t, "the other has the name", func() bool { return !loser.fleet.names.isDisputed("cup") })
	assert.Equal(t, loser.addr(), winner.leadsTo("cup"))
}
