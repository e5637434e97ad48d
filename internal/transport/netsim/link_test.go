package netsim

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	ms      = time.Millisecond
	spacing = 10 * ms
)

type delivery struct {
	number int
	delay  time.Duration
}

// run sends numbered datagrams through a pipe and returns them as they arrive.
func run(p *Pipe, count int) (got []delivery) {
	drain := func(now time.Duration) {
		for datagram, at, ok := p.Receive(now); ok; datagram, at, ok = p.Receive(now) {
			number := int(binary.LittleEndian.Uint32(datagram))
			got = append(got, delivery{number, at - time.Duration(number)*spacing})
		}
	}
	var datagram [4]byte
	for i := range count {
		binary.LittleEndian.PutUint32(datagram[:], uint32(i))
		p.Send(time.Duration(i)*spacing, datagram[:])
		drain(time.Duration(i) * spacing)
	}
	drain(math.MaxInt64)
	return got
}

func TestLossAndBurstLengthMatchTheConfig(t *testing.T) {
	const count = 200_000
	for _, c := range []struct{ loss, burst, wantRun float64 }{
		{0.05, 0, 1 / 0.95}, {0.2, 1, 1 / 0.8}, {0.05, 4, 4}, {0.3, 10, 10},
	} {
		got := run(NewLink(Config{Loss: c.loss, Burst: c.burst}, 1).Up, count)
		runs, previous := 0, -1
		for _, d := range got {
			if d.number != previous+1 {
				runs++
			}
			previous = d.number
		}
		lost := float64(count - len(got))
		assert.InEpsilon(t, c.loss, lost/count, 0.07, "%+v", c)
		assert.InEpsilon(t, c.wantRun, lost/float64(runs), 0.05, "%+v", c)
	}
	assert.Empty(t, run(NewLink(Config{Loss: 1, Burst: 3}, 1).Up, 100))
}

func TestRTTIsSplitByUpShare(t *testing.T) {
	for share, up := range map[float64]time.Duration{0: 50 * ms, 0.75: 75 * ms, 1: 100 * ms} {
		l := NewLink(Config{RTT: 100 * ms, UpShare: share}, 1)
		assert.Equal(t, []delivery{{0, up}}, run(l.Up, 1))
		assert.Equal(t, []delivery{{0, 100*ms - up}}, run(l.Down, 1))
	}
}

func TestJitterFillsItsRangeAndNeverGoesNegative(t *testing.T) {
	for rtt, floor := range map[time.Duration]time.Duration{100 * ms: 30 * ms, 10 * ms: 0} {
		low, high := time.Hour, time.Duration(0)
		for _, d := range run(NewLink(Config{RTT: rtt, Jitter: 20 * ms}, 1).Up, 5000) {
			low, high = min(low, d.delay), max(high, d.delay)
		}
		assert.InDelta(t, floor+ms/2, low, float64(ms/2))
		assert.InDelta(t, rtt/2+20*ms-ms/2, high, float64(ms/2))
	}
}

func TestDuplicatesAndReorderingMatchTheConfig(t *testing.T) {
	const count = 50_000
	assert.InEpsilon(t, 0.1*count, len(run(NewLink(Config{Duplicate: 0.1}, 1).Up, count))-count, 0.05)

	late, newest := 0, 0
	for _, d := range run(NewLink(Config{Reorder: 0.1}, 1).Up, count) {
		if d.number < newest {
			late++
		}
		newest = max(newest, d.number)
	}
	assert.InEpsilon(t, 0.1*count, late, 0.05)
}

func TestOutageLosesWhatIsSentDuringIt(t *testing.T) {
	l := NewLink(Config{Outages: []Outage{{Start: spacing, Length: 2 * spacing}}}, 1)
	assert.Equal(t, []delivery{{0, 0}, {3, 0}}, run(l.Up, 4))
	assert.Equal(t, []delivery{{0, 0}, {3, 0}}, run(l.Down, 4))
}

func TestRateDelaysEachDatagramAndAFullQueueDrops(t *testing.T) {
	// With its headers, each datagram takes 16 ms.
	l := NewLink(Config{RTT: 20 * ms, DownRate: 16_000, Queue: 15 * ms}, 1)
	var waits []time.Duration
	l.Down.OnQueue = func(wait time.Duration, dropped bool) {
		assert.Equal(t, wait > 15*ms, dropped)
		waits = append(waits, wait)
	}
	assert.Equal(t, []delivery{{0, 26 * ms}, {1, 32 * ms}, {2, 38 * ms}, {4, 34 * ms}}, run(l.Down, 5))
	assert.Equal(t, []time.Duration{0, 6 * ms, 12 * ms, 18 * ms, 8 * ms}, waits)
	assert.Equal(t, []delivery{{0, 10 * ms}, {1, 10 * ms}}, run(l.Up, 2))
}

func TestDatagramsOverTheMTUVanish(t *testing.T) {
	assert.Len(t, run(NewLink(Config{MTU: 4}, 1).Up, 3), 3)
	assert.Empty(t, run(NewLink(Config{MTU: 3}, 1).Down, 3))
}

func TestSetLeavesDatagramsInFlightAlone(t *testing.T) {
	l := NewLink(Config{RTT: 100 * ms}, 1)
	l.Up.Send(0, []byte("slow"))
	l.Set(Config{RTT: 20 * ms})
	l.Up.Send(0, []byte("fast"))

	_, _, ok := l.Up.Receive(9 * ms)
	require.False(t, ok)
	datagram, _, _ := l.Up.Receive(10 * ms)
	l.Up.Send(time.Second, []byte("next"))
	assert.Equal(t, "fast", string(datagram))
	at, _ := l.Up.Next()
	assert.Equal(t, 50*ms, at)
}

func TestSeedFixesTheResult(t *testing.T) {
	fingerprint := func(seed uint64) uint64 {
		config := Config{RTT: 90 * ms, Jitter: 15 * ms, Loss: 0.1, Burst: 3, Duplicate: 0.05, Reorder: 0.05, UpShare: 0.3}
		hash := fnv.New64a()
		for _, d := range run(NewLink(config, seed).Down, 2000) {
			require.NoError(t, binary.Write(hash, binary.LittleEndian, [2]int64{int64(d.number), int64(d.delay)}))
		}
		return hash.Sum64()
	}
	assert.Equal(t, uint64(0xb76bc521c7774e7b), fingerprint(7))
	assert.NotEqual(t, fingerprint(7), fingerprint(8))
}

func TestFullPipeDrops(t *testing.T) {
	assert.Len(t, run(NewLink(Config{RTT: time.Hour}, 1).Up, MaxInFlight+10), MaxInFlight)
}

func TestSteadyTrafficDoesNotAllocate(t *testing.T) {
	p, datagram, now := NewLink(Config{RTT: 100 * ms}, 1).Up, make([]byte, 500), time.Duration(0)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 100 {
			now += spacing
			p.Send(now, datagram)
			p.Receive(now)
		}
	}))
}

func TestValidateNamesTheSetting(t *testing.T) {
	require.NoError(t, Config{}.Validate())
	for want, config := range map[string]Config{
		"rtt":         {RTT: -1},
		"jitter":      {Jitter: 2 * time.Hour},
		"loss":        {Loss: 5},
		"duplicate":   {Duplicate: math.NaN()},
		"reorder":     {Reorder: -0.1},
		"up-share":    {UpShare: 1.1},
		"down-rate":   {DownRate: 64},
		"up-rate":     {UpRate: -1},
		"queue":       {Queue: -1},
		"mtu":         {MTU: -1},
		"burst is":    {Burst: 0.5},
		"raise burst": {Burst: 2, Loss: 0.9},
		"outage":      {Outages: []Outage{{Start: time.Second}}},
	} {
		assert.ErrorContains(t, config.Validate(), want)
	}
}
