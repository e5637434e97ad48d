package replica

import (
	"math"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
)

// An inputClock says when to make inputs. It is steered so that each reaches the server just before its
// tick: any earlier adds lag, and any later holds the player, which others see as a stutter.
//
// The server says how early a packet came for its newest input. Added to the time of sending, that is
// the last moment at which the input could have left. It does not depend on when it did leave, so the
// loop has no lag to make it swing.
type inputClock struct {
	rate    history.Rate
	rules   *game.Rollback
	started bool
	// low is set if the game asks for low latency, and lockstep in the input-only mode.
	low, lockstep bool
	// Input n is made at origin plus n periods, and applied a delay later.
	origin, delay time.Duration
	// deadline is the origin with which inputs would arrive with nothing to spare.
	deadline estimate
	// since is when the clock was last set. Echoes of earlier packets describe another clock.
	since time.Duration
	// settled is false until the first echo after that; paused is set while no inputs are made.
	settled, paused bool
}

// linkTiming is what the input clock needs to know of the link.
type linkTiming struct {
	// down is set while inputs would be of no use, measured once rtt can be trusted, and repeats while each
	// packet is sent again.
	down, measured, repeats bool
	rtt                     time.Duration
	// arrival is this client's clock minus a snapshot's time when it comes, give or take jitter.
	arrival, jitter time.Duration
	// buffer is how long after it should have come a turn is needed, in the input-only mode.
	buffer time.Duration
}

const (
	// inputJump is an error of the input clock too large to stretch away.
	inputJump = 150 * time.Millisecond
	// spare covers the rounding of times in packets, and the server's own timer.
	spare = 3 * time.Millisecond
	// lowSpare covers only the rounding, and leaves the timer to the measured jitter.
	lowSpare = time.Millisecond
	// maxJitterSlack bounds the lag that a player pays to ride out jitter.
	maxJitterSlack = 60 * time.Millisecond
)

func (c *inputClock) timeOf(input int64) time.Duration { return c.rate.Time(history.Tick(input)) }

// hear takes the server's word on how early a packet came.
func (c *inputClock) hear(arrival time.Duration, echo wire.Echo) {
	if sent := echo.Stamp.Time(arrival); echo.Valid && sent >= c.since {
		c.deadline.add(sent+echo.Slack-c.timeOf(echo.Input), c.rate.Interval())
	}
}

// postpone follows a server whose ticks are from now on due that much later.
func (c *inputClock) postpone(now, by time.Duration) {
	c.origin, c.deadline.mean, c.since = c.origin+by, c.deadline.mean+by, now
}

// slack is how early the client aims: an input waits for the next frame, jitter may delay it, and on
// a link that loses packets its repeat should be in time as well.
func (c *inputClock) slack(f frame, link linkTiming) time.Duration {
	jitter := c.deadline.spread()
	if c.deadline.samples < clockSamples {
		jitter = max(jitter, link.jitter)
	}
	margin := spare
	if c.low {
		margin = lowSpare
	}
	slack := margin + f.next + min(jitter, maxJitterSlack)
	if link.repeats {
		slack += max(repeatAfter, f.next)
	}
	if c.lockstep {
		return slack
	}
	// Prediction cannot run behind the snapshots, so a fixed delay that the link does not fill is spent waiting at the server.
	return slack + max(c.rules.InputDelay-link.rtt, 0)
}

// wantedDelay covers as much of the round trip as the game allows, and whatever is beyond the reach of prediction.
func (c *inputClock) wantedDelay(f frame, link linkTiming) time.Duration {
	if !c.rules.On {
		return 0
	}
	// This is from the making of an input to the coming of its tick.
	trip := link.rtt + c.slack(f, link)
	if c.lockstep {
		trip = link.arrival + link.buffer - c.origin
	}
	return max(min(max(link.rtt, c.rules.InputDelay), c.rules.MaxInputDelay), trip-c.rules.MaxPrediction)
}

// maxAhead is the most inputs that are applied beyond the confirmed one. It bounds the work of a frame.
func (c *inputClock) maxAhead() int64 {
	if !c.rules.On {
		return math.MaxInt32
	}
	return int64(c.rate.Ticks(c.rules.MaxPrediction) + c.rate.Reckoning().Tick())
}

// inPhase is an origin that suits the server's ticks. A packet that leaves one round trip before
// a snapshot arrives reaches the server as that snapshot's tick begins, however the trip is divided.
func (c *inputClock) inPhase(f frame, link linkTiming) time.Duration {
	return link.arrival - link.rtt - c.slack(f, link)
}

func (c *inputClock) start(f frame, link linkTiming, newest int64) {
	phase := c.inPhase(f, link)
	next := phase + c.rate.Time(c.rate.Instants(f.now-phase+c.rate.Period()).Tick())
	if c.origin = next - c.timeOf(newest+1); c.rules.On {
		c.origin = phase // an input's number is its tick
	}
	c.delay = c.wantedDelay(f, link)
	c.started, c.paused, c.settled, c.since = true, false, false, f.now
	c.deadline.restart()
}

// due steers the clock, and returns how many inputs after the newest are due in this frame. If inputs belong to ticks, the
// first of them may have been missed: the server has long gone on without them.
func (c *inputClock) due(f frame, link linkTiming, newest int64) (due, missed int64) {
	if link.down {
		c.paused = true
		return 0, 0
	}
	if !c.started && !link.measured {
		return 0, 0
	}
	starts := !c.started || c.paused
	if starts {
		c.start(f, link, newest)
	}
	if c.deadline.samples > 0 {
		err := c.deadline.mean - c.slack(f, link) - c.origin
		if c.settled && err.Abs() <= max(inputJump, c.rate.Period()) {
			err = stretch(err, f.dt)
		}
		c.origin, c.settled = c.origin+err, true
	} else if c.rules.On {
		// A clock so late that each snapshot comes before its input is made sends none, and would never get an echo.
		c.origin += stretch(c.inPhase(f, link)-c.origin, f.dt)
	}
	// A client that cannot predict past its limit would judder for as long as a large change took to stretch in.
	if err := c.wantedDelay(f, link) - c.delay; c.lockstep && err.Abs() > inputJump {
		c.delay += err
	} else {
		c.delay += stretch(err, f.dt)
	}
	due = int64(c.rate.Instants(f.now - c.origin - c.timeOf(newest)).Tick())
	switch window := int64(c.rate.Redundancy()); {
	case c.rules.On && (starts || due > window):
		missed = due - 1
	case due > window:
		// The server has stopped waiting for the older ones, so that time is given up here too.
		c.origin += c.timeOf(due - window)
		c.settled, c.since, due = false, f.now, window
		c.deadline.restart()
	}
	return due, missed
}

// elapsed is how long ago an input was to be applied.
func (c *inputClock) elapsed(now time.Duration, input int64) time.Duration {
	return now - c.origin - c.delay - c.timeOf(input)
}

// reached is how many inputs after one are to be applied by now.
func (c *inputClock) reached(now time.Duration, input int64) int64 {
	return int64(c.rate.Instants(c.elapsed(now, input)).Tick())
}

// phase is how far the present is from an input toward the next, from 0 to 1.
func (c *inputClock) phase(now time.Duration, input int64) float32 {
	return min(max(float32(c.elapsed(now, input))/float32(c.rate.Period()), 0), 1)
}
