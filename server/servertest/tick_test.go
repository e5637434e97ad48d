package servertest_test

import (
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestSystemsRunInOrderAndAreTimedApart(t *testing.T) {
	var clock time.Duration
	costing := func(d time.Duration) func(netsys.Tick) { return func(netsys.Tick) { clock += d } }
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		g.AddSystem(netsys.Gameplay, "rules", costing(3*ms))
		g.AddSystem(netsys.Collision, "bumps", costing(2*ms))
	}}, func(c *sim.Config) { c.Session.Clock = func() time.Duration { return clock } })
	m.RunTicks(2)

	assert.Equal(t, []tick.Lap{
		{Name: "input"}, {Name: "movement"}, {Name: "drift"}, {Name: "bumps", Spent: 2 * ms}, {Name: "rules", Spent: 3 * ms},
		{Name: "servertest"}, {Name: "relevance"}, {Name: "history record"}, {Name: "delta serialize"},
	}, m.Sim().Session.Laps())
}

func TestTicksDoNotDrift(t *testing.T) {
	m := newMeadow(t, servertest.Config{TickRate: 60})
	for range 100 {
		m.Stall(40 * ms)
		m.Run(time.Second)
	}
	assert.EqualValues(t, 6001, m.Game().Now().Number, "late ticks are made up for")
	assert.Equal(t, 100*time.Second+time.Second/60, m.Game().Now().Time)
}

func TestWorldChangesOnlyInTicks(t *testing.T) {
	type order struct{ Number uint32 }
	var obeyed []uint32
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		commands, messages := netsys.NewCommand[order](g), netsys.NewMessage[order](g)
		g.AddSystem(netsys.Gameplay, "obey", func(netsys.Tick) {
			for _, o := range commands.All() {
				obeyed = append(obeyed, o.Number)
			}
			for o := range messages.All() {
				obeyed = append(obeyed, o.Number)
			}
		})
	}})
	state, session := m.core().State(), m.Sim().Session
	left := state.Checksum()
	m.Sim().AroundTick = func(tick func()) {
		m.Sim().Receive()
		require.Equal(t, left, state.Checksum(), "the state has changed since tick %d", state.Tick)
		tick()
		left = state.Checksum()
	}

	// This is every way into a session: handshakes, inputs, commands, messages, a kick, a goodbye, a silence and a return.
	walker, kicked, leaver := m.Join(servertest.ClientConfig{Bot: pacing}), m.enter(servertest.Link{}), m.enter(servertest.Link{})
	require.NoError(t, client.Send(walker.Client, order{1}))
	m.Run(time.Second)
	require.NoError(t, session.Post(order{2}))
	require.True(t, session.Kick(kicked.Sim().Player(), "bye"))
	m.Run(time.Second)
	require.NoError(t, leaver.Close())
	walker.Outage(m.core().Terms().Rate.Silence() + time.Second)
	m.Run(m.core().Terms().Rate.Silence() + 5*time.Second)

	assert.Positive(t, m.countSteps(walker, func(step taken) bool { return step.DX != 0 }))
	assert.Equal(t, []uint32{1, 2}, obeyed)
	assert.Equal(t, []string{"join 1", "join 2", "join 3", "leave 2", "leave 3", "disconnect 1", "reconnect 1"}, m.hooks)
}

func TestSessionHoldsSixtyFourAtTwentyHertz(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	var clients []*servertest.Client
	for range 64 {
		clients = append(clients, m.Connect(servertest.ClientConfig{FPS: 20}))
	}
	m.Run(1500 * ms)
	extra, before := m.Connect(servertest.ClientConfig{}), clients[0].Stats().Snapshots
	m.Run(time.Second)

	requireRefusal(t, extra, client.Full, "64 players")
	assert.EqualValues(t, 20, clients[0].Stats().Snapshots-before)
	for _, c := range clients {
		assert.Equal(t, 64, c.World().Len())
	}
}

func TestSameSeedGivesTheSameBytesBesideOtherSessions(t *testing.T) {
	play := func(seed uint64) (sent []byte) {
		m := newMeadow(t, servertest.Config{Seed: seed})
		m.Sim().OnSend = func(_ *sim.Client, datagram []byte) { sent = append(sent, datagram...) }
		for range 3 {
			m.Join(servertest.ClientConfig{Bot: pacing, Link: servertest.Link{RTT: 80 * ms, Jitter: 20 * ms, Loss: 0.1, Reorder: 0.1}})
		}
		m.Run(3 * time.Second)
		return sent
	}
	// Sessions that shared any state would differ here, or trip the race detector.
	var runs [3][]byte
	var group sync.WaitGroup
	for i, seed := range []uint64{7, 7, 8} {
		group.Go(func() { runs[i] = play(seed) })
	}
	group.Wait()
	assert.Equal(t, runs[0], runs[1])
	assert.NotEqual(t, runs[0], runs[2])
}

func TestTickNumbersWrapUnnoticed(t *testing.T) {
	m := newMeadow(t, servertest.Config{}, func(c *sim.Config) { c.Session.Start = math.MaxUint32 - 80 })
	idle := m.place(geom.Vec3{X: 5}, 1)
	c := m.Join(servertest.ClientConfig{Bot: pacing, Link: servertest.Link{RTT: 100 * ms, Loss: 0.05}})
	serials := readNotices(c)
	for i := range 160 {
		m.Do(func(netsys.Tick) { m.notices.Broadcast(notice{Serial: uint32(i)}) })
	}
	moveTo(m.World(), idle, geom.Vec3{X: 6})
	m.Run(time.Second)

	require.Greater(t, c.Sim().Tick(), history.Tick(math.MaxUint32))
	assert.Equal(t, geom.Vec3{X: 6}, spot(c.World(), idle))
	assert.Equal(t, upTo(160), *serials)
	assert.Zero(t, c.Stats().Corrections+c.Stats().FullSnapshots+c.Stats().Resyncs+m.counts().InputsLost)
}

func TestEntityIdleForHalfASixteenBitCounterStillUpdates(t *testing.T) {
	workload.SkipUnlessFull(t, "it runs 33,000 ticks")
	m := newMeadow(t, servertest.Config{TickRate: 128, SnapshotEvery: 8})
	idle := m.place(geom.Vec3{X: 5}, 1)
	c := m.Join(servertest.ClientConfig{FPS: 20})
	m.RunTicks(1<<15 + 100)
	moveTo(m.World(), idle, geom.Vec3{X: 6})
	m.Run(time.Second)

	m.requireSameWorld(c)
	assert.Zero(t, c.Stats().Corrections+c.Stats().FullSnapshots+m.counts().InputsLost)
}
