package benchmark

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/benchmark/tracefile"
)

// circling is runners on circles. Every fourth is absent for a while.
func circling(entities int) *tracefile.Trace {
	t := &tracefile.Trace{Entities: entities, Ticks: make([][]tracefile.Row, 100)}
	for tick := range t.Ticks {
		for e := range entities {
			if e%4 == 0 && tick/20 == 2 {
				continue
			}
			radius := float64(5 + e%40)
			angle := float64(e) + 6/radius*float64(tick)/20
			sin, cos := math.Sincos(angle)
			t.Ticks[tick] = append(t.Ticks[tick], tracefile.Row{
				Entity: e, Position: [3]float64{radius * cos, 0, radius * sin}, Velocity: [3]float64{-6 * sin, 0, 6 * cos},
				Yaw: angle * 180 / math.Pi, Health: 100,
			})
		}
	}
	return t
}

func TestTraceIsCodedSmallAndDecodedTrue(t *testing.T) {
	fresh, err := Trace(t.Context(), circling(64), 1, 2)
	require.NoError(t, err)
	assert.Less(t, fresh.PayloadBytes.Mean, 64*48/5.0)
	assert.InDelta(t, 0.005, fresh.MaxPositionError, 0.0001)
	assert.Zero(t, fresh.DeferredShare)

	old, err := Trace(t.Context(), circling(64), 10, 2)
	require.NoError(t, err)
	assert.Greater(t, old.PayloadBytes.Mean, fresh.PayloadBytes.Mean)
}

func TestTraceTooLargeForAPacketIsDeferred(t *testing.T) {
	r, err := Trace(t.Context(), circling(1000), 3, 1)
	require.NoError(t, err)
	assert.Greater(t, r.DeferredShare, 0.5)
	assert.LessOrEqual(t, r.PayloadBytes.Max, float64(traceRoom/8))
	assert.Less(t, r.MaxPositionError, 0.0051)
}
