package replica

import (
	"time"

	"github.com/retick/retick/internal/state/history"
)

// A drainWatch notices a render clock that has followed a queue which the server has since drained. Stretching would
// take many seconds to make that up, in which every shot would be too old.
type drainWatch struct {
	// limited is set while the server limits the rate. Arrival is the newest update's, as the clock counts it.
	limited bool
	arrival time.Duration
	// surplus is for how long the buffer has held more than the whole view delay.
	surplus time.Duration
}

// drainPatience is longer than the gaps between a limited client's snapshots, in each of which the buffer should run down.
const drainPatience = 300 * time.Millisecond

func (d *drainWatch) note(rate history.Rate, u *update) {
	d.limited, d.arrival = u.tail.RateLimit > 0, u.arrival-rate.Time(u.head.Tick)-u.head.Skew
}

// leftBehind reports whether the clock should jump to the newest arrival.
func (d *drainWatch) leftBehind(f frame, overfull bool) bool {
	if d.surplus += f.dt; !d.limited || !overfull {
		d.surplus = 0
	}
	if d.surplus < drainPatience {
		return false
	}
	d.surplus = 0
	return true
}
