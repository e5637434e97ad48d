package snapshot

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/schema"
)

func TestReusedSlotInheritsNothing(t *testing.T) {
	for lost := range 1 << 4 {
		v := newWorld(t).join(1, 0)
		v.spawn(1, body)
		v.set(1, posX, 5000)
		v.roundTrip()
		first := slices.Clone(v.newest(1))

		var flying []datagram
		for i := range 4 {
			if i == 2 {
				v.spawn(1, body)
			}
			v.wander(1, 20)
			flying = append(flying, v.send())
		}
		// The acks of packets about the first entity reach the server after it is gone.
		for i, d := range flying {
			if lost>>i&1 == 0 {
				v.receive(d)
				v.acknowledge()
			}
		}
		v.roundTrip()
		v.requireCurrent()
		assert.EqualValues(t, 2, v.newest(1).Generation())
		assert.False(t, v.newest(1).Continues(first), "lost %04b", lost)
	}
}

func TestRemovalRepeatsUntilAcked(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	for range 100 {
		v.roundTrip()
	}
	v.destroy(1)
	for range 2 * v.history.Rate.Baselines() {
		v.send()
	}
	for range 3 {
		v.receive(v.send())
		require.Equal(t, map[uint32]kind{1: removed}, v.kinds())
	}
	assert.False(t, v.newest(1).Withheld())
	v.acknowledge()
	v.roundTrip()
	assert.Empty(t, v.updates)
	assert.Empty(t, v.held())
}

func TestOlderPacketDoesNotBringBackARemovedEntity(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.roundTrip()
	v.set(1, posX, 1)
	before := v.send()
	v.destroy(1)
	v.send()

	v.receive(before)
	v.acknowledge()
	v.roundTrip()
	assert.Empty(t, v.held(), "the ack of a packet from before the removal does not settle it")
	v.receive(before)
	assert.Empty(t, v.held())
}

func TestEntityWhoseArrivalWasNeverAckedIsStillRemoved(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.roundTrip()
	v.spawn(1, body)
	v.receive(v.send())
	v.destroy(1)
	v.receive(v.send())
	assert.Empty(t, v.held())
}

func TestRepeatedArrivalIsOneUnbrokenPath(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.roundTrip()
	v.spawn(1, body)
	v.receive(v.send())
	first := slices.Clone(v.newest(1))
	for range 3 {
		v.wander(1, 20)
		v.receive(v.send())
		require.Equal(t, map[uint32]kind{1: entered}, v.kinds())
	}
	assert.True(t, v.newest(1).Continues(first))
}

func TestEntityReturnsAsAFullStateAndDoesNotSlide(t *testing.T) {
	for name, c := range map[string]struct {
		away             int
		delivered, acked bool
	}{
		"after the removal is acked":  {10, true, true},
		"within one round trip":       {1, true, false},
		"with the removal lost":       {1, false, false},
		"after an outage of a minute": {1200, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			v := newWorld(t).join(1, 0)
			v.spawn(1, body|unit)
			v.roundTrip()
			v.roundTrip()
			before := slices.Clone(v.newest(1))

			v.hidden.Put(1, true)
			v.set(1, posX, 300)
			v.set(1, health, 40)
			for range c.away {
				if d := v.send(); c.delivered {
					v.receive(d)
					require.True(t, v.newest(1).Withheld())
				}
				if c.acked {
					v.acknowledge()
				}
			}
			v.hidden.Put(1, false)
			v.receive(v.send())
			assert.Equal(t, map[uint32]kind{1: entered}, v.kinds())
			v.requireCurrent()
			back := slices.Clone(v.newest(1))
			assert.False(t, back.Continues(before))

			v.receive(v.send())
			assert.True(t, v.newest(1).Continues(back), "the repeat is no second return")
		})
	}
}

func TestReferenceToAWithheldEntityResolvesWhenItComes(t *testing.T) {
	v := newWorld(t).join(1, 0)
	resolves := func() bool {
		target := v.newest(uint32(v.value(2, targetIndex)))
		return target.Exists() && target.Generation() == uint32(v.value(2, targetGeneration))
	}
	v.spawn(1, body)
	v.roundTrip()

	v.spawn(1, body)
	v.hidden.Put(1, true)
	v.spawn(2, unit)
	v.set(2, targetIndex, 1)
	v.set(2, targetGeneration, 2)
	for range 20 {
		v.roundTrip()
		require.False(t, resolves())
	}
	v.hidden.Put(1, false)
	v.roundTrip()
	assert.True(t, resolves())
}

func TestComponentsComeAndGoWithoutBreakingThePath(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.roundTrip()
	first := slices.Clone(v.newest(1))
	for _, mask := range []schema.Mask{body | unit, body | cargo, body} {
		v.edit(1).mask = mask
		v.roundTrip()
		v.requireCurrent()
		assert.True(t, v.newest(1).Continues(first))
	}
}

func TestReleasedTrackServesTheNextEntityEmpty(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	born := v.roundTrip().tick
	v.destroy(1)
	v.roundTrip()
	v.decoder.Release(1)
	v.spawn(2, unit)
	v.roundTrip()
	v.requireCurrent()
	assert.Nil(t, v.newest(1))
	assert.Nil(t, v.decoder.Tracks[2].At(born))
}
