package snapshot

import (
	"cmp"

	"github.com/retick/retick/internal/state/history"
)

// Some words change at a steady rate for as long as they are not zero: a falling body's speed, a cooldown. That
// rate is the word's drift. The server learns it from the match and names it in the table, and a residual is then
// measured from where the drift would have led. For a velocity, that makes the prediction one of second order.

// A drifter is a word of a layout with a drift, in units of its precision for each tick.
type drifter struct{ word, drift int32 }

// drift adds to the residuals the drift over some ticks, which are negative to take it away.
func (p *plan) drift(residuals, base []int32, ticks history.Tick) {
	for _, d := range p.drifters {
		if base[d.word] != 0 {
			residuals[d.word] += d.drift * int32(ticks)
		}
	}
}

// A ballot finds a rate that most of a word's changes lie near, if there is one, by Boyer and Moore's majority vote.
type ballot struct {
	candidate   int32
	lead, votes int
	// inForce counts the changes that were just the present drift.
	inForce int
}

const (
	// leastVotes is how many it takes to trust a ballot.
	leastVotes = 64
	// maxDrift keeps a table small enough to fit in any packet.
	maxDrift = 1<<16 - 1
)

// vote takes the change of a word that was not zero.
func (b *ballot) vote(change int32, age history.Tick, present int32) {
	rate := change / int32(age)
	if b.votes++; rate == present {
		b.inForce++
	}
	switch {
	case b.lead == 0:
		b.candidate, b.lead = rate, 1
	case within(rate, b.candidate, 4):
		// Moving by one toward each vote leads to their median.
		b.candidate, b.lead = b.candidate+int32(cmp.Compare(rate, b.candidate)), b.lead+1
	default:
		b.lead--
	}
}

// within reports whether a differs from b by at most one part in so many.
func within(a, b int32, parts int64) bool {
	apart, size := int64(a)-int64(b), int64(b)
	return max(apart, -apart) <= max(size, -size)/parts
}

// elect returns the drift to follow the present one, and starts a new ballot if this one had votes enough.
func (b *ballot) elect(present int32) int32 {
	if b.votes < leastVotes {
		return present
	}
	result := *b
	*b = ballot{}
	if result.candidate < -maxDrift || result.candidate > maxDrift {
		return present
	}
	// A new drift costs a new table and a new sample. It takes a clear lead, and a present one that is plainly worse.
	if 8*result.lead < result.votes || 4*result.inForce > result.votes || within(result.candidate, present, 12) {
		return present
	}
	return result.candidate
}
