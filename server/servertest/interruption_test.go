package servertest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestPlayResumesAfterAnyInterruption(t *testing.T) {
	const rtt = 80 * ms
	kinds := map[string]func(*meadow, *servertest.Client, time.Duration){
		"client stall": func(_ *meadow, c *servertest.Client, d time.Duration) { c.Stall(d) },
		"server stall": func(m *meadow, _ *servertest.Client, d time.Duration) { m.Stall(d) },
		"outage":       func(_ *meadow, c *servertest.Client, d time.Duration) { c.Outage(d) },
		"nothing up":   func(m *meadow, c *servertest.Client, d time.Duration) { m.cutOneWay(c.Sim().Link.Up, rtt, d) },
		"nothing down": func(m *meadow, c *servertest.Client, d time.Duration) { m.cutOneWay(c.Sim().Link.Down, rtt, d) },
	}
	lengths := []time.Duration{80 * ms, 200 * ms, 300 * ms, 700 * ms, 1900 * ms, 2100 * ms, 5 * time.Second, 11 * time.Second}
	if !workload.Full() {
		lengths = []time.Duration{200 * ms, 5 * time.Second}
	}
	for name, interrupt := range kinds {
		for _, hz := range []int{20, 128} {
			for _, length := range lengths {
				t.Run(fmt.Sprintf("%s for %v at %d Hz", name, length, hz), func(t *testing.T) {
					m := newMeadow(t, servertest.Config{TickRate: hz})
					c := m.Join(servertest.ClientConfig{Bot: pacing, Link: servertest.Link{RTT: rtt}})
					m.Run(2 * time.Second)
					window, own := history.Rate{Hz: hz}.Redundancy(), c.Controlled()
					made, shown := c.Sim().Inputs(), c.Sim().RenderTime().From
					c.OnFrame(func() {
						require.LessOrEqual(t, c.Sim().Inputs()-made, int64(window), "inputs in one frame")
						require.GreaterOrEqual(t, c.Sim().RenderTime().From, shown, "the render time went back")
						made, shown = c.Sim().Inputs(), c.Sim().RenderTime().From
					})
					interrupt(m, c, length)
					m.Run(length - ms)
					ticks := m.Game().Now().Number
					m.Run(2 * ms)
					assert.LessOrEqual(t, int(m.Game().Now().Number-ticks), hz/10+3, "ticks in a row")
					m.Run(1500 * ms)

					require.Equal(t, client.Playing, c.Status(), "%v", c.Err())
					assert.InDelta(t, 2*time.Second/time.Duration(hz), c.Stats().ViewDelay, float64(55*ms))
					assert.Positive(t, c.Stats().BufferDepth)
					before, corrections := m.counts(), c.Stats().Corrections
					clear(m.steps)
					m.Run(2 * time.Second)

					stats := c.Stats()
					assert.Equal(t, own, c.Controlled())
					assert.LessOrEqual(t, stats.Resyncs, uint64(1))
					assert.LessOrEqual(t, stats.FullSnapshots, uint64(1))
					assert.LessOrEqual(t, stats.Reconnects, uint64(1))
					assert.Zero(t, stats.UnexplainedCorrections)
					assert.Zero(t, m.counts().InputsExcess, "an honest player is not counted as a cheat")
					assert.Equal(t, corrections, stats.Corrections)
					assert.Equal(t, before.HeldTicks, m.counts().HeldTicks)
					assert.Less(t, stats.InputSlack, 80*ms, "no backlog of inputs stays")
					requireEachInputOnceAndInOrder(t, m.steps[c.Player()])
					if name == "server stall" {
						assert.Equal(t, []string{"join 1"}, m.hooks, "the server does not blame its players")
						assert.Zero(t, m.counts().DroppedPackets)
					}
				})
			}
		}
	}
}

func TestServerStallDoesNotUndoWhatWasShown(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{RTT: 40 * ms})
	var e ecs.Entity
	m.Do(func(netsys.Tick) { e = m.launch(geom.Vec3{}, geom.Vec3{X: 1}) })
	m.Stall(time.Second)
	c.OnFrame(func() { require.NotContains(t, slices.Collect(c.Vanished()), e) })
	m.Run(2 * time.Second)
	assert.True(t, c.World().Alive(e))
}

func TestNewAddressKeepsTheConnection(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.Join(servertest.ClientConfig{Bot: pacing, Link: servertest.Link{RTT: 100 * ms}})
	c.OnFrame(func() { require.Equal(t, client.Playing, c.Status()) })
	for range 3 {
		m.Run(time.Second)
		c.ChangeAddress()
	}
	m.Run(3 * time.Second)
	assert.Zero(t, c.Stats().Reconnects+c.Stats().Corrections+m.counts().InputsLost)
}
