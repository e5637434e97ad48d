package benchmark

import (
	"context"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/session"
)

func raceDetectorIsOn() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestSmallMatchDefersAndAllocatesNothing(t *testing.T) {
	match := smallMatch(1)
	match.Props = 100
	r, err := Tick(t.Context(), match, session.Config{}, 400)
	require.NoError(t, err)

	assert.Equal(t, 400, r.Ticks)
	assert.Zero(t, r.DeferredShare)
	assert.Zero(t, r.Mismatches)
	assert.Equal(t, 5.0, r.BaselineAge.Max)
	if !raceDetectorIsOn() { // it allocates for its own ends
		assert.Less(t, r.AllocsPerTick, 1.0)
	}
}

func TestTheBotsJoinAtTheSlowestTickRates(t *testing.T) {
	for hz := 1; hz <= oldestAck; hz++ {
		var config session.Config
		config.Rate.Hz = hz
		_, err := Tick(t.Context(), smallMatch(1), config, 5)
		assert.NoError(t, err, hz)
	}
}

func TestInterruptedBenchmarkFails(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Tick(ctx, smallMatch(1), session.Config{}, 400)
	assert.ErrorContains(t, err, "interrupted")
}
