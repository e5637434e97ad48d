package benchmark

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/workload"
)

// A seed repeats a match exactly, so the bound can lie just above the figure. Lower it when the coding improves.
func TestAFullArenaKeepsToItsBytesAndAllocations(t *testing.T) {
	workload.SkipUnlessFull(t, "it plays 64 bots for 25 s")
	match := smallMatch(1)
	match.Players = 64
	r, err := Tick(t.Context(), match, session.Config{}, 300)
	require.NoError(t, err)

	assert.Greater(t, r.RelevantPerClient, 50.0)
	assert.Less(t, r.DatagramBytes.Mean, 385.0)
	assert.LessOrEqual(t, r.DatagramBytes.Max, 1200.0)
	assert.Zero(t, r.DeferredShare)
	assert.Less(t, r.BytesPerPlayer, 100e3)
	if !raceDetectorIsOn() {
		assert.Less(t, r.AllocsPerTick, 1.0)
	}
}
