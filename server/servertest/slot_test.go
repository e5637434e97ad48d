package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestSilentPlayerIsFrozenAfterTwoSecondsAndRemovedAfterTenMore(t *testing.T) {
	for _, hz := range []int{20, 128} {
		m := newMeadow(t, servertest.Config{TickRate: hz})
		c, watcher := m.enter(servertest.Link{}), m.enter(servertest.Link{})
		e, p := c.Controlled(), m.Player(c)
		c.Crash()

		m.Run(1900 * ms)
		assert.True(t, p.Connected())
		m.Run(200 * ms)
		assert.False(t, p.Connected())
		clear(m.steps)
		m.Run(9800 * ms)
		assert.Empty(t, m.steps[p.ID()])
		assert.True(t, watcher.World().Alive(e))
		assert.Equal(t, 2, m.counts().Players)
		m.Run(400 * ms)
		assert.False(t, watcher.World().Alive(e))
		assert.Equal(t, []string{"join 1", "join 2", "disconnect 1", "leave 1"}, m.hooks)
		assert.Equal(t, 1, m.Sim().Gate.Len())
	}
}

func TestGoodbyeFreesThePlayerSlotAtOnce(t *testing.T) {
	m := newMeadow(t, servertest.Config{MaxPlayers: 1})
	c := m.enter(servertest.Link{})
	require.NoError(t, c.Close())
	m.RunTicks(1)
	m.requireSameWorld(m.enter(servertest.Link{}))
	assert.Equal(t, []string{"join 1", "leave 1", "join 2"}, m.hooks)
	assert.NoError(t, c.Err())
}

func TestFrozenPlayerReturnsWithAnExpiredTokenAndMissesNothing(t *testing.T) {
	m := newMeadow(t, servertest.Config{MaxPlayers: 1})
	c := m.enter(servertest.Link{RTT: 100 * ms})
	own, serials := c.Controlled(), readNotices(c)
	m.Run(time.Minute)
	c.Outage(8 * time.Second)
	m.Run(4 * time.Second)
	m.Do(func(netsys.Tick) { m.notices.Broadcast(notice{}) })
	m.Run(6 * time.Second)

	assert.Equal(t, own, c.Controlled())
	assert.Equal(t, upTo(1), *serials)
	assert.Equal(t, []string{"join 1", "disconnect 1", "reconnect 1"}, m.hooks)
	m.requireSameWorld(c)
}

func TestExpiredTokenGetsNoNewPlayerSlot(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.Connect(servertest.ClientConfig{})
	c.Stall(11 * time.Second)
	m.Run(12 * time.Second)
	requireRefusal(t, c, client.Expired, "ask for a new one")
}

func TestClientThatReturnsUnnoticedKeepsOneAvatar(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	gone, stripped := m.place(geom.Vec3{X: 1}, 1), m.place(geom.Vec3{X: 2}, 2)
	c := m.enter(servertest.Link{RTT: 40 * ms})
	// The server stands still through most of the outage, and so counts too little silence to notice it.
	c.Outage(5 * time.Second)
	m.World().Despawn(gone)
	strip[label](m.World(), stripped)
	m.Run(time.Second)
	m.Stall(3800 * ms)
	m.Run(20 * time.Second)

	assert.EqualValues(t, 1, c.Stats().Reconnects)
	assert.Equal(t, []string{"join 1"}, m.hooks)
	assert.Equal(t, 2, c.World().Len())
	assert.Equal(t, 1, m.Sim().Gate.Len())
	m.requireSameWorld(c)
}

func TestRemovalsDuringALongOutageArrive(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	gone, stripped := m.place(geom.Vec3{X: 1}, 1), m.place(geom.Vec3{X: 2}, 2)
	c := m.enter(servertest.Link{RTT: 40 * ms})
	c.Outage(5 * time.Second)
	m.Run(3 * time.Second)
	m.World().Despawn(gone)
	strip[label](m.World(), stripped)
	m.Run(20 * time.Second)
	assert.Equal(t, 2, c.World().Len())
	m.requireSameWorld(c)
}

func TestPlayerWhoIsAwayTooLongIsToldSo(t *testing.T) {
	for says, away := range map[string]func(*servertest.Client){
		"lost its place":        func(c *servertest.Client) { c.Stall(30 * time.Second) },
		"the server was silent": func(c *servertest.Client) { c.Outage(30 * time.Second) },
	} {
		m := newMeadow(t, servertest.Config{})
		c := m.enter(servertest.Link{RTT: 40 * ms})
		away(c)
		m.Run(31 * time.Second)
		requireRefusal(t, c, client.TimedOut, says)
		assert.Zero(t, m.World().Len())
	}
}

func TestSecondProgramTakesOverItsAccountsPlayerSlot(t *testing.T) {
	for name, fate := range map[string]func(*meadow, *servertest.Client){
		"while the first plays":      func(*meadow, *servertest.Client) {},
		"while the first is cut off": func(_ *meadow, c *servertest.Client) { c.Outage(time.Second) },
		"while the first is frozen":  func(m *meadow, c *servertest.Client) { c.Outage(5 * time.Second); m.Run(3 * time.Second) },
	} {
		t.Run(name, func(t *testing.T) {
			m := newMeadow(t, servertest.Config{MaxPlayers: 1})
			config := servertest.ClientConfig{Account: "ada", Link: servertest.Link{RTT: 100 * ms}}
			first := m.Join(config)
			m.Run(3 * time.Second)
			fate(m, first)
			second := m.Join(config)
			client.SetInput(second.Client, stick{DX: 1})
			m.Run(time.Second)
			client.SetInput(second.Client, stick{})
			m.Run(15 * time.Second)

			requireRefusal(t, first, client.Replaced, "elsewhere")
			assert.Equal(t, first.Controlled(), second.Controlled())
			assert.InDelta(t, walkSpeed, spot(m.World(), second.Controlled()).X, 0.4)
			assert.Zero(t, second.Stats().UnexplainedCorrections)
			m.requireSameWorld(second)
		})
	}
}

func TestRefusalsSayWhy(t *testing.T) {
	m := newMeadow(t, servertest.Config{Version: "2.0", MaxPlayers: 2})
	m.enter(servertest.Link{})
	old := m.Connect(servertest.ClientConfig{Version: "1.0"})
	other := m.Connect(servertest.ClientConfig{Setup: func(g *netsys.Game) {
		declareMeadow(g, nil)
		netsys.Replicate[components.Health](g)
	}})
	m.Run(time.Second)
	requireRefusal(t, old, client.Outdated, `version "2.0" of the game and this client "1.0"`)
	requireRefusal(t, other, client.Outdated, "build both from the same code")
	assert.Equal(t, []string{"join 1"}, m.hooks)

	// Both are welcomed to the last player slot, and the slower finds it taken.
	quick, slow := m.Connect(servertest.ClientConfig{Link: servertest.Link{RTT: 200 * ms}}), m.Connect(servertest.ClientConfig{Link: servertest.Link{RTT: 300 * ms}})
	m.Run(2 * time.Second)
	assert.Equal(t, client.Playing, quick.Status())
	requireRefusal(t, slow, client.Full, "its 2 players")
}

func TestClientGivesUpOnAServerThatNeverAnswers(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.Connect(servertest.ClientConfig{Link: servertest.Link{Loss: 1}})
	m.Run(11 * time.Second)
	assert.ErrorContains(t, c.Err(), "did not answer")
}
