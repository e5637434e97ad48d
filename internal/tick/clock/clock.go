// Package clock ties a session's ticks to the time that its caller passes in.
package clock

import (
	"time"

	"github.com/retick/retick/internal/state/history"
)

// A Clock says when each tick is due, and how the running one stands to that.
type Clock struct {
	// Now is when the running tick began, and Due when it should have.
	Now, Due time.Duration
	// Skew is how much later than their numbers say the ticks are due, for the stalls so far.
	Skew time.Duration
	// Late is set if the running tick began a whole period after it was due.
	Late bool

	rate  history.Rate
	start history.Tick
	epoch time.Duration
	// resumed is when clients will have learned of the last stall.
	resumed time.Duration
	began   []time.Duration // of recent ticks, as a ring
}

// New returns a clock on which the tick after start is due at epoch.
func New(rate history.Rate, start history.Tick, epoch time.Duration) *Clock {
	return &Clock{rate: rate, start: start, epoch: epoch, began: make([]time.Duration, rate.Baselines())}
}

// Deadline is when a tick is due. Each is counted from the first, so ticks do not drift.
func (c *Clock) Deadline(tick history.Tick) time.Duration {
	return c.epoch + c.rate.Time(tick-1-c.start) + c.Skew
}

// catchUp is how late a tick can be and still be made up for by running the next ones early.
const catchUp = 100 * time.Millisecond

// Begin starts a tick.
func (c *Clock) Begin(tick history.Tick, now time.Duration) {
	late := now - c.Deadline(tick)
	c.Late = late >= c.rate.Period()
	// After a stall the lost time is given up. Running all its ticks would be a second stall.
	if late > max(catchUp, 2*c.rate.Period()) {
		c.Skew += c.rate.Time(c.rate.Instants(late).Tick())
		c.resumed = now + c.rate.Silence()
	}
	c.Now, c.Due = now, c.Deadline(tick)
	c.Mark(tick)
}

// Mark notes that a tick began at Now.
func (c *Clock) Mark(tick history.Tick) { c.began[uint64(tick)%uint64(len(c.began))] = c.Now }

// Began is when the tick began that is age ticks before the last finished one, if that is still known.
func (c *Clock) Began(last, age history.Tick) (at time.Duration, known bool) {
	return c.began[uint64(last-age)%uint64(len(c.began))], age+1 < history.Tick(len(c.began))
}

// Recovering reports whether the clients' clocks may still be ahead after a stall, through no fault of theirs.
func (c *Clock) Recovering() bool { return c.Now < c.resumed }
