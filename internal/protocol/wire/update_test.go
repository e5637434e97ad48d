package wire_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
)

var heads = []wire.UpdateHead{
	{Tick: wrap - 1, Player: math.MaxUint32},
	{Tick: wrap, Age: 1, Started: true, Applied: wrap - 300, Skew: -time.Second},
	{
		Tick: wrap + 1, Age: 1024, Skew: time.Hour, Started: true, Applied: wrap + 2, LossPercent: 100,
		Echo: wire.Echo{Valid: true, Stamp: 65535, Held: 49 * time.Millisecond, Slack: -12 * time.Millisecond, Input: wrap - 1},
	},
	{Tick: wrap - 5 + 1024, Age: 1024, Started: true, Applied: wrap - 5 + 1024},
	{Tick: wrap + 1_000_000, Player: 1, Started: true, Applied: wrap - 30000},
	{
		Tick: wrap, Age: 3, Started: true, Applied: wrap + 2, LossPercent: 1,
		Echo: wire.Echo{Valid: true, Held: 30 * time.Millisecond, Slack: 30 * time.Millisecond, Input: wrap + 2},
	},
}

func headBytes(h wire.UpdateHead) []byte {
	var w bitio.Writer
	h.Write(&w)
	return w.Bytes()
}

func readHead(payload []byte) (wire.UpdateHead, bool) {
	r := bitio.NewReader(payload)
	h := wire.ReadUpdateHead(&r, wrap-5, wrap+5)
	return h, !r.Failed()
}

func TestUpdateHeadRoundTripsAcrossTheWrap(t *testing.T) {
	for _, sent := range heads {
		payload := headBytes(sent)
		got, ok := readHead(payload)
		assert.True(t, ok)
		assert.Equal(t, sent, got)
		_, ok = readHead(payload[:len(payload)-1])
		assert.False(t, ok)
	}
}

func TestUsualUpdateHeadTakesEightBytes(t *testing.T) {
	assert.Len(t, headBytes(heads[len(heads)-1]), 8)
}

func TestTailCarriesTheLimitsInTheBitsThatItReserves(t *testing.T) {
	for _, sent := range []wire.UpdateTail{{}, {RateLimit: 48_000}, {DatagramLimit: 600}, {RateLimit: 1_000_000_000, DatagramLimit: 1399}} {
		sent.Reach = float32(math.Inf(1))
		var w bitio.Writer
		sent.Write(&w, wire.TailParts{})
		assert.Equal(t, sent.LimitBits(), w.Len())
		r := bitio.NewReader(w.Bytes())
		assert.Equal(t, sent, wire.ReadUpdateTail(&r, wire.TailParts{}))
	}
}

func TestAbsurdTimesAreClampedAndNeverWrap(t *testing.T) {
	sent := heads[2]
	sent.Echo.Held, sent.Echo.Slack = 1000*time.Hour, -1000*time.Hour
	got, _ := readHead(headBytes(sent))
	assert.Equal(t, 65535*time.Millisecond, got.Echo.Held)
	assert.Equal(t, -time.Minute, got.Echo.Slack)
}

func TestExactStateIsCodedAgainstItsBaseline(t *testing.T) {
	rate := history.Rate{Hz: 20, Every: 1}
	server, client := wire.NewExactRing(rate, 9), wire.NewExactRing(rate, 9)
	send := func(tick, age history.Tick, exact ...int32) (bits int, held bool) {
		exact = append(make([]int32, 6), exact...)
		var w bitio.Writer
		head := wire.UpdateHead{Tick: tick, Age: age}
		server.Write(&w, &head, exact)
		r, got := bitio.NewReader(w.Bytes()), make([]int32, 9)
		if held = client.Read(&r, &head, got); held {
			require.Equal(t, exact, got)
			client.Keep(tick, got)
		}
		return w.Len(), held
	}
	_, held := send(wrap-1, 0, math.MinInt32, math.MaxInt32, 7)
	assert.True(t, held)
	for age := history.Tick(1); age < rate.Baselines(); age++ {
		_, held = send(wrap-1+age, age, math.MaxInt32, math.MinInt32, int32(age))
		require.True(t, held)
	}
	bits, held := send(wrap-1+rate.Baselines(), rate.Baselines(), math.MinInt32, math.MaxInt32, 7)
	assert.True(t, held)
	assert.Equal(t, 3, bits, "an unchanged header is one bit, and so is each other word")

	_, held = send(wrap+rate.Baselines(), 1, math.MinInt32, 1, 2)
	assert.True(t, held)

	_, held = send(wrap+100, 1, 0, 0, 0)
	assert.False(t, held, "that snapshot never came")
}

func FuzzUpdateHead(f *testing.F) {
	for _, h := range heads {
		f.Add(append(headBytes(h), 0))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		r := bitio.NewReader(payload)
		h := wire.ReadUpdateHead(&r, wrap-5, wrap+5)
		ring := wire.NewExactRing(history.Rate{Hz: 20, Every: 1}, 9)
		ring.Read(&r, &h, make([]int32, 9))
		require.GreaterOrEqual(t, h.Age, history.Tick(0))
		require.LessOrEqual(t, h.LossPercent, uint8(100))

		again, ok := readHead(headBytes(h))
		require.True(t, ok)
		again.Echo.Held, again.Echo.Slack = h.Echo.Held, h.Echo.Slack // Write clamps these
		require.Equal(t, h, again)
	})
}

func FuzzUpdateTail(f *testing.F) {
	tailBytes := func(tail wire.UpdateTail, parts wire.TailParts) []byte {
		var w bitio.Writer
		tail.Write(&w, parts)
		return w.Bytes()
	}
	f.Add(tailBytes(wire.UpdateTail{}, wire.TailParts{}), false, false)
	f.Add(tailBytes(wire.UpdateTail{Reach: 12, Events: 7, RateLimit: 48_000, DatagramLimit: 600}, wire.TailParts{Reach: true, Events: true}), true, true)
	f.Fuzz(func(t *testing.T, payload []byte, reach, events bool) {
		r, parts := bitio.NewReader(payload), wire.TailParts{Reach: reach, Events: events}
		tail := wire.ReadUpdateTail(&r, parts)
		if r.Failed() {
			return
		}
		require.GreaterOrEqual(t, tail.Reach, float32(0))
		require.GreaterOrEqual(t, tail.RateLimit, 0)

		r = bitio.NewReader(tailBytes(tail, parts))
		require.Equal(t, tail, wire.ReadUpdateTail(&r, parts))
	})
}
