package congestion

import (
	"time"

	"github.com/retick/retick/internal/transport/link"
)

const (
	// maxMisses is how often large datagrams must vanish, with only smaller ones arriving, before that is no accident.
	maxMisses = 4
	// sizeStep is how exactly the search finds the largest size.
	sizeStep = 32
	// The pause after a lost probe doubles from the one to the other.
	firstPause, longestPause = 250 * time.Millisecond, 12 * time.Second
)

// A sizeSearch finds the largest datagram that a path carries. It falls back when large ones vanish, and climbs by
// bisection. A probe is an ordinary update that may be larger than the limit, so there is none unless more is due
// than fits, and one that is lost costs a snapshot.
type sizeSearch struct {
	ceiling, limit int
	// vanished is the smallest size that was lost with none as large arriving since, or zero. Passed is the largest
	// that has arrived since.
	vanished, passed int
	// misses counts the acknowledgements that told of such a loss, and missed is set while one is being read.
	misses int
	missed bool
	// overdue is set if datagrams have been kept small for want of acknowledgements.
	overdue bool
	// wasLarge is set if the last datagram was one that a path may drop.
	wasLarge bool

	// probing is set while a probe is on its way.
	probing          bool
	lostProbes       int
	nextProbe, pause time.Duration
	// tooLarge is the smallest size above the limit that is thought to vanish, or zero.
	tooLarge int
}

// allow returns the most that the next datagram may have.
func (s *sizeSearch) allow(now time.Duration, overdue bool) int {
	switch {
	case overdue && s.wasLarge:
		// If every update is too large, only a small one can bring an answer. Those between show if it is an outage.
		s.overdue = true
		return link.MinDatagram
	case s.limit == s.ceiling || s.probing || now < s.nextProbe:
		return s.limit
	case !s.confirmed() || s.tooLarge == 0:
		return s.ceiling
	case s.tooLarge-s.limit > sizeStep:
		return (s.limit + s.tooLarge) / 2
	}
	return min(s.tooLarge+sizeStep, s.ceiling)
}

func (s *sizeSearch) sent(size int) {
	s.probing, s.wasLarge = s.probing || size > s.limit, size > link.MinDatagram
}

// confirmed reports whether probes have borne a fall out.
func (s *sizeSearch) confirmed() bool { return s.lostProbes >= maxMisses }

// count takes the fate of each update, in the order of sending.
func (s *sizeSearch) count(now time.Duration, size int, arrived bool) {
	switch {
	case size > s.limit:
		s.endProbe(now, size, arrived)
	case arrived && size >= s.vanished:
		s.vanished, s.passed, s.misses, s.missed = 0, 0, 0, false
	case arrived:
		s.passed = max(s.passed, size)
	case size > max(link.MinDatagram, s.passed):
		if s.missed = true; s.vanished == 0 || size < s.vanished {
			s.vanished = size
		}
	}
}

func (s *sizeSearch) endProbe(now time.Duration, size int, arrived bool) {
	switch {
	case arrived && size >= s.tooLarge && !s.confirmed():
		s.limit = s.ceiling // it was an outage, or bad luck
	case arrived && size >= s.tooLarge:
		s.limit, s.tooLarge, s.pause = size, 0, 0
	case arrived:
		s.limit = size
	case !s.probing:
		// It was sent before the fall.
	default:
		if s.lostProbes++; s.tooLarge == 0 || size < s.tooLarge {
			s.tooLarge = size
		}
		if s.confirmed() {
			s.pause = min(max(2*s.pause, firstPause), longestPause)
			s.nextProbe = now + s.pause
		}
	}
	s.probing = false
}

// conclude follows the counts of one acknowledgement, and reports whether the limit has fallen. A burst of losses is
// one miss, since it says no more about sizes than a single loss.
func (s *sizeSearch) conclude() (fell bool) {
	if s.missed {
		s.misses++
	}
	if fell = s.missed && (s.overdue || s.misses >= maxMisses); fell {
		*s = sizeSearch{ceiling: s.ceiling, limit: max(link.MinDatagram, s.passed), tooLarge: s.vanished}
	}
	s.missed, s.overdue = false, false
	return fell
}
