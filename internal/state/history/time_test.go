package history_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/state/history"
)

func TestExpandCrossesTheWrap(t *testing.T) {
	for _, near := range []history.Tick{0, 1<<31 - 1, 1 << 31, 1<<32 - 1, 1 << 32, 5<<32 + 3} {
		for _, offset := range []history.Tick{-1 << 31, -5, 0, 5, 1<<31 - 1} {
			assert.Equal(t, near+offset, history.Expand(uint32(near+offset), near))
		}
	}
}

func TestConversionsDoNotDriftAtAnyRate(t *testing.T) {
	for hz := 1; hz <= history.MaxHz; hz++ {
		rate, second := history.Rate{Hz: hz, Every: 1}, history.Tick(hz)
		const year = 365 * 24 * 3600
		require.Equal(t, year*time.Second, rate.Time(year*second))
		require.Equal(t, (year * second).Instant(), rate.Instants(year*time.Second))
		require.Equal(t, float32(1), rate.Seconds(second.Instant()))
		require.InDelta(t, rate.Period().Seconds(), rate.Dt(), 1e-7)
		for _, n := range []history.Tick{0, 1, 7, second + 1, 1<<32 + 1} {
			require.Equal(t, n, rate.Ticks(rate.Time(n)), "%d Hz", hz)
			require.Equal(t, n+1, rate.Ticks(rate.Time(n)+rate.Period()/2), "%d Hz", hz)
			require.Equal(t, -rate.Time(n), rate.Time(-n))
			for _, at := range []history.Instant{n.Instant() + 333, -n.Instant() - 333} {
				require.InDelta(t, 0, int64(rate.Instants(rate.Duration(at))-at), 1, "%d Hz", hz)
			}
		}
	}
}

func TestWindowsCoverTheirTimeAtAnyRate(t *testing.T) {
	for hz := 1; hz <= history.MaxHz; hz++ {
		for _, every := range []int{1, (hz + 1) / 2, hz} {
			rate := history.Rate{Hz: hz, Every: every}
			require.True(t, rate.Valid())
			require.GreaterOrEqual(t, rate.Baselines(), history.Tick(max(32, 8*every)))
			require.GreaterOrEqual(t, rate.Time(rate.Baselines()), 1600*time.Millisecond)
			require.GreaterOrEqual(t, rate.Redundancy(), 8)
			require.GreaterOrEqual(t, rate.Time(history.Tick(rate.Redundancy())), 400*time.Millisecond)
			require.GreaterOrEqual(t, rate.Reckoning(), history.Tick(every).Instant(), "%+v: a client would see a gap at every snapshot", rate)
			require.GreaterOrEqual(t, rate.Silence(), max(2*time.Second, 4*rate.Interval()))
		}
	}
	usual := history.Rate{Hz: 20, Every: 1}
	assert.EqualValues(t, 32, usual.Baselines())
	assert.Equal(t, 8, usual.Redundancy())
	assert.Equal(t, 500*time.Millisecond, usual.Duration(usual.Reckoning()))
	assert.Equal(t, 150*time.Millisecond, usual.MaxViewDelay())
}

func TestRateOutsideTheLimitsIsInvalid(t *testing.T) {
	for _, rate := range []history.Rate{{}, {Hz: 20}, {Hz: 129, Every: 1}, {Hz: 20, Every: 21}, {Hz: -1, Every: -1}} {
		assert.False(t, rate.Valid(), rate)
	}
}
