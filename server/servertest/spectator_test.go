package servertest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func (m *meadow) spectate(over servertest.Link) *servertest.Client {
	m.t.Helper()
	c := m.Join(servertest.ClientConfig{Spectate: true, Link: over})
	m.Run(time.Second)
	return c
}

func TestSpectatorSeesTheSessionLate(t *testing.T) {
	for _, config := range []servertest.Config{{}, {SpectatorDelay: 7 * time.Second}, {TickRate: 60, SnapshotEvery: 3}} {
		m := newMeadow(t, config)
		runner := m.launch(geom.Vec3{}, geom.Vec3{X: 1})
		c := m.spectate(servertest.Link{RTT: 60 * ms, Loss: 0.05})
		require.True(t, c.Spectating())

		delay, frames := max(config.SpectatorDelay, 2*time.Second).Seconds(), 0
		c.OnFrame(func() {
			// At a metre a second, the distance between the two is the delay.
			behind := float64(spot(m.World(), runner).X - spot(c.World(), runner).X)
			require.InDelta(t, delay+0.15, behind, 0.15)
			frames++
		})
		m.Run(3 * time.Second)
		assert.Greater(t, frames, 150)
	}
}

func TestSpectatorGetsBroadcastsAsLateAsTheirState(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	player, c := m.enter(servertest.Link{}), m.spectate(servertest.Link{Loss: 0.2})
	var got []uint32
	sent := m.Now()
	c.OnFrame(func() {
		for n := range client.Events[notice](c.Client) {
			assert.Greater(t, m.Now()-sent, 2*time.Second)
			assert.True(t, c.World().Alive(n.About))
			got = append(got, n.Serial)
		}
	})
	for serial := range uint32(20) {
		m.Do(func(netsys.Tick) {
			m.notices.Broadcast(notice{serial, m.place(geom.Vec3{}, serial)})
			m.notices.Send(m.Player(player), notice{Serial: 1000})
		})
	}
	m.Run(4 * time.Second)
	assert.Len(t, got, 20)
	assert.True(t, slices.IsSorted(got))
}

func TestSpectatorTakesNoPlayerSlotAndMovesNothing(t *testing.T) {
	m := newMeadow(t, servertest.Config{MaxPlayers: 1, MaxSpectators: 2})
	first := m.spectate(servertest.Link{})
	player := m.enter(servertest.Link{})
	second := m.spectate(servertest.Link{})
	client.SetInput(first.Client, stick{DX: 1})
	m.Run(3 * time.Second)

	assert.Equal(t, []string{"join 1"}, m.hooks)
	assert.Equal(t, [2]int{1, 2}, [2]int{m.counts().Players, m.counts().Spectators})
	assert.Zero(t, first.Player())
	assert.Zero(t, first.Controlled())
	assert.Zero(t, spot(m.World(), player.Controlled()))

	third := m.Connect(servertest.ClientConfig{Spectate: true})
	m.Run(time.Second)
	assert.ErrorContains(t, third.Err(), "its 2 spectators")

	require.NoError(t, second.Close())
	m.Run(time.Second)
	assert.Equal(t, 1, m.counts().Spectators)
	assert.Equal(t, []string{"join 1"}, m.hooks)
}

func TestSpectatorNeverGetsWhatIsForAnOwner(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	player := m.enter(servertest.Link{})
	give(m.World(), player.Controlled(), secret{7})
	purse := m.place(geom.Vec3{}, 1)
	give(m.World(), purse, secret{8}) // it has no owner, and neither has a spectator an id
	c := m.spectate(servertest.Link{})
	c.Follow(player.Player())
	m.Run(time.Second)

	require.Equal(t, player.Controlled(), c.Followed())
	require.NotNil(t, part[secret](player.World(), player.Controlled()))
	assert.Nil(t, part[secret](c.World(), c.Followed()))
	require.True(t, c.World().Alive(purse))
	assert.Nil(t, part[secret](c.World(), purse))
}

func TestSpectatorFollowsAnyPlayer(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	here, there := m.enter(servertest.Link{}), m.enter(servertest.Link{})
	m.Do(func(netsys.Tick) {
		w, _ := ecs.NewView[walker](m.World()).Get(there.Controlled())
		w.Body.Position.X = 500
	})
	c := m.spectate(servertest.Link{RTT: 100 * ms, Loss: 0.05})
	shown := func() [2]bool {
		return [2]bool{c.World().Alive(here.Controlled()), c.World().Alive(there.Controlled())}
	}
	assert.Equal(t, [2]bool{true, true}, shown(), "following nobody shows everything")

	for _, step := range []struct {
		player *servertest.Client
		shown  [2]bool
	}{{there, [2]bool{false, true}}, {here, [2]bool{true, false}}} {
		c.Follow(step.player.Player())
		m.Run(time.Second)
		assert.Equal(t, step.player.Controlled(), c.Followed())
		assert.Equal(t, step.shown, shown())
	}

	c.Follow(99)
	m.Run(time.Second)
	assert.Zero(t, c.Followed())
	assert.Equal(t, [2]bool{true, true}, shown())
}

func TestSpectatorCanObtainNothingNewerThanTheDelay(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	m.launch(geom.Vec3{}, geom.Vec3{X: 1})
	packets := 0
	c := m.Join(servertest.ClientConfig{Spectate: true})
	cheat{head: func(head *wire.InputHead) {
		if packets++; packets%2 == 0 {
			head.Ack.Tick, head.Resyncs = m.core().Now()+history.Tick(packets%5-2), uint8(packets/8)
		}
	}}.start(m.Server, c)
	c.OnFrame(func() { require.LessOrEqual(t, c.Sim().Tick(), m.core().Now()-40) })
	m.Run(3 * time.Second)
	c.Outage(3 * time.Second)
	m.Run(6 * time.Second)

	assert.Equal(t, client.Playing, c.Status())
	assert.Equal(t, uint64(1), c.Stats().Reconnects)
	assert.Positive(t, m.counts().Resyncs)
}

func TestOneAccountCanPlayAndWatchAtOnce(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	player := m.Join(servertest.ClientConfig{Account: "ada"})
	watcher := m.Join(servertest.ClientConfig{Account: "ada", Spectate: true})
	m.Run(time.Second)
	assert.Equal(t, client.Playing, player.Status())
	assert.Equal(t, client.Playing, watcher.Status())
}

func TestSpectatorWhoComesMuchLaterSeesOnlyWhatStillExists(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	old := m.place(geom.Vec3{}, 1)
	require.NoError(t, m.spectate(servertest.Link{}).Close())
	m.Run(90 * time.Second)
	m.World().Despawn(old)
	young := m.place(geom.Vec3{}, 2)

	c := m.spectate(servertest.Link{})
	assert.Equal(t, 1, c.World().Len())
	assert.True(t, c.World().Alive(young))
}
