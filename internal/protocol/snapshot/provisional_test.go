package snapshot

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/schema"
)

// comeIntoView has entities 1 and 2 live out of sight, and be due in the next packet.
func comeIntoView(t *testing.T, mask schema.Mask) *viewer {
	v := newWorld(t).join(1, 0)
	for _, index := range []uint32{1, 2} {
		v.spawn(index, mask)
		v.set(index, schema.OwnerWord, 2)
		v.hidden.Put(index, true)
	}
	v.spawn(3, body)
	v.roundTrip()
	clear(v.hidden)
	return v
}

func TestAFarEntityIsSentWholeOnce(t *testing.T) {
	v := comeIntoView(t, body)
	v.receive(v.send())
	first := slices.Clone(v.newest(1))
	for range 3 {
		v.wander(1, 20)
		v.receive(v.send())
		require.Equal(t, map[uint32]kind{1: provisional}, v.kinds(), "and the one at rest is not named")
		v.requireCurrent()
	}
	v.acknowledge()
	v.wander(1, 20)
	v.roundTrip()
	assert.Equal(t, map[uint32]kind{1: changed}, v.kinds())
	assert.True(t, v.newest(1).Continues(first))
}

func TestAFarEntityWhoseArrivalIsLostIsSkippedAndSentAgain(t *testing.T) {
	v := comeIntoView(t, body)
	v.send()
	v.wander(1, 20)
	v.wander(3, 20)
	v.receive(v.send())
	assert.Equal(t, picture{3: v.entitled()[3]}, v.held())

	v.acknowledge()
	v.roundTrip()
	assert.Equal(t, map[uint32]kind{1: entered, 2: entered}, v.kinds())
	v.requireCurrent()
}

func TestWhatCannotWaitIsRepeatedWhole(t *testing.T) {
	v := comeIntoView(t, body)
	v.interest.Near.Put(1, true)
	v.spawn(2, body)
	v.send()
	v.receive(v.send())
	v.requireCurrent()
}

func TestNothingIsRepeatedOnACleanLink(t *testing.T) {
	v := comeIntoView(t, body)
	v.interest.Clean = true
	v.interest.Near.Put(1, true)
	v.spawn(2, body)
	v.receive(v.send())
	v.wander(1, 20)
	v.wander(2, 20)
	v.receive(v.send())
	assert.Equal(t, map[uint32]kind{1: provisional, 2: provisional}, v.kinds())
	v.requireCurrent()
}

func TestAnEntityGoesEvenIfTheArrivalThatReplacesItIsLost(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.interest.Clean = true
	v.spawn(1, body)
	v.roundTrip()
	v.spawn(1, unit)
	v.send()
	v.receive(v.send())
	assert.Empty(t, v.held())
}

func TestACopyThatTheServerTookForLostIsNotLeftOutOfDate(t *testing.T) {
	v := comeIntoView(t, body)
	v.receive(v.send())
	v.receive(v.send())
	v.acks.Ack(v.coder, Ack{Tick: v.ack.Tick}) // as if the arrival were too long ago for it to name
	v.wander(1, 20)
	v.send()
	v.receive(v.send())
	if held, ok := v.held()[1]; ok {
		assert.Equal(t, v.entitled()[1], held)
	}
	v.acknowledge()
	v.roundTrip()
	v.requireCurrent()
}

func TestAClientThatOftenGetsProvisionalDeltasIsOfferedTheirTable(t *testing.T) {
	quick, move := crowd(t, 40)
	slow := quick.join(2, 0)
	var acks []Ack
	var first, last int
	for tick := range 200 {
		for i := range uint32(40) {
			slow.hidden.Put(i, tick > 100 && tick%20 < 10 && i < 10)
		}
		move(20)
		quick.roundTrip()
		slow.receive(slow.write())
		slow.requireCurrent()
		if acks = append(acks, slow.ack); len(acks) > 2 {
			slow.acks.Ack(slow.coder, acks[len(acks)-3])
		}
		if tick > 100 && tick%20 == 11 {
			require.Equal(t, provisional, slow.kinds()[0])
			first, last = cmp.Or(first, slow.coder.packet.tableMisses), slow.coder.packet.tableMisses
		}
	}
	assert.Positive(t, first, "deltas that had to be coded for it alone")
	assert.Zero(t, last)
}

func TestAProvisionalDeltaDoesNotGiveASecretChangeAway(t *testing.T) {
	v := comeIntoView(t, body|wallet)
	v.receive(v.send())
	v.set(1, coins, 9)
	v.receive(v.send())
	assert.Empty(t, v.updates)
}
