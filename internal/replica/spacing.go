package replica

import (
	"time"

	"github.com/retick/retick/internal/state/history"
)

// A spacing measures how far apart the server sends this client's snapshots, which on a narrow link is more than
// an interval. A lost snapshot leaves a gap in the link's packet counter, and a skipped one does not.
type spacing struct {
	// excess is by how much the widest recent spacing is over an interval. It counts up to the tick until.
	excess time.Duration
	until  history.Tick
	// These describe the last snapshot.
	tick    history.Tick
	packets uint64
	// skipped is the tick of the last snapshot that followed a skip.
	skipped history.Tick
}

// spacingMemory is how long a wide spacing counts. A server that skips every tenth snapshot must not be forgotten in between.
const spacingMemory = 2 * time.Second

func (s *spacing) add(rate history.Rate, u *update) {
	tick, every := u.head.Tick, history.Tick(rate.Every)
	gap, sent := tick-s.tick, history.Tick(u.packets-s.packets)
	continues := s.packets > 0 && sent > 0 && gap.Instant() <= rate.Reckoning()
	if s.tick, s.packets = tick, u.packets; !continues {
		return
	}
	// Of the snapshots that were sent across the gap, two lay at least this far apart.
	excess := rate.Time((gap/every - 1) / sent * every)
	if excess > 0 {
		// A lone skip is over by the time that the clock could answer it.
		lone := s.skipped == 0 || tick-s.skipped > rate.Ticks(spacingMemory)
		if s.skipped = tick; lone {
			excess = 0
		}
	}
	if excess >= s.excess || tick > s.until {
		s.excess, s.until = excess, tick+rate.Ticks(spacingMemory)
	}
}
