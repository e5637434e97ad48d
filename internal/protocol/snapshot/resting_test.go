package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRestingEntityIsCodedOnceAndNeverSentOutOfDate(t *testing.T) {
	const size = 10
	w := newWorld(t)
	for i := range uint32(size) {
		w.spawn(i, body)
		w.wander(i, 100)
	}
	for range 3 {
		w.tick()
	}
	// Each newcomer needs the full state of every entity.
	arrive := func() (coded int) {
		v := w.join(1, 0)
		w.tick()
		coded = w.history.Alive().Len() - w.encoder.resting.has.Len()
		v.receive(v.write())
		v.requireCurrent()
		return coded
	}
	require.Equal(t, size, arrive())
	assert.Zero(t, arrive())

	w.wander(3, 100)
	w.spawn(4, body)
	w.destroy(5)
	assert.Equal(t, 2, arrive())
}

func TestRestingCacheStaysRightWhileEntitiesKeepWaking(t *testing.T) {
	const size = 60
	w := newWorld(t)
	for i := range uint32(size) {
		w.spawn(i, body|unit)
	}
	for tick := range uint32(600) {
		w.wander(tick%size, 100)
		w.wander(tick*7%size, 100)
		v := w.join(1, 0)
		v.room = 1 << 20
		v.roundTrip()
		v.requireCurrent()
	}
	assert.Positive(t, w.encoder.tables[ageClass(0)].version, "the table changed under the cache")
}
