package replica_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/tick/serialize"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

const ms = time.Millisecond

// A clockRig is an empty game with one client, whose server can skip snapshots.
type clockRig struct {
	*sim.Sim
	client *sim.Client
	// skip says in which ticks the server sends nothing, while the rig watches.
	skip func(tick history.Tick) bool
}

func newClockRig(t *testing.T, low bool, config sim.ClientConfig) *clockRig {
	t.Helper()
	r := &clockRig{}
	setup := func(core *game.Game) {
		g := (*netsys.Game)(core)
		g.SetSync(netsys.Sync{LowLatency: low})
		netsys.Replicate[components.Transform](g)
		netsys.Predict(g, func(netsys.Step, components.Input, struct{ Body *components.Transform }) {})
	}
	var err error
	r.Sim, err = sim.New(sim.Config{Seed: 1, Session: session.Config{Setup: setup, MaxSpectators: 1}})
	require.NoError(t, err)
	r.client, err = r.Join(config)
	require.NoError(t, err)
	r.Run(4 * time.Second)
	return r
}

// mute has the pipeline give its batch to another serializer than the one that it runs, which then seals nothing.
func (r *clockRig) mute() (undo func()) {
	p := r.Session.Pipeline()
	running := p.Serializer
	running.Out, p.Serializer = nil, &serialize.System{}
	return func() { p.Serializer = running }
}

// A clockLog is what the frames and inputs of a stretch of time showed.
type clockLog struct {
	delay, queue          measure.Series
	extrapolated, clamped int
}

func (r *clockRig) watch(d time.Duration) *clockLog {
	log := &clockLog{}
	r.client.AfterFrame = func() {
		log.delay.Add(float64(r.client.Stats().ViewDelay))
		if at := r.client.RenderTime(); at.To == at.From && at.At > at.From.Instant() {
			log.extrapolated++
		}
	}
	r.AroundTick = func(tick func()) {
		g := r.Session.Game()
		if r.skip != nil && r.skip(g.Now()+1) {
			defer r.mute()()
		}
		tick()
		for _, move := range r.Session.Turn().Moves {
			log.queue.Add(float64(g.Terms().Rate.Time(g.Now()) - move.Aim.Arrival))
			if move.Aim.Clamp != rewind.NotClamped {
				log.clamped++
			}
		}
	}
	r.Run(d)
	r.client.AfterFrame, r.AroundTick = nil, nil
	return log
}

func TestLowLatencyDrawsOneIntervalBehindAndSendsInputsLater(t *testing.T) {
	queue := map[bool]float64{}
	for low, want := range map[bool]time.Duration{false: 100 * ms, true: 51 * ms} {
		// At this frame rate an input hardly waits for its frame, and the margin is what is left.
		r := newClockRig(t, low, sim.ClientConfig{Link: netsim.Config{RTT: 80 * ms}, FPS: 500})
		held := r.Session.Status().HeldTicks
		log := r.watch(2 * time.Second)
		assert.InDelta(t, want, log.delay.Summary().Mean, float64(ms))
		assert.Zero(t, log.extrapolated+log.clamped)
		assert.Equal(t, held, r.Session.Status().HeldTicks)
		queue[low] = log.queue.Summary().Mean
	}
	assert.Less(t, queue[true], queue[false])
}

func TestLowLatencyLeavesASpectatorsDelayAlone(t *testing.T) {
	r := newClockRig(t, true, sim.ClientConfig{Role: link.Spectator})
	assert.InDelta(t, 100*ms, r.client.Stats().ViewDelay, float64(ms))
}

func TestLowLatencyGivesWayToLossAndComesBack(t *testing.T) {
	r := newClockRig(t, true, sim.ClientConfig{})
	for _, c := range []struct {
		link        netsim.Config
		least, most time.Duration
	}{
		{netsim.Config{Jitter: 10 * ms}, 58 * ms, 66 * ms},
		{netsim.Config{Loss: 0.05}, 70 * ms, 100 * ms},
		{netsim.Config{Loss: 0.25}, 140 * ms, 151 * ms},
		{netsim.Config{}, 50 * ms, 55 * ms},
	} {
		c.link.RTT = 80 * ms
		r.client.Link.Set(c.link)
		r.Run(25 * time.Second)
		mean := time.Duration(r.watch(20 * time.Second).delay.Summary().Mean)
		assert.True(t, c.least < mean && mean < c.most, "%v on %+v", mean, c.link)
	}
	assert.Zero(t, r.client.Stats().Resyncs)
}

func TestClientInterpolatesBetweenTheSnapshotsThatTheServerDoesNotSkip(t *testing.T) {
	for name, c := range map[string]struct {
		skip   func(history.Tick) bool
		excess time.Duration
	}{
		"18 a second":       {func(n history.Tick) bool { return n%10 == 0 }, 50 * ms},
		"8 a second uneven": {func(n history.Tick) bool { return n%5 != 0 && n%5 != 2 }, 100 * ms},
		"4 a second":        {func(n history.Tick) bool { return n%5 != 0 }, 200 * ms},
	} {
		for _, low := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", low ", low), func(t *testing.T) {
				r := newClockRig(t, low, sim.ClientConfig{Link: netsim.Config{RTT: 60 * ms}})
				usual := r.client.Stats().ViewDelay
				r.skip = c.skip
				widening := r.watch(5 * time.Second)
				narrow := r.watch(5 * time.Second)
				assert.Zero(t, narrow.extrapolated)
				assert.InDelta(t, min(usual+c.excess, max(150*ms, 51*ms+c.excess)), narrow.delay.Summary().Mean, float64(2*ms))
				assert.Zero(t, r.client.Stats().LossDown)

				r.skip = nil
				back := r.watch(7 * time.Second)
				assert.InDelta(t, usual, r.client.Stats().ViewDelay, float64(ms))
				assert.Zero(t, widening.clamped+narrow.clamped+back.clamped, "the server believes the longer delay")
				assert.Zero(t, r.client.Stats().Resyncs)
			})
		}
	}
}

func TestLostSnapshotsAreNotTakenForSkippedOnes(t *testing.T) {
	r := newClockRig(t, false, sim.ClientConfig{Link: netsim.Config{RTT: 80 * ms}})
	for i := range 4 {
		r.client.Link.Set(netsim.Config{RTT: 80 * ms, Outages: []netsim.Outage{{Start: r.Now() + ms, Length: 50 * ms}}})
		assert.InDelta(t, 100*ms, r.watch(time.Second).delay.Summary().Max, float64(ms), "loss %d", i)
	}
	assert.Positive(t, r.client.Stats().LossDown)
}
