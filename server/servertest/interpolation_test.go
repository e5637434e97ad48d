package servertest_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/server/servertest"
)

func TestMotionIsSmoothAtAnyTickSnapshotAndFrameRate(t *testing.T) {
	for _, rate := range []history.Rate{{Hz: 1, Every: 1}, {Hz: 20, Every: 1}, {Hz: 20, Every: 20}, {Hz: 60, Every: 1}, {Hz: 60, Every: 3}, {Hz: 128, Every: 1}, {Hz: 128, Every: 7}} {
		for _, fps := range []int{10, 60, 240} {
			if !workload.Full() && fps != 60 {
				continue
			}
			t.Run(fmt.Sprintf("%d Hz, every %d, %d fps", rate.Hz, rate.Every, fps), func(t *testing.T) {
				m := newMeadow(t, servertest.Config{TickRate: rate.Hz, SnapshotEvery: rate.Every})
				c := m.Join(servertest.ClientConfig{FPS: fps, Link: servertest.Link{RTT: 100 * ms}})
				e := m.launch(geom.Vec3{}, geom.Vec3{X: walkSpeed})
				client.SetInput(c.Client, stick{DX: 1})
				m.Run(2*time.Second + 6*rate.Interval())
				clear(m.steps)
				before := c.Stats()
				var own, remote []float32
				c.OnFrame(func() {
					own, remote = append(own, spot(c.World(), c.Controlled()).X), append(remote, spot(c.World(), e).X)
				})
				m.Run(4 * time.Second)

				stride := walkSpeed / float64(fps)
				for _, xs := range [][]float32{own, remote} {
					least, most := strides(xs)
					assert.InDelta(t, stride, least, 0.06*stride+0.011)
					assert.InDelta(t, stride, most, 0.06*stride+0.011)
				}
				requireEachInputOnceAndInOrder(t, m.steps[c.Player()])
				assert.InDelta(t, 4*rate.Hz, len(m.steps[c.Player()]), 1+0.1*float64(rate.Hz))
				assert.InDelta(t, 4*rate.Hz/rate.Every, c.Stats().Snapshots-before.Snapshots, 1.5)
				assert.Equal(t, before.Corrections, c.Stats().Corrections)
				assert.Zero(t, c.Stats().Resyncs)
			})
		}
	}
}

func TestOneLostSnapshotIsBridgedAtAnyRate(t *testing.T) {
	for _, rate := range []history.Rate{{Hz: 1, Every: 1}, {Hz: 3, Every: 1}, {Hz: 20, Every: 1}, {Hz: 20, Every: 10}} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			m := newMeadow(t, servertest.Config{TickRate: rate.Hz, SnapshotEvery: rate.Every})
			e := m.launch(geom.Vec3{}, geom.Vec3{X: 1.2})
			c := m.enter(servertest.Link{RTT: 40 * ms})
			m.Run(5*rate.Interval() + ms)
			xs := film(c, e)
			m.cutOneWay(c.Sim().Link.Down, 40*ms, rate.Interval())
			m.Run(6 * rate.Interval())

			least, most := strides(*xs)
			assert.InDelta(t, 0.02, least, 0.005)
			assert.InDelta(t, 0.02, most, 0.005)
			assert.Zero(t, c.Stats().Resyncs)
		})
	}
}

func TestFivePercentLossShowsNoArtifact(t *testing.T) {
	for _, rtt := range []time.Duration{20 * ms, 100 * ms, 200 * ms} {
		m := newMeadow(t, servertest.Config{})
		lossy := servertest.Link{RTT: rtt, Jitter: 10 * ms, Loss: 0.05}
		runner, watcher := m.enter(lossy), m.enter(lossy)
		client.SetInput(runner.Client, stick{DX: 1})
		client.SetInput(watcher.Client, stick{DX: 1})
		m.Run(4 * time.Second)
		xs := []float32{}
		watcher.OnFrame(func() { xs = append(xs, spot(watcher.World(), runner.Controlled()).X) })
		m.Run(30 * time.Second)

		jerks := 0
		for i := 1; i < len(xs); i++ {
			if math.Abs(float64(xs[i]-xs[i-1])-0.1) > 0.05 {
				jerks++
			}
		}
		assert.Less(t, measure.Share(jerks, len(xs)), 0.03, "at %v", rtt)
		assert.Zero(t, runner.Stats().Corrections+m.counts().InputsLost)
	}
}

func TestViewDelayGrowsOnABadLinkAndComesBack(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	e := m.launch(geom.Vec3{}, geom.Vec3{X: 10})
	c := m.enter(servertest.Link{RTT: 100 * ms})
	m.RunTicks(1)
	assert.InDelta(t, 100*ms, c.Stats().ViewDelay, float64(2*ms))
	assert.InDelta(t, 1.5, spot(m.World(), e).X-spot(c.World(), e).X, 0.2, "two snapshots and half the round trip behind")

	for _, bad := range []servertest.Link{{RTT: 100 * ms, Loss: 0.25}, {RTT: 100 * ms, Jitter: 40 * ms}} {
		c.SetLink(bad)
		m.Run(15 * time.Second)
		assert.Greater(t, c.Stats().ViewDelay, 125*ms)
		assert.Less(t, c.Stats().ViewDelay, 160*ms)
		c.SetLink(servertest.Link{RTT: 100 * ms})
		m.Run(20 * time.Second)
		assert.InDelta(t, 100*ms, c.Stats().ViewDelay, float64(2*ms))
	}
}

func TestClockIsFoundBeforeTheFirstInputAndThenTracked(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	m.Run(time.Minute)
	c := m.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 60 * ms, Jitter: 5 * ms}})
	assert.GreaterOrEqual(t, c.Stats().PacketsDown-c.Stats().Snapshots, uint64(1+10), "a welcome and ten timed round trips")
	requireInStep := func() {
		t.Helper()
		var off time.Duration
		c.OnFrame(func() { off = c.ServerTime() - (m.Now() + 50*ms) }) // tick 1 ran at time zero
		m.Run(20 * ms)
		require.Less(t, off.Abs(), 6*ms)
	}
	requireInStep()
	for _, rtt := range []time.Duration{160 * ms, 700 * ms, 20 * ms} {
		c.SetLink(servertest.Link{RTT: rtt})
		m.Run(10 * time.Second)
		requireInStep()
		assert.InDelta(t, 20*ms, c.Stats().InputSlack, float64(45*ms))
		assert.Positive(t, c.Stats().InputSlack)
	}
}

func TestClientReportsItsLinkAndBuffers(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	sizes := m.weighUpdates()
	c := m.enter(servertest.Link{RTT: 120 * ms, Jitter: 20 * ms, Loss: 0.1})
	var depth, span measure.Series
	c.OnFrame(func() {
		depth.Add(float64(c.Stats().BufferDepth))
		span.Add(c.Stats().BufferSpan.Seconds())
	})
	m.Run(30 * time.Second)

	stats, sent := c.Stats(), 0
	for _, size := range *sizes {
		sent += size
	}
	assert.InDelta(t, 120*ms, stats.RTT, float64(12*ms))
	assert.InDelta(t, 10*ms, stats.Jitter, float64(3*ms))
	assert.InDelta(t, 0.1, stats.LossDown, 0.05)
	assert.InDelta(t, 0.1, stats.LossUp, 0.05)
	assert.InEpsilon(t, 0.9*float64(sent), stats.BytesDown, 0.06)
	assert.Greater(t, stats.BytesUp, link.Overhead*stats.PacketsUp)
	assert.InDelta(t, 2.4, depth.Summary().Mean, 0.5)
	assert.InDelta(t, 0.11, span.Summary().Mean, 0.03)
}
