package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/history"
)

func TestOnlyWhatChangedIsSent(t *testing.T) {
	v := newWorld(t).join(1, 0)
	for i := range uint32(10) {
		v.spawn(i, body|unit)
	}
	assert.Zero(t, v.roundTrip().age)
	assert.Len(t, v.updates, 10)

	v.set(3, health, 90)
	v.destroy(5)
	v.spawn(10, unit)
	assert.EqualValues(t, 1, v.roundTrip().age)
	assert.Equal(t, map[uint32]kind{3: changed, 5: removed, 10: entered}, v.kinds())
	v.requireCurrent()

	assert.Equal(t, 7+checksumBits, v.roundTrip().bits, "an idle world is five flags, two empty lists and the checksum")
}

func TestDeltasGoOnAcrossTheTickWrap(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.roundTrip()
	first := v.newest(1).Life()
	for range 30 {
		v.wander(1, 20)
		d := v.send()
		d.tick = history.Expand(uint32(d.tick), v.ack.Tick)
		v.receive(d)
		v.acknowledge()
		require.Equal(t, map[uint32]kind{1: changed}, v.kinds())
		v.requireCurrent()
	}
	assert.Greater(t, v.ack.Tick, history.Tick(1<<32))
	assert.Equal(t, first, v.newest(1).Life())
}

func TestEntityIdleLongerThanEveryRingMovesByDelta(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.roundTrip()
	for range 2 * behindSize {
		v.roundTrip()
		require.Empty(t, v.updates)
	}
	v.set(1, posX, 7)
	v.roundTrip()
	assert.Equal(t, map[uint32]kind{1: changed}, v.kinds())
	v.requireCurrent()
}

func TestEntityIdleForHalfTheTickRangeMovesByDelta(t *testing.T) {
	for _, rest := range []history.Tick{1<<31 - 2, 1 << 31, 1<<32 - 1, 1 << 32} {
		v := newWorld(t).join(1, 0)
		v.spawn(1, body)
		v.roundTrip()
		v.skip(rest)
		v.sync()
		v.set(1, posX, 7)
		v.roundTrip()
		assert.Equal(t, map[uint32]kind{1: changed}, v.kinds())
		v.requireCurrent()
	}
}

func TestValueThatChangesBackIsStillSent(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, unit)
	v.roundTrip()
	v.set(1, health, 5)
	v.receive(v.send())
	v.set(1, health, 0)
	v.receive(v.send())
	assert.Zero(t, v.value(1, health))
}

func TestAckOlderThanTheWindowGivesAFullSnapshot(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.spawn(2, unit)
	v.roundTrip()
	for age := range v.history.Rate.Baselines() {
		v.wander(1, 20)
		d := v.send()
		require.Equal(t, age+1, d.age)
		v.receive(d)
		v.requireCurrent()
	}
	full := v.send()
	assert.Zero(t, full.age)
	v.receive(full)
	assert.Equal(t, map[uint32]kind{1: refreshed, 2: refreshed}, v.kinds())

	v.acknowledge()
	assert.EqualValues(t, 1, v.roundTrip().age)
	assert.Empty(t, v.updates)
}

func TestOldRepeatedAndInventedAcksDoNothing(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.roundTrip()
	old := v.ack
	v.roundTrip()
	for _, ack := range []Ack{old, v.ack, {Tick: v.ack.Tick + 9, Earlier: 0xffff}, {}, {Tick: -1}} {
		v.acks.Ack(v.encoder, ack)
	}
	assert.EqualValues(t, 1, v.roundTrip().age)
}

func TestAckRemembersSixteenEarlierSnapshots(t *testing.T) {
	rate := history.Rate{Hz: 60, Every: 3}
	ack := Ack{Tick: 300}.With(303, rate).With(309, rate)
	assert.Equal(t, Ack{Tick: 309, Earlier: 0b110}, ack)
	for tick, want := range map[history.Tick]bool{297: false, 300: true, 303: true, 306: false, 309: true, 312: false} {
		assert.Equal(t, want, ack.Has(tick, rate), tick)
	}
	assert.Equal(t, uint16(1<<15), ack.With(309+16*3, rate).Earlier)
	assert.Zero(t, ack.With(309+17*3, rate).Earlier)
	assert.Zero(t, ack.With(1<<40, rate).Earlier)
}

func TestClientThatWasAwayIsToldWhatItMissed(t *testing.T) {
	v := newWorld(t).join(1, 0)
	for i := range uint32(3) {
		v.spawn(i, body|unit)
	}
	v.roundTrip()
	v.destroy(0)
	v.spawn(1, unit)
	v.edit(2).mask = body
	for range 100 {
		v.tick()
	}
	v.roundTrip()
	v.requireCurrent()
}
