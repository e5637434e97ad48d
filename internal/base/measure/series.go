package measure

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// A Series collects values of zero or more, in bounded memory. Its mean and its maximum are exact, and
// its percentiles are at most 0.05% high; whole numbers below 4,096 are exact. The zero value is empty.
type Series struct {
	count    uint64
	sum, max float64
	// octaves counts values by the exponent and the leading bits of their float.
	octaves map[int]*octave
	// last saves the lookup, since values come in runs of one size.
	last     *octave
	exponent int
}

const (
	fractionBits = 11
	droppedBits  = 52 - fractionBits
	// tiny is where values stop being told from zero.
	tiny = 1e-9
)

type octave [1 << fractionBits]uint64

// Add takes a value. A negative one, or NaN, counts as zero.
func (s *Series) Add(v float64) {
	if !(v >= tiny) {
		v = 0
	}
	s.count, s.sum, s.max = s.count+1, s.sum+v, max(s.max, v)
	key := (math.Float64bits(v) + 1<<droppedBits - 1) >> droppedBits
	if exponent := int(key >> fractionBits); s.last == nil || exponent != s.exponent {
		s.last, s.exponent = s.octave(exponent), exponent
	}
	s.last[key%(1<<fractionBits)]++
}

func (s *Series) octave(exponent int) *octave {
	if s.octaves == nil {
		s.octaves = map[int]*octave{}
	}
	if s.octaves[exponent] == nil {
		s.octaves[exponent] = new(octave)
	}
	return s.octaves[exponent]
}

// Merge adds the values of another series.
func (s *Series) Merge(other *Series) {
	s.count, s.sum, s.max = s.count+other.count, s.sum+other.sum, max(s.max, other.max)
	for exponent, counts := range other.octaves {
		into := s.octave(exponent)
		for i, n := range counts {
			into[i] += n
		}
	}
}

// Count is the number of values.
func (s *Series) Count() uint64 { return s.count }

// Sum is their total.
func (s *Series) Sum() float64 { return s.sum }

// A Summary is what reports print of a series. All of it is zero for an empty one.
type Summary struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

// Summary summarizes the series.
func (s *Series) Summary() Summary {
	if s.count == 0 {
		return Summary{}
	}
	return Summary{Mean: s.sum / float64(s.count), P50: s.percentile(50), P99: s.percentile(99), Max: s.max}
}

// percentile is the least value that is no less than that percentage of all.
func (s *Series) percentile(percent uint64) float64 {
	rank, seen := (s.count*percent+99)/100, uint64(0)
	for _, exponent := range slices.Sorted(maps.Keys(s.octaves)) {
		for i, n := range s.octaves[exponent] {
			if seen += n; seen >= rank {
				return min(math.Float64frombits(uint64(exponent<<fractionBits|i)<<droppedBits), s.max)
			}
		}
	}
	return s.max
}

// String is the summary on one line.
func (s Summary) String() string {
	return fmt.Sprintf("mean %.4g   p50 %.4g   p99 %.4g   max %.4g", s.Mean, s.P50, s.P99, s.Max)
}

// Share is part over whole, and zero of nothing.
func Share[N ~int | ~int64 | ~uint64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
