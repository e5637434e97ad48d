package servertest_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/congestion"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// restless gives every stone a new number in every tick, which takes about 5 bytes to send.
func restless(g *netsys.Game) {
	stones := ecs.NewView[stone](g.World())
	g.AddSystem(netsys.Gameplay, "restless", func(t netsys.Tick) {
		for _, s := range stones.All() {
			s.Label.Number = uint32(t.Rand.Uint64())
		}
	})
}

func newRestlessMeadow(t *testing.T, config servertest.Config, stones int) *meadow {
	config.Setup = restless
	m := newMeadow(t, config)
	for i := range stones {
		m.place(geom.Vec3{X: float32(i % 20), Z: float32(i / 20)}, 0)
	}
	return m
}

// bitsSent runs for a while, and returns the bits a second that the session sent.
func (m *meadow) bitsSent(d time.Duration) (bits float64) {
	sizes := m.weighUpdates()
	m.Run(d)
	for _, size := range *sizes {
		bits += float64(8 * (size + congestion.HeaderBytes))
	}
	return bits / d.Seconds()
}

func TestNarrowLinkIsFoundShownAndLeftBehind(t *testing.T) {
	for _, spectate := range []bool{false, true} {
		m := newRestlessMeadow(t, servertest.Config{}, 100)
		c := m.Join(servertest.ClientConfig{FPS: 20, Spectate: spectate, Link: servertest.Link{RTT: 100 * ms}})
		m.Run(2 * time.Second)
		full := m.bitsSent(2 * time.Second)
		require.Greater(t, full, 70_000.0)
		require.Zero(t, c.Stats().RateLimit)

		c.SetLink(servertest.Link{RTT: 100 * ms, DownRate: 48_000, Queue: 500 * ms})
		m.Run(7 * time.Second)
		before := c.Stats()
		assert.InDelta(t, 44_000, m.bitsSent(10*time.Second), 4000)
		assert.Greater(t, c.Stats().Snapshots-before.Snapshots, uint64(170), "stones are deferred before snapshots are skipped")
		assert.Less(t, c.Stats().RTT, 220*ms)
		assert.InDelta(t, 48_000, c.Stats().RateLimit, 20_000)
		if !spectate {
			assert.InDelta(t, 48_000, m.Sim().Session.Roster()[0].RateLimit, 20_000)
			assert.Greater(t, m.counts().RateLimited, uint64(10))
		}

		c.SetLink(servertest.Link{RTT: 100 * ms})
		m.Run(10 * time.Second)
		assert.InEpsilon(t, full, m.bitsSent(2*time.Second), 0.05)
		assert.Zero(t, c.Stats().RateLimit)
		assert.Zero(t, c.Stats().Reconnects+c.Stats().FullSnapshots)
	}
}

func TestSlowFramesAndPausesAreNoNarrowLink(t *testing.T) {
	m := newRestlessMeadow(t, servertest.Config{}, 60)
	c := m.Join(servertest.ClientConfig{FPS: 7, Link: servertest.Link{RTT: 100 * ms}})
	for _, pause := range []func(time.Duration){c.Stall, c.Outage, m.Stall} {
		pause(1200 * ms)
		m.Run(3 * time.Second)
	}
	m.Run(time.Minute) // the client's stamps wrap
	assert.Zero(t, m.counts().RateLimited+m.counts().DatagramLimited)
}

func TestFramesLongerThanAnAcknowledgementReachesAreNoLoss(t *testing.T) {
	for _, loss := range []float64{0, 0.1} {
		m := newRestlessMeadow(t, servertest.Config{TickRate: 128}, 60)
		c := m.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms, Loss: loss}})
		for range 10 {
			c.Stall(570 * ms)
			m.Run(580 * ms)
			require.Zero(t, c.Stats().RateLimit, "at a loss of %v", loss)
		}
	}
}

func TestCeilingHoldsWhateverTheClientSays(t *testing.T) {
	m := newRestlessMeadow(t, servertest.Config{MaxRate: 40_000}, 100)
	c := m.Join(servertest.ClientConfig{FPS: 20, Link: servertest.Link{RTT: 100 * ms}})
	assert.InEpsilon(t, 40_000, m.bitsSent(10*time.Second), 0.03)

	claimed := 0
	cheat{head: func(head *wire.InputHead) {
		claimed++
		head.Stamp, head.AckHeld, head.Ack.Earlier = wire.Stamp(-claimed*40), 0, math.MaxUint16
	}}.start(m.Server, c)
	assert.Less(t, m.bitsSent(10*time.Second), 41_000.0)
	assert.Greater(t, claimed, 100)
	assert.Greater(t, m.counts().RateLimited, uint64(15))
}

func TestEventsThatFitTheLinkKeepUpBesideACrowd(t *testing.T) {
	m := newRestlessMeadow(t, servertest.Config{}, 100)
	c := m.Join(servertest.ClientConfig{FPS: 20, Link: servertest.Link{RTT: 100 * ms, DownRate: 40_000, Queue: 500 * ms}})
	m.Run(3 * time.Second)
	serials := readNotices(c)
	const perTick, ticks = 12, 300 // about two fifths of the link
	for i := range perTick * ticks {
		if m.notices.Broadcast(notice{Serial: uint32(i)}); i%perTick == 0 {
			m.RunTicks(1)
		}
	}
	m.Run(1500 * ms)
	assert.True(t, slices.Equal(upTo(perTick*ticks), *serials), "%d came", len(*serials))
}

func TestPathThatDropsLargeDatagramsCanJoin(t *testing.T) {
	for _, over := range []servertest.Link{{MTU: 1000}, {MTU: 600, RTT: 100 * ms, Loss: 0.05}, {MTU: 600, RTT: 800 * ms}} {
		m := newRestlessMeadow(t, servertest.Config{}, 300)
		c := m.Join(servertest.ClientConfig{FPS: 20, Link: over})
		m.Run(10 * time.Second)
		require.Equal(t, client.Playing, c.Status())
		assert.Equal(t, 301, c.World().Len())
		assert.Zero(t, c.Stats().Reconnects)
		assert.InDelta(t, over.MTU-20, c.Stats().DatagramLimit, 20)
		assert.Equal(t, c.Stats().DatagramLimit, m.Sim().Session.Roster()[0].DatagramLimit)
		assert.NotZero(t, m.counts().DatagramLimited)
	}
}

func TestPathThatNarrowsInMidMatchInterruptsNothing(t *testing.T) {
	m := newRestlessMeadow(t, servertest.Config{}, 300)
	c := m.enter(servertest.Link{RTT: 100 * ms})
	c.OnFrame(func() { require.Equal(t, client.Playing, c.Status()) })
	c.SetLink(servertest.Link{RTT: 100 * ms, MTU: 700})
	m.Run(5 * time.Second)
	assert.InDelta(t, 650, c.Stats().DatagramLimit, 50)
}

type (
	// A cargo is about as large as an entity can be, and a noise as a prediction.
	cargo struct{ Values [96]uint32 }
	noise struct{ Values [50]uint32 }
)

func (m *meadow) loadCargo() (ecs.Entity, *cargo) {
	var load cargo
	for i := range load.Values {
		load.Values[i] = 0x9E3779B1*uint32(i+1) | 1<<30
	}
	e, row := ecs.NewView[struct{ Cargo *cargo }](m.World()).Spawn()
	*row.Cargo = load
	return e, &load
}

func TestLargestEntityGetsThroughTheNarrowestPathBesideEvents(t *testing.T) {
	m := newMeadow(t, servertest.Config{MaxDatagram: 600, MaxRate: 32_000, Setup: func(g *netsys.Game) { netsys.Replicate[cargo](g) }})
	c := m.enter(servertest.Link{RTT: 100 * ms})
	for range 5000 {
		m.notices.Broadcast(notice{})
	}
	e, load := m.loadCargo()
	m.Run(2 * time.Second)
	assert.Equal(t, load, part[cargo](c.World(), e))
	assert.Zero(t, m.Sim().Gate.Drops().Total())
}

func TestEntityThatFitsNoDatagramHoldsNoOtherUp(t *testing.T) {
	type noisy struct{ Noise *noise }
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[cargo](g)
		netsys.ReplicateToOwner[noise](g)
		netsys.Predict(g, func(s netsys.Step, _ stick, n noisy) {
			for i := range n.Noise.Values {
				n.Noise.Values[i] = uint32(s.Rand.Uint64())
			}
		})
		g.OnJoin(func(p *netsys.Player) { give(g.World(), p.Controlled(), noise{}) })
	}}, func(c *sim.Config) { c.MaxDatagram = 600 })
	c := m.enter(servertest.Link{RTT: 100 * ms})
	large, _ := m.loadCargo()
	var small []ecs.Entity
	for i := range 20 {
		e, row := ecs.NewView[struct{ Label *label }](m.World()).Spawn()
		row.Label.Number, small = uint32(i), append(small, e)
	}
	m.Run(4 * time.Second)
	require.False(t, c.World().Alive(large))
	for _, e := range small {
		assert.True(t, c.World().Alive(e))
	}
	assert.Equal(t, client.Playing, c.Status())
}

func TestPiledUpEventsLeaveRoomForALargePrediction(t *testing.T) {
	type noisy struct{ Noise *noise }
	setup := func(g *netsys.Game) {
		netsys.ReplicateToOwner[noise](g)
		netsys.Predict(g, func(s netsys.Step, _ stick, n noisy) {
			for i := range n.Noise.Values {
				n.Noise.Values[i] = uint32(s.Rand.Uint64())
			}
		})
		g.OnJoin(func(p *netsys.Player) { give(g.World(), p.Controlled(), noise{}) })
	}
	m := newMeadow(t, servertest.Config{Setup: setup, MaxDatagram: 600, MaxRate: 90_000})
	serials := readNotices(m.enter(servertest.Link{RTT: 100 * ms}))
	for range 3000 {
		m.notices.Broadcast(notice{})
	}
	m.Run(10 * time.Second)
	assert.Zero(t, m.Sim().Gate.Drops().Total())
	assert.Len(t, *serials, 3000)
}
