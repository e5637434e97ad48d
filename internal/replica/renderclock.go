package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
)

// A renderClock is the time that other entities are drawn at. It runs behind the snapshots' expected
// arrival, by enough that the next one has nearly always come.
type renderClock struct {
	history.RenderTime
	rate history.Rate
	// low is set if the game asks for low latency.
	low bool
	// time is At, not rounded. Like every time on the tick line, it counts from tick zero.
	time    time.Duration
	started bool
	// arrival is this client's clock minus a snapshot's own time, when it comes.
	arrival estimate
	skew    time.Duration
	spacing spacing
	// widening is the part of the delay that covers the snapshots which the server skips.
	widening time.Duration
	// snapshots holds those from a while before From to the newest.
	snapshots []buffered
	drain     drainWatch
	// fading is what is left of a recovery.
	fading time.Duration
	// exhausted is set when dead reckoning has reached its limit.
	exhausted bool
	// broken is set when the snapshots do not continue the last ones, until the next frame; jumped is
	// set in a frame whose time does not continue the last.
	broken, jumped bool
	jumps          uint64
}

type buffered struct {
	tick     history.Tick
	coverage snapshot.Coverage
}

const (
	// recovery is how long a guess takes to fade once the truth has come.
	recovery = 100 * time.Millisecond
	// renderJump is an error of the render clock too large to stretch away.
	renderJump = 250 * time.Millisecond
	// The delay grows by up to an interval as loss goes from the one share to the other. Below, two
	// snapshots are rarely lost in a row.
	lossFloor, lossCeiling = 0.08, 0.16
	// lowMargin is what a clock with low latency keeps in hand on a link with no jitter.
	lowMargin = time.Millisecond
)

// extrapolates reports whether a render time lies past the newest snapshot that it draws from.
func extrapolates(t history.RenderTime) bool { return t.To == t.From && t.At > t.From.Instant() }

// offset is this client's clock minus the time of the snapshot that would be arriving.
func (c *renderClock) offset() time.Duration { return c.arrival.mean + c.skew }

// arriving is the time of the snapshot that would be arriving now.
func (c *renderClock) arriving(now time.Duration) time.Duration { return now - c.offset() }

// onScreen is the render time of the picture, which stands still once dead reckoning is at its limit
// though the clock runs on.
func (c *renderClock) onScreen() history.RenderTime {
	t := c.RenderTime
	t.At = min(t.At, t.To.Instant()+c.rate.Reckoning())
	return t
}

// oldest is the first tick that a frame may still need.
func (c *renderClock) oldest() history.Tick {
	if c.fading > 0 {
		return c.Fade
	}
	return c.From
}

func (c *renderClock) timeArrival(u *update) {
	c.arrival.add(u.arrival-c.rate.Time(u.head.Tick)-u.head.Skew, c.rate.Interval()+c.widening)
}

func (c *renderClock) addSnapshot(u *update) {
	// Nothing is drawn across a gap longer than dead reckoning would bridge.
	if len(c.snapshots) > 0 && (u.head.Tick-c.newest()).Instant() > c.rate.Reckoning() {
		c.snapshots, c.broken = c.snapshots[:0], true
	}
	// A server that gave time up has set its clock back, and stretching would leave the client guessing for seconds.
	c.broken = c.broken || c.started && u.head.Skew != c.skew
	c.spacing.add(c.rate, u)
	// The bound holds for a client that receives without drawing.
	c.dropBefore(u.head.Tick - c.rate.Baselines())
	c.snapshots, c.skew = append(c.snapshots, buffered{u.head.Tick, u.coverage}), u.head.Skew
	c.drain.note(c.rate, u)
}

// cut has the picture skip to the next snapshot, and wait there for the clock.
func (c *renderClock) cut() { c.snapshots, c.fading = c.snapshots[:0], 0 }

func (c *renderClock) newest() history.Tick { return c.snapshots[len(c.snapshots)-1].tick }

// dropBefore forgets the snapshots before a tick, unless that would leave none.
func (c *renderClock) dropBefore(tick history.Tick) {
	if old := slices.IndexFunc(c.snapshots, func(s buffered) bool { return s.tick >= tick }); old > 0 {
		c.snapshots = slices.Delete(c.snapshots, 0, old)
	}
}

func (c *renderClock) wantedDelay(loss float64) time.Duration {
	interval := c.rate.Interval()
	lossy := min(max((loss-lossFloor)/(lossCeiling-lossFloor), 0), 1)
	delay := 2*interval + time.Duration(lossy*float64(interval))
	if c.low {
		// Any lost snapshot now means a guess, so the delay grows from the first loss, to the same three intervals.
		delay = interval + lowMargin + time.Duration(min(loss/lossCeiling, 1)*float64(2*interval))
	}
	// Where snapshots are skipped, the margin for loss gives way first, since the server rewinds only so far.
	most, spread := c.rate.MaxViewDelay(), c.arrival.spread()
	return min(delay+spread+c.widening, max(most, min(interval+lowMargin+spread, most)+c.widening))
}

// advance moves the clock to a frame, on a link that loses a share of the snapshots.
func (c *renderClock) advance(f frame, loss float64) {
	c.time += f.dt
	// No faster than the clock can follow, or a large change would make it jump.
	c.widening += stretch(c.spacing.excess-c.widening, f.dt)
	target := c.arriving(f.now) - c.wantedDelay(loss)
	if c.drain.leftBehind(f, c.rate.Time(c.newest())-c.time > c.wantedDelay(loss)) {
		target += c.arrival.mean - c.drain.arrival
		c.arrival, c.broken = estimate{mean: c.drain.arrival, samples: 1}, true
	}
	c.jumped = c.broken || (target-c.time).Abs() > max(renderJump, c.rate.Interval())
	if c.jumped || !c.started {
		if c.started {
			c.jumps++
		}
		c.time, c.fading = target, 0
	} else {
		c.time += stretch(target-c.time, f.dt)
	}
	before := c.RenderTime
	if c.locate(); c.started && !c.jumped && extrapolates(before) && c.To > before.From {
		c.Fade, c.fading = before.From, recovery
	}
	c.started, c.broken = true, false
	if c.fading = max(c.fading-f.dt, 0); c.At-c.Fade.Instant() > c.rate.Reckoning() {
		c.fading = 0
	}
	if c.FadeWeight = uint8(255 * c.fading / recovery); c.FadeWeight == 0 {
		c.Fade = 0
	}
}

// locate finds the snapshots on either side of the time.
func (c *renderClock) locate() {
	first, newest := c.snapshots[0].tick, c.newest()
	// When the clock is set back, the picture waits for it. Going back too would undo spawns and removals.
	c.At = max(c.rate.Instants(max(c.time, 0)), first.Instant(), c.From.Instant())
	c.exhausted = c.At > newest.Instant()+c.rate.Reckoning()
	c.From, c.To = newest, newest
	for i, s := range c.snapshots {
		if s.tick.Instant() > c.At {
			c.From, c.To = c.snapshots[i-1].tick, s.tick
			break
		}
	}
	c.dropBefore(c.From - c.rate.Reckoning().Tick())
}

// A span is the snapshots on either side of the render time. One that is missing is zero.
type span struct{ from, to history.Tick }

// known finds the nearest snapshots whose silence about an entity means that it is unchanged, given the
// coverage that it needs.
func (c *renderClock) known(need snapshot.Coverage) (known span) {
	for _, s := range c.snapshots {
		switch {
		case s.coverage < need:
		case s.tick <= c.From:
			known.from = s.tick
		default:
			return span{known.from, s.tick}
		}
	}
	return known
}

// report adds the clock's part of the figures.
func (c *renderClock) report(s *Stats, now time.Duration) {
	if s.Jitter, s.Resyncs = c.arrival.deviation, c.jumps; len(c.snapshots) == 0 {
		return
	}
	s.ViewDelay, s.BufferSpan = c.arriving(now)-c.time, max(c.rate.Duration(c.newest().Instant()-c.At), 0)
	for _, snap := range c.snapshots {
		if snap.tick.Instant() > c.At {
			s.BufferDepth++
		}
	}
}
