package servertest_test

import (
	"cmp"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestUpdateHoldsOnlyWhatChanged(t *testing.T) {
	const movers = 64
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{RTT: 100 * ms})
	sizes := m.weighUpdates()
	settled := func() int {
		m.Run(2 * time.Second)
		*sizes = nil
		m.RunTicks(20)
		require.Len(t, *sizes, 20, "one datagram for each snapshot")
		return slices.Max(*sizes)
	}
	empty := settled()
	for i := range 300 {
		m.place(geom.Vec3{X: float32(i) / 10}, uint32(i))
	}
	assert.LessOrEqual(t, settled(), empty+2, "what rests costs nothing")
	for i := range movers {
		m.launch(geom.Vec3{Z: float32(i) / 4}, geom.Direction(geom.Degrees(float32(7*i)), 0).Scale(6))
	}
	assert.Less(t, settled()-empty, movers*48/5)
	assert.EqualValues(t, 3, c.Sim().BaselineAge(), "the newest snapshot whose acknowledgement has come back")
	assert.Zero(t, m.counts().OverBudget)
}

func TestBaselineOlderThanTheWindowGivesAFullSnapshot(t *testing.T) {
	for _, hz := range []int{20, 128} {
		for cut, full := range map[time.Duration]uint64{1400 * ms: 0, 1800 * ms: 1} {
			m := newMeadow(t, servertest.Config{TickRate: hz})
			e := m.place(geom.Vec3{X: 1}, 1)
			c := m.enter(servertest.Link{RTT: 20 * ms})
			m.cutOneWay(c.Sim().Link.Up, 20*ms, cut)
			m.World().Despawn(e)
			m.Run(3 * time.Second)
			assert.Equal(t, full, c.Stats().FullSnapshots, "%v without acknowledgements at %d Hz", cut, hz)
			m.requireSameWorld(c)
		}
	}
}

func TestClientThatLacksItsBaselineAsksForAFullSnapshot(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	e := m.place(geom.Vec3{X: 1}, 1)
	c := m.enter(servertest.Link{RTT: 100 * ms})
	for i := range 10 { // more often than the count of requests can tell apart
		c.Sim().Tracks()[e.Index()].Clear()
		part[label](m.World(), e).Number++
		m.Run(time.Second)
		require.EqualValues(t, i+1, m.counts().Resyncs)
		require.EqualValues(t, i+1, c.Stats().FullSnapshots)
		m.requireSameWorld(c)
	}
}

func TestChecksumMismatchIsCountedAndRepaired(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	e := m.place(geom.Vec3{X: 1}, 1)
	c := m.enter(servertest.Link{RTT: 100 * ms, Loss: 0.1})
	c.Sim().Newest(e).Words()[schema.EngineWords] += 500
	part[label](m.World(), e).Number++
	m.Run(2 * time.Second)

	assert.NotZero(t, c.Stats().ChecksumMismatches)
	assert.EqualValues(t, 1, c.Stats().FullSnapshots)
	m.requireSameWorld(c)
	c.Crash() // or the harness would fail the test for the mismatch
}

func TestLargeWorldFillsInWithinTheDatagramLimit(t *testing.T) {
	limits := []int{1000, 1199, 0, 1201, link.MaxDatagram}
	if !workload.Full() {
		limits = limits[:1]
	}
	for _, limit := range limits {
		m := newMeadow(t, servertest.Config{}, func(c *sim.Config) { c.MaxDatagram = limit })
		for i := range 5000 {
			m.place(geom.Vec3{X: float32(i%70) / 2, Z: float32(i/70) / 3}, uint32(i))
		}
		sizes := m.weighUpdates()
		c := m.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms, Loss: 0.05}})
		assert.Less(t, c.World().Len(), 5000)
		for range 400 {
			m.notices.Broadcast(notice{})
		}
		m.RunUntil(15*time.Second, func() bool { return c.World().Len() == 5001 })

		limit = cmp.Or(limit, 1200)
		assert.LessOrEqual(t, slices.Max(*sizes), min(limit, 1399))
		assert.Greater(t, slices.Max(*sizes), limit-50)
		assert.Zero(t, m.Sim().Gate.Drops()[link.DropOversized])
		assert.NotZero(t, m.counts().OverBudget, "full packets are over the bandwidth budget")
		m.requireSameWorld(c)
	}
}

func TestLargestEntityGetsThroughBesideTheLargestPrediction(t *testing.T) {
	type noise struct{ Values [60]uint32 }
	type cargo struct{ Values [80]uint32 }
	type noisy struct{ Noise *noise }
	m := servertest.NewAdjusted(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[noise](g)
		netsys.Replicate[cargo](g)
		notices, view := netsys.NewEvent[notice](g), ecs.NewView[noisy](g.World())
		netsys.Predict(g, func(s netsys.Step, _ stick, n noisy) {
			for i := range n.Noise.Values {
				n.Noise.Values[i] = uint32(s.Rand.Uint64())
			}
		})
		g.OnJoin(func(p *netsys.Player) {
			e, _ := view.Spawn()
			p.Control(e)
		})
		g.AddSystem(netsys.Gameplay, "chatter", func(netsys.Tick) {
			for range 40 {
				notices.Broadcast(notice{Serial: math.MaxUint32})
			}
		})
	}}, func(c *sim.Config) { c.MaxDatagram = 1000 })
	c := m.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * ms}})
	m.Run(time.Second)
	var load cargo
	for i := range load.Values {
		load.Values[i] = 0x9E3779B1 * uint32(i+1)
	}
	e, row := ecs.NewView[struct{ Cargo *cargo }](m.World()).Spawn()
	*row.Cargo = load
	m.Run(time.Second)

	assert.Equal(t, &load, part[cargo](c.World(), e))
	assert.Zero(t, m.Sim().Gate.Drops()[link.DropOversized])
}

func TestCrowdedPacketsStarveNothingAndNothingFlickers(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	var crowd []ecs.Entity
	for i := range 1000 {
		crowd = append(crowd, m.place(geom.Vec3{X: float32(i % 30), Z: float32(i / 30)}, 0))
		m.Game().SetPriority(crowd[i], netsys.Priority(i%3)+netsys.LowPriority)
	}
	c := m.Join(servertest.ClientConfig{FPS: 20, Link: servertest.Link{RTT: 100 * ms, Loss: 0.05}})
	m.RunUntil(5*time.Second, func() bool { return c.World().Len() == 1001 })
	c.OnFrame(func() { require.Equal(t, 1001, c.World().Len()) })

	before := m.counts()
	var oldest [3]history.Tick // by priority
	for range 200 {
		m.Do(func(tick netsys.Tick) {
			for _, s := range m.stones.All() {
				s.Label.Number = uint32(tick.Rand.Uint64())
			}
		})
		for i, e := range crowd {
			if m.Game().Now().Number > netsys.TickNumber(before.Tick)+60 {
				oldest[i%3] = max(oldest[i%3], c.Sim().Tick()-c.Sim().Newest(e).Tick())
			}
		}
	}
	after := m.counts()
	require.Greater(t, measure.Share(after.Deferred-before.Deferred, after.Due-before.Due), 0.75)
	assert.Less(t, oldest[0], history.Tick(130))
	assert.Less(t, oldest[2], oldest[0]/2)
}
