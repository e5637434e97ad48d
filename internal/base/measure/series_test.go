package measure

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPercentilesAreAtMostSlightlyHigh(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var halves [2]Series
	values, sum := make([]float64, 10_000), 0.0
	for i := range values {
		values[i] = math.Exp(4 * random.NormFloat64())
		halves[i%2].Add(values[i])
		sum += values[i]
	}
	halves[0].Merge(&halves[1])
	slices.Sort(values)

	got := halves[0].Summary()
	assert.InEpsilon(t, sum/10_000, got.Mean, 1e-12)
	assert.Equal(t, values[9999], got.Max)
	for estimate, truth := range map[float64]float64{got.P50: values[4999], got.P99: values[9899]} {
		assert.GreaterOrEqual(t, estimate, truth)
		assert.LessOrEqual(t, estimate, truth*1.0005)
	}
}

func TestSmallWholeNumbersAreExact(t *testing.T) {
	var s Series
	for n := range 4000 {
		s.Add(float64(n + 1))
	}
	assert.Equal(t, Summary{Mean: 2000.5, P50: 2000, P99: 3960, Max: 4000}, s.Summary())
}

func TestNothingAndNonsenseSummarizeAsZero(t *testing.T) {
	var s Series
	assert.Zero(t, s.Summary())
	s.Add(math.NaN())
	s.Add(-1)
	assert.Zero(t, s.Summary())
	assert.EqualValues(t, 2, s.Count())
	assert.Zero(t, Share(0, 0))
}
