package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
)

// maxFrame is the longest frame that the client plans for at once. A longer one is taken for a stall, and
// only a run of them, of up to twice this, for the frame rate.
const maxFrame = 60 * time.Millisecond

// A frame is the time of one call to Client.Frame.
type frame struct {
	now time.Duration
	// dt is the time since the last frame, and next a cautious guess at the time until the next.
	dt, next time.Duration
}

func (f *frame) advance(now time.Duration) frame {
	f.dt, f.now = max(now-f.now, 0), max(now, f.now)
	// A long frame counts at once and is forgotten slowly, since an input that waits for one is late.
	if f.next += (min(f.dt, 2*maxFrame) - f.next) / 32; f.dt > f.next && f.dt <= maxFrame {
		f.next += (f.dt - f.next) / 2
	}
	return *f
}

// changes lists what a frame has added to the world and taken out of it.
type changes struct {
	appeared, vanished []ecs.Entity
	replaced           []Replacement
}

// A Replacement is a predicted spawn giving way to the server's entity.
type Replacement struct{ Predicted, Entity ecs.Entity }

func (c *changes) clear() {
	c.appeared, c.vanished, c.replaced = c.appeared[:0], c.vanished[:0], c.replaced[:0]
}

// retract lists an entity as vanished, or not at all if it appeared in this same frame.
func (c *changes) retract(e ecs.Entity) {
	if i := slices.Index(c.appeared, e); i >= 0 {
		c.appeared = slices.Delete(c.appeared, i, i+1)
	} else {
		c.vanished = append(c.vanished, e)
	}
}
