package benchmark

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/benchmark/tracefile"
	"github.com/retick/retick/internal/transport/netsim"
)

// dodging is one runner who turns around every third tick, which no extrapolation foresees.
func dodging() *tracefile.Trace {
	t, x := &tracefile.Trace{Entities: 1}, 0.0
	for tick := range 200 {
		speed := float64(8 - tick/3%2*16)
		x += speed / 20
		t.Ticks = append(t.Ticks, []tracefile.Row{{Position: [3]float64{x, 0, 0}, Velocity: [3]float64{speed, 0, 0}}})
	}
	return t
}

func TestTraceOverALinkShowsWhatLossDoesToTheMovement(t *testing.T) {
	link := netsim.Config{RTT: 100 * time.Millisecond}
	clean, err := TraceOverLink(t.Context(), dodging(), link, 1, 1)
	require.NoError(t, err)
	assert.Zero(t, clean.ArtifactShare+clean.UnevenStepShare)
	assert.InDelta(t, 51, clean.ViewDelayMS.Mean, 1)

	link.Loss = 0.1
	lossy, err := TraceOverLink(t.Context(), dodging(), link, 1, 1)
	require.NoError(t, err)
	assert.Positive(t, lossy.ArtifactShare)
	assert.Greater(t, lossy.UnevenStepShare, lossy.ArtifactShare)
	assert.Greater(t, lossy.ViewDelayMS.Mean, 65.0)

	link.Loss = 1
	_, err = TraceOverLink(t.Context(), dodging(), link, 1, 1)
	assert.ErrorContains(t, err, "only 0 of 1 clients")
}

func TestAStepIsUnevenIfOffByAQuarterAndACentimetre(t *testing.T) {
	for _, c := range []struct {
		drawn, actual     float32
		uneven, artifacts int
	}{
		{0.12, 0.1, 0, 0}, {0.13, 0.1, 1, 0}, {0.07, 0.1, 1, 0}, {0.019, 0.01, 0, 0}, {0.011, 0, 1, 0}, {1.2, 1, 0, 1}, {0, 0.02, 1, 1},
	} {
		var m frameMeter
		m.scoreMove(geom.Vec3{X: c.drawn}, geom.Vec3{X: c.actual})
		assert.Equal(t, [2]int{c.uneven, c.artifacts}, [2]int{m.uneven, m.artifacts}, "%+v", c)
	}
}
