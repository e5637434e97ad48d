package benchmark

import (
	"bytes"
	"context"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/workload"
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

func TestReplayedInputsPlayTheSameMatchWithNoBots(t *testing.T) {
	workload.SkipUnlessFull(t, "a replay sweeps 64 MB between ticks")
	var saved bytes.Buffer
	run := func(players, ticks int, capture Capture) (*TickReport, error) {
		match := smallMatch(1)
		match.Players, match.Capture = players, capture
		return Tick(t.Context(), match, session.Config{}, ticks)
	}
	live, err := run(8, 40, Capture{Save: &saved})
	require.NoError(t, err)
	replay := func(file []byte) Capture { return Capture{Replay: bytes.NewReader(file)} }

	replayed, err := run(8, 40, replay(saved.Bytes()))
	require.NoError(t, err)
	assert.Equal(t, []bool{false, true}, []bool{live.Replayed, replayed.Replayed})
	assert.Positive(t, live.ShotsPerPlayer)
	assert.Equal(t, []any{8, live.DatagramBytes, live.ShotsPerPlayer}, []any{replayed.Players, replayed.DatagramBytes, replayed.ShotsPerPlayer})

	_, err = run(9, 40, replay(saved.Bytes()))
	assert.ErrorContains(t, err, "saved for \"8 players")
	_, err = run(8, 41, replay(saved.Bytes()))
	assert.ErrorContains(t, err, "end after 240 ticks")
	_, err = run(8, 40, replay(saved.Bytes()[:2000]))
	assert.ErrorContains(t, err, "damaged")
	_, err = run(8, 40, replay([]byte("tick,entity\n")))
	assert.ErrorContains(t, err, "no saved inputs")
}

func TestInterruptedBenchmarkFails(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Tick(ctx, smallMatch(1), session.Config{}, 400)
	assert.ErrorContains(t, err, "interrupted")
}
