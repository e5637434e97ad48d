package replica

import (
	"time"

	"github.com/retick/retick/internal/state/history"
)

// A drainWatch notices a render clock that has followed a queue which the server has since drained. Stretching would
// take many seconds to make that up, in which every shot would be too old.
type drainWatch struct {
	// until is when the server's last limit on the rate stops mattering.
	until time.Duration
	// arrival is the newest update's, as the clock counts it.
	arrival time.Duration
	// surplus is for how long the buffer has held more than the whole view delay.
	surplus time.Duration
}

const (
	// drainPatience is longer than the gaps between a limited client's snapshots, in each of which the buffer should run down.
	drainPatience = 300 * time.Millisecond
	longestDrain  = 5 * time.Second
)

func (d *drainWatch) note(rate history.Rate, u *update) {
	if d.arrival = u.arrival - rate.Time(u.head.Tick) - u.head.Skew; u.tail.RateLimit > 0 {
		d.until = u.arrival + longestDrain
	}
}

// leftBehind reports whether the clock should jump to the newest arrival.
func (d *drainWatch) leftBehind(f frame, overfull bool) bool {
	if d.surplus += f.dt; f.now >= d.until || !overfull {
		d.surplus = 0
	}
	if d.surplus < drainPatience {
		return false
	}
	d.surplus = 0
	return true
}
