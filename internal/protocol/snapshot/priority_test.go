package snapshot

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/schema"
)

func TestLargeWorldFillsInUnderLoss(t *testing.T) {
	v := newWorld(t).join(1, 0)
	for i := range uint32(5000) {
		v.spawn(i, body)
		v.wander(i, 1000)
	}
	roundTrip, ticks := v.lossyLink(0.05), 0
	for ; v.coverage != Complete; ticks++ {
		require.Less(t, ticks, 150)
		roundTrip()
	}
	assert.Greater(t, ticks, 50)
	v.requireCurrent()
}

// Every write checks its packet against the room.
func TestPacketNeverExceedsItsRoom(t *testing.T) {
	for _, entities := range []uint32{60, 5000} {
		v := newWorld(t).join(1, 0)
		for i := range entities {
			v.spawn(i, body)
		}
		roundTrip, tightest := v.lossyLink(0.05), datagramBits
		for v.room = 1000; v.room < 8*1400; v.room += 7 {
			for range 60 {
				v.wander(v.rand.Uint32N(entities), 1000)
			}
			v.spawn(v.rand.Uint32N(entities), body|unit)
			v.hidden.Put(v.rand.Uint32N(entities), v.rand.IntN(4) == 0)
			roundTrip()
			tightest = min(tightest, v.room-v.bits.Len())
		}
		assert.Less(t, tightest, 100, "the sweep came close to the limit")
	}
}

func TestPacketThatJustFitsIsComplete(t *testing.T) {
	w := newWorld(t)
	for i := range uint32(50) {
		w.spawn(3*i, body)
	}
	size := w.join(1, 0).roundTrip().bits
	for room := size - 100; room < size+10; room++ {
		v := w.join(1, 0)
		v.room = room
		d := v.sync()
		assert.Equal(t, room >= size, v.coverage == Complete, room-size)
		assert.Equal(t, 50-len(v.updates), d.Deferred)
	}
}

func TestOverloadStarvesNobodyAndServesFirstFirst(t *testing.T) {
	const first, high, normal, low, bulky = 16, 100, 400, 640, 644
	v := newWorld(t).join(1, 0)
	p := &v.encoder.Priorities
	for i := range uint32(bulky) {
		p.First.Put(i, i < first)
		p.High.Put(i, i >= first && i < high)
		p.Low.Put(i, i >= normal)
		v.interest.Near.Put(i, i%2 == 0)
		if v.spawn(i, body); i >= low {
			v.spawn(i, cargo)
		}
	}
	var updates, last, longest [bulky]int
	var lives [bulky]int32
	roundTrip, packets := v.lossyLink(0.05), 0
	for tick := 1; tick <= 600; tick++ {
		for i := range uint32(bulky) {
			if i < low {
				v.wander(i, 300)
			} else {
				v.restock(i)
			}
		}
		if !roundTrip() {
			continue
		}
		packets++
		require.Equal(t, FirstOnly, v.coverage)
		for _, u := range v.updates {
			i := u.Index
			require.NotEqual(t, removed, u.kind)
			if updates[i] > 0 {
				require.Equal(t, lives[i], v.newest(i).Life(), "entity %d flickers", i)
			}
			longest[i], last[i], lives[i] = max(longest[i], tick-last[i]), tick, v.newest(i).Life()
			updates[i]++
		}
	}
	total := 0
	for i := range bulky {
		longest[i] = max(longest[i], 600-last[i])
		total += updates[i]
	}
	assert.Less(t, 4*total, packets*bulky, "at least four times too much was due")
	assert.Equal(t, packets, slices.Min(updates[:first]))
	assert.Less(t, slices.Max(longest[first:high]), 20)
	// A far one's turn comes every 15 ticks, and the link can lose three in a row.
	assert.Greater(t, slices.Min(updates[high:normal]), 30)
	assert.Less(t, slices.Max(longest[high:normal]), 5*15)
	assert.Less(t, slices.Max(longest[normal:]), 300)
	assert.Greater(t, updates[first], updates[high], "high goes out more often than normal")
	assert.Greater(t, updates[high], updates[normal], "normal more often than low")
	assert.Greater(t, updates[high], updates[high+1], "near more often than far")
}

func TestTooMuchOfTheFirstClassStillLeavesRoomForTheLast(t *testing.T) {
	v := newWorld(t).join(1, 0)
	for i := range uint32(500) {
		v.spawn(i, body)
		v.encoder.Priorities.First.Put(i, true)
	}
	v.spawn(500, cargo)
	v.restock(500)
	v.encoder.Priorities.Low.Put(500, true)
	for range 3 {
		for i := range uint32(500) {
			v.wander(i, 1000)
		}
		v.roundTrip()
		require.Equal(t, Partial, v.coverage)
	}
	assert.True(t, v.newest(500).Exists())
}

func TestDeferredEntityCatchesUpByDelta(t *testing.T) {
	v := newWorld(t).join(1, 0)
	for i := range uint32(40) {
		v.spawn(i, body)
	}
	v.roundTrip()
	for i := range uint32(40) {
		v.wander(i, 1000)
	}
	v.room = 1000
	deferred := v.roundTrip().Deferred
	require.Positive(t, deferred)

	v.room = datagramBits
	v.roundTrip()
	assert.Equal(t, slices.Repeat([]kind{older}, deferred), slices.Collect(maps.Values(v.kinds())))
	v.requireCurrent()
}

func TestLargestEntityFitsItsRecord(t *testing.T) {
	v := newWorld(t).join(1, 0)
	largest, _ := v.schema.LayoutOf(cargo)
	tooLarge, _ := v.schema.LayoutOf(cargo | wallet)
	require.True(t, schema.Fits(largest.Words))
	require.False(t, schema.Fits(tooLarge.Words))

	v.spawn(1, cargo)
	v.roundTrip()
	for i := range len(Cargo{}.Items) {
		v.set(1, items+i, math.MinInt32)
	}
	assert.InDelta(t, MaxRecordBits-150, v.roundTrip().bits, 150)
	assert.Equal(t, map[uint32]kind{1: refreshed}, v.kinds(), "the delta would have been larger")
	v.requireCurrent()
}
