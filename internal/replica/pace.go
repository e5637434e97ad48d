package replica

import (
	"time"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
)

// pace is the clock that makes inputs. It is steered so that each reaches the server just before its
// tick: any earlier adds lag, and any later holds the player, which others see as a stutter.
//
// The server says how early a packet came for its newest input. Added to the time of sending, that is
// the last moment at which the input could have left. It does not depend on when it did leave, so the
// loop has no lag to make it swing.
type pace struct {
	started bool
	// Input n is made at origin plus n periods.
	origin time.Duration
	// deadline is the origin with which inputs would arrive with nothing to spare.
	deadline estimate
	// since is when the clock was last set. Echoes of earlier packets describe another clock.
	since time.Duration
	// settled is false until the first echo after that; paused is set while no inputs are made.
	settled, paused bool
}

const (
	// paceJump is an error of the input clock too large to stretch away.
	paceJump = 150 * time.Millisecond
	// spare covers the rounding of times in packets, and the server's own timer.
	spare = 3 * time.Millisecond
	// maxJitterSlack bounds the lag that a player pays to ride out jitter.
	maxJitterSlack = 60 * time.Millisecond
)

func (c *Client) timeOf(input int64) time.Duration { return c.rate.Time(history.Tick(input)) }

func (c *Client) timeInputs(arrival time.Duration, echo wire.Echo) {
	if !echo.Valid {
		return
	}
	sent := echo.Stamp.Time(arrival)
	c.rtt.add(max(arrival-sent-echo.Held, 0), c.rate.Interval())
	c.stats.InputSlack = echo.Slack
	if sent >= c.pace.since {
		c.pace.deadline.add(sent+echo.Slack-c.timeOf(echo.Input), c.rate.Interval())
	}
}

// slack is how early the client aims: an input waits for the next frame, jitter may delay it, and on
// a link that loses packets its repeat should be in time as well.
func (c *Client) slack() time.Duration {
	jitter := c.pace.deadline.spread()
	if c.pace.deadline.samples < clockSamples {
		jitter = max(jitter, c.view.arrival.spread())
	}
	slack := spare + c.frame + min(jitter, maxJitterSlack)
	if c.copies() > 1 {
		slack += max(repeatAfter, c.frame)
	}
	return slack
}

// setPace starts the clock in phase with the server's ticks. A packet that leaves one round trip before
// a snapshot arrives reaches the server as that snapshot's tick begins, however the trip is divided.
func (c *Client) setPace() {
	p, period := &c.pace, c.rate.Period()
	phase := c.view.arrival.mean + c.view.skew - c.rtt.mean - c.slack()
	next := phase + c.rate.Time(c.rate.Instants(c.now-phase+period).Tick())
	p.origin = next - c.timeOf(c.predict.newest+1)
	p.started, p.paused, p.settled, p.since = true, false, false, c.now
	p.deadline.restart()
}

// inputsDue steers the clock, and returns how many inputs this frame makes.
func (c *Client) inputsDue() int {
	p := &c.pace
	if c.closed || c.redialing || c.view.exhausted {
		p.paused = true
		return 0
	}
	if !p.started && c.rtt.samples < clockSamples && c.now-c.dialed < redial {
		return 0
	}
	if !p.started || p.paused {
		c.setPace()
	}
	if p.deadline.samples > 0 {
		err := p.deadline.mean - c.slack() - p.origin
		if p.settled && err.Abs() <= max(paceJump, c.rate.Period()) {
			err = stretch(err, c.dt)
		}
		p.origin, p.settled = p.origin+err, true
	}
	due := int64(c.rate.Instants(c.now - p.origin - c.timeOf(c.predict.newest)).Tick())
	if window := int64(c.rate.Redundancy()); due > window {
		// The server has stopped waiting for the older ones, so that time is given up here too.
		p.origin += c.timeOf(due - window)
		p.settled, p.since, due = false, c.now, window
		p.deadline.restart()
	}
	return int(max(min(due, c.predict.room()), 0))
}

// phase is how far the present is from the last input toward the next, from 0 to 1.
func (c *Client) phase() float32 {
	return min(max(float32(c.now-c.pace.origin-c.timeOf(c.predict.newest))/float32(c.rate.Period()), 0), 1)
}
