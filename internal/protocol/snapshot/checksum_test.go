package snapshot

import (
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/history"
)

func TestCorruptedStateIsCaughtAndRepaired(t *testing.T) {
	for word := range yaw + 1 {
		v := newWorld(t).join(1, 0)
		v.spawn(1, body)
		v.spawn(2, unit)
		v.roundTrip()
		v.newest(1).Words()[word]++
		damaged := v.held()

		v.wander(1, 20)
		v.set(2, health, 9)
		require.ErrorIs(t, v.take(v.send()), ErrChecksum, "word %d", word)
		assert.Equal(t, damaged, v.held(), "a refused packet changes nothing")

		v.acks.Resync()
		assert.Zero(t, v.roundTrip().age)
		v.requireCurrent()
		v.wander(1, 20)
		assert.EqualValues(t, 1, v.roundTrip().age)
		v.requireCurrent()
	}
}

func TestMissingBaselineIsReportedAndRepaired(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.roundTrip()
	v.decoder.Tracks[1].Clear()
	v.wander(1, 20)
	require.ErrorIs(t, v.take(v.send()), ErrBaseline)

	v.acks.Resync()
	v.roundTrip()
	v.requireCurrent()
}

func TestTruncatedPacketIsRefused(t *testing.T) {
	v := newWorld(t).join(1, 0)
	v.spawn(1, body)
	v.roundTrip()
	v.wander(1, 20)
	v.spawn(2, unit)
	intact := v.send()
	for size := range intact.bytes {
		cut := intact
		cut.bytes = intact.bytes[:size]
		require.Error(t, v.take(cut), size)
	}
	v.receive(intact)
	v.requireCurrent()
}

func TestAgeOutsideTheWindowIsMalformed(t *testing.T) {
	v := newWorld(t).join(1, 0)
	d := v.send()
	for _, d.age = range []history.Tick{-1, v.history.Rate.Baselines() + 1} {
		assert.ErrorIs(t, v.take(d), ErrMalformed)
	}
}

func TestPacketsKeepTheirBits(t *testing.T) {
	for dialect, want := range map[Dialect][2]string{
		{}:            {"095401600cf0ffefff6f820500c022f8", "29d0034e2301"},
		ForClients(0): {"095401600cf0ffefff6f820500c022f800", "f9019f4602"}, // the example in docs/formats/protocol.md
	} {
		v := newWorld(t).join(1, 0)
		v.speak(dialect)
		v.spawn(1, body)
		v.set(1, posX, 100)
		v.set(1, velX, 600)
		assert.Equal(t, want[0], hex.EncodeToString(v.roundTrip().bytes))
		v.set(1, posX, 131)
		assert.Equal(t, want[1], hex.EncodeToString(v.roundTrip().bytes))
	}
}
