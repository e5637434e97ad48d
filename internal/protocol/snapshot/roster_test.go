package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// scattered has so many entities at distant indexes, of which the client has acknowledged a move.
func scattered(t *testing.T, dialect Dialect, count uint32) (v *viewer, nudge func(every uint32)) {
	v = newWorld(t).join(1, 0)
	v.speak(dialect)
	v.room = 1 << 20
	for i := range count {
		v.spawn(100*i, unit)
	}
	nudge = func(every uint32) {
		for i := uint32(0); i < count; i += every {
			v.set(100*i, health, int32(v.history.Now()&1))
		}
	}
	for range 30 {
		nudge(1)
		v.roundTrip()
	}
	return v, nudge
}

func TestEntitiesThatKeepChangingNeedNoIndexes(t *testing.T) {
	bits := func(dialect Dialect) int {
		v, nudge := scattered(t, dialect, 50)
		nudge(1)
		d := v.roundTrip()
		v.requireCurrent()
		return d.bits
	}
	assert.Greater(t, bits(Dialect{})-bits(ForClients(0)), 50*7, "a gap of 100 takes eight bits")
}

func TestARosterSkipsWhatRestsAndRemovesWhatIsHidden(t *testing.T) {
	v, nudge := scattered(t, ForClients(0), 6)
	nudge(2)
	v.hidden.Put(100, true)
	v.destroy(300)
	v.roundTrip()
	assert.Equal(t, map[uint32]kind{0: changed, 100: removed, 200: changed, 300: removed, 400: changed}, v.kinds())
	assert.Len(t, v.coder.packet.special.handles, 1, "only the entity that ended is in a list")
	assert.True(t, v.newest(100).Withheld())
	assert.False(t, v.newest(300).Withheld())
	v.requireCurrent()
}

func TestARosterOfMostlyRestingEntitiesIsLeftOut(t *testing.T) {
	v, nudge := scattered(t, ForClients(0), 60)
	for i := range uint32(30) {
		v.spawn(100*i+1, unit)
	}
	nudge(20)
	v.roundTrip()
	assert.Len(t, v.coder.packet.changed.handles, 3)
	v.requireCurrent()
}

func TestEntitiesBeyondAFullRosterGoByIndex(t *testing.T) {
	v, nudge := scattered(t, ForClients(0), maxRoster+44)
	nudge(1)
	v.roundTrip()
	assert.Len(t, v.coder.packet.changed.handles, 44)
	v.requireCurrent()
}

func TestADeltaTooLongForASlotKeepsItsPlaceInTheRoster(t *testing.T) {
	v, nudge := scattered(t, ForClients(0), 4)
	v.spawn(150, cargo)
	for range 5 {
		nudge(1)
		for i := range 20 {
			v.set(150, items+i, v.rand.Int32())
		}
		v.roundTrip()
		v.requireCurrent()
	}
	assert.Equal(t, 5, v.coder.packet.fromRoster)
}

func TestAClientKeepsOnlyTheRostersThatCanStillBeBaselines(t *testing.T) {
	v, _ := scattered(t, ForClients(0), 4)
	assert.Len(t, v.decoder.rosters, 2)
	for range 200 {
		v.receive(v.send())
	}
	assert.LessOrEqual(t, len(v.decoder.rosters), int(v.history.Rate.Baselines())+1)
}

func TestARosterIsLeftOutOfARoomTooSmallForIt(t *testing.T) {
	v, nudge := scattered(t, ForClients(0), maxRoster)
	nudge(1)
	v.room = 600
	v.roundTrip()
	assert.NotEmpty(t, v.updates)
}

func TestARosterMakesWayForALargeEntity(t *testing.T) {
	v, nudge := scattered(t, ForClients(0), maxRoster)
	v.room = MaxRecordBits + 96
	v.spawn(1, cargo)
	v.restock(1)
	v.encoder.Priorities.Low.Put(1, true)
	for range 10 {
		nudge(1)
		v.roundTrip()
	}
	assert.True(t, v.newest(1).Exists())
}
