package snapshot

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A session sorts its players by the age of their baselines, so one on a bad link waits on the last fork, and its
// acknowledgements are taken on the first.
func TestClientThatChangesForksLeavesNoPileOfSets(t *testing.T) {
	w := newWorld(t)
	first, last := w.encoder, w.encoder.Fork()
	v := w.join(1, 0)
	v.room = 1300
	for index := range uint32(100) {
		w.spawn(index, body)
	}
	for tick := range 400 {
		for index := range uint32(100) {
			w.wander(index, 50)
		}
		w.tick()
		if v.coder = last; tick%8 == 0 {
			v.coder = first
			v.acknowledge()
		}
		v.receive(v.write())
		require.NotEqual(t, Complete, v.coverage)
	}
	assert.Less(t, len(first.spare)+len(last.spare), 32)
}
