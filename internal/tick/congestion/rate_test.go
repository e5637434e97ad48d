package congestion

import (
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
)

func TestRateSettlesUnderANarrowLinkAndReturns(t *testing.T) {
	for _, narrow := range []netsim.Config{
		{DownRate: 40 * kbit, Queue: 500 * ms},
		{DownRate: 64 * kbit, Queue: 500 * ms, RTT: 100 * ms},
		{DownRate: 20 * kbit, Queue: 500 * ms, RTT: 100 * ms},
		{DownRate: 48 * kbit, Queue: 3 * second, RTT: 300 * ms},
		{DownRate: 48 * kbit, Queue: 500 * ms, RTT: 100 * ms, Jitter: 10 * ms, Loss: 0.05},
	} {
		for _, hz := range []int{20, 60} {
			t.Run(fmt.Sprint(narrow.DownRate, " at ", hz, " Hz"), func(t *testing.T) {
				wide := narrow
				wide.DownRate = 0
				r := newRig(Config{Rate: history.Rate{Hz: hz, Every: 1}}, wide, 1)
				require.Zero(t, r.run(5*second).held())

				r.link.Set(narrow)
				r.run(7*second + narrow.Queue)
				settled := r.run(30 * second)
				assert.Less(t, settled.waits.Summary().Mean, 60.0, "%v", settled)
				assert.Zero(t, settled.dropped)
				assert.InDelta(t, 0.92, settled.bits()/float64(narrow.DownRate), 0.08)
				rate, _ := r.limits()
				assert.NotZero(t, rate)

				r.link.Set(wide)
				r.run(10 * second)
				assert.Zero(t, r.run(5*second).held())
				rate, _ = r.limits()
				assert.Zero(t, rate)
			})
		}
	}
}

func TestLinkThatDropsWithoutQueueingIsFound(t *testing.T) {
	shallow := newRig(Config{}, netsim.Config{RTT: 100 * ms, DownRate: 48 * kbit, Queue: 20 * ms}, 1)
	policed := newRig(Config{}, netsim.Config{RTT: 100 * ms}, 1)
	policed.policer = 48 * kbit / 8
	for _, r := range []*rig{shallow, policed} {
		r.run(10 * second)
		settled := r.run(30 * second)
		assert.Less(t, settled.dropped, settled.sent/12, "%v", settled)
		assert.Greater(t, settled.bits(), 33.0*kbit)

		r.link.Set(netsim.Config{RTT: 100 * ms, Loss: 0.2})
		r.policer = 0
		r.run(20 * second)
		assert.Zero(t, r.run(5*second).held(), "the random loss that followed")
	}
}

func TestOtherTroubleDoesNotLowerTheRate(t *testing.T) {
	for name, over := range map[string]netsim.Config{
		"random loss":      {RTT: 100 * ms, Loss: 0.2},
		"heavy loss":       {RTT: 200 * ms, Loss: 0.4, Jitter: 10 * ms},
		"bursts":           {RTT: 200 * ms, Loss: 0.2, Burst: 4},
		"jitter":           {RTT: 200 * ms, Jitter: 40 * ms},
		"reordering":       {RTT: 100 * ms, Reorder: 0.2, Duplicate: 0.1},
		"an outage":        {RTT: 100 * ms, Outages: []netsim.Outage{{Start: 10 * second, Length: 1500 * ms}}},
		"a queue going up": {RTT: 100 * ms, UpRate: 10 * kbit, Queue: second},
	} {
		for seed := range uint64(4) {
			assert.Zero(t, newRig(Config{}, over, seed).run(time.Minute).held(), "%s, seed %d", name, seed)
		}
	}
}

func TestExtremeJitterSeldomLowersTheRate(t *testing.T) {
	for seed := range uint64(4) {
		r := newRig(Config{}, netsim.Config{RTT: 300 * ms, Jitter: 100 * ms, Loss: 0.05}, seed)
		r.run(15 * second)
		assert.Less(t, r.run(time.Minute).held(), 0.05, "seed %d", seed)
	}
}

func TestJoinOverANarrowLinkIsLimitedWithinASecond(t *testing.T) {
	r := newRig(Config{}, netsim.Config{RTT: 100 * ms, DownRate: 48 * kbit, Queue: 500 * ms}, 1)
	r.demand = crowded
	r.run(650 * ms)
	rate, _ := r.limits()
	assert.InDelta(t, 36*kbit, rate, 12*kbit)
}

func TestDriftingClockIsNoQueue(t *testing.T) {
	r := newRig(Config{}, netsim.Config{RTT: 100 * ms}, 1)
	r.clock = func(t time.Duration) time.Duration { return t + t/2000 }
	assert.Zero(t, r.run(3*time.Minute).held())
}

func TestLongerRouteCostsOnlyAMoment(t *testing.T) {
	r := newRig(Config{}, netsim.Config{RTT: 40 * ms}, 1)
	r.run(5 * second)
	r.link.Set(netsim.Config{RTT: 300 * ms})
	r.run(2 * second)
	assert.Zero(t, r.run(20*second).held())
}

func TestCeilingIsUsedAndNeverPassed(t *testing.T) {
	r := newRig(Config{MaxRate: 40 * kbit}, netsim.Config{RTT: 100 * ms}, 1)
	assert.InEpsilon(t, 40*kbit, r.run(time.Minute).bits(), 0.005)
	rate, _ := r.limits()
	assert.Equal(t, 40*kbit, rate)
}

func TestSteadyTrafficDoesNotAllocate(t *testing.T) {
	p, tick := NewPath(Config{Rate: history.Rate{Hz: 20, Every: 1}, MaxDatagram: 1200}), history.Tick(10)
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		tick++
		idleTick(&p, tick)
	}))
}

func idleTick(p *Path, tick history.Tick) {
	now := time.Duration(tick) * 50 * ms
	p.Acknowledge(now, snapshot.Ack{Tick: tick - 3, Earlier: 0xFFFF}, now)
	if p.Ready(now) {
		p.Sent(now, tick, p.Sizes(now, 100*ms).Most/3)
	}
}

func BenchmarkUnlimitedClient(b *testing.B) {
	p := NewPath(Config{Rate: history.Rate{Hz: 20, Every: 1}, MaxDatagram: 1200})
	for tick := history.Tick(10); b.Loop(); tick++ {
		idleTick(&p, tick)
	}
}

// FuzzLyingClient says anything at all about what it got and when, and reconnects at will.
func FuzzLyingClient(f *testing.F) {
	f.Add([]byte{1, 0xFF, 0xFF, 0, 0})
	f.Add([]byte("\x01\x55\x55\x10\x00\x02\x00\x00\xFF\x7F\x00\xAA\xAA\x00\x80\xFF\x00\x00\x00\x00\x01\xFF\xFF\x90\x01"))
	f.Fuzz(func(t *testing.T, script []byte) {
		const ceiling, largest, ticks = 64 * kbit, 1000, 400
		if len(script) < 5 {
			return
		}
		p := NewPath(Config{Rate: history.Rate{Hz: 20, Every: 1}, MaxRate: ceiling, MaxDatagram: largest})
		var received, last time.Duration
		bytes := 0
		for tick := range history.Tick(ticks) {
			now, step := time.Duration(tick)*50*ms, script[int(tick)%(len(script)/5)*5:]
			if received += time.Duration(int16(binary.LittleEndian.Uint16(step[3:]))) * ms; step[0] == 0xFF {
				p.Reconnected()
			}
			p.Acknowledge(now, snapshot.Ack{Tick: tick - history.Tick(int8(step[0])), Earlier: binary.LittleEndian.Uint16(step[1:])}, received)
			if require.Less(t, now-last, 400*ms); p.Ready(now) {
				sizes := p.Sizes(now, 100*ms)
				require.IsNonDecreasing(t, []int{smallestShare, sizes.Share, sizes.Most, sizes.Datagram, largest})
				require.GreaterOrEqual(t, sizes.Datagram, link.MinDatagram)
				p.Sent(now, tick, sizes.Most)
				bytes, last = bytes+sizes.Most+HeaderBytes, now
			}
		}
		require.LessOrEqual(t, bytes, ceiling/8*ticks/20+largest+HeaderBytes)
	})
}

func TestAPathIsCleanOnlyAfterALongRunWithNoLoss(t *testing.T) {
	r := newRig(Config{}, netsim.Config{RTT: 100 * ms}, 1)
	r.run(2 * second)
	assert.False(t, r.Clean())
	r.run(6 * second)
	assert.True(t, r.Clean())

	r.link.Set(netsim.Config{RTT: 100 * ms, Loss: 0.05})
	r.run(4 * second)
	for range 100 {
		r.run(second / 2)
		require.False(t, r.Clean())
	}
}
