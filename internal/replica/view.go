package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
)

// viewClock is the time that other entities are drawn at. It runs behind the snapshots' expected
// arrival, by enough that the next one has nearly always come.
type viewClock struct {
	history.View
	// time is At, not rounded. Like every time on the tick line, it counts from tick zero.
	time    time.Duration
	started bool
	// arrival is this client's clock minus a snapshot's own time, when it comes.
	arrival estimate
	skew    time.Duration
	// snapshots holds those from a while before From to the newest.
	snapshots []covered
	// fading is what is left of a recovery.
	fading time.Duration
	// exhausted is set when dead reckoning has reached its limit.
	exhausted bool
	// broken is set when the snapshots do not continue the last ones, until the next frame; jumped is
	// set in a frame whose view does not continue the last.
	broken, jumped bool
}

type covered struct {
	tick     history.Tick
	coverage snapshot.Coverage
}

const (
	// recovery is how long a guess takes to fade once the truth has come.
	recovery = 100 * time.Millisecond
	// viewJump is an error of the view clock too large to stretch away.
	viewJump = 250 * time.Millisecond
	// The delay grows by up to an interval as loss goes from the one share to the other. Below, two
	// snapshots are rarely lost in a row.
	lossFloor, lossCeiling = 0.08, 0.16
)

// View says how the present frame was drawn.
func (c *Client) View() history.View { return c.view.View }

// ServerTime is the client's estimate of the session's clock, which counts from its tick zero.
func (c *Client) ServerTime() time.Duration { return c.expected() + c.rtt.mean/2 }

// expected is the time of the snapshot that would be arriving now.
func (c *Client) expected() time.Duration { return c.now - c.view.arrival.mean - c.view.skew }

// ViewDelay is how far the view is behind the snapshot that would be arriving now.
func (c *Client) ViewDelay() time.Duration { return c.expected() - c.view.time }

func (c *Client) timeArrival(arrival time.Duration, head *wire.UpdateHead) {
	c.view.arrival.add(arrival-c.rate.Time(head.Tick)-head.Skew, c.rate.Interval())
}

func (c *Client) addSnapshot(head *wire.UpdateHead, coverage snapshot.Coverage) {
	v := &c.view
	// Nothing is drawn across a gap longer than dead reckoning would bridge.
	if n := len(v.snapshots); n > 0 && (head.Tick-v.snapshots[n-1].tick).Instant() > c.rate.Reckoning() {
		v.snapshots, v.broken = v.snapshots[:0], true
	}
	// A server that gave time up has set its clock back, and stretching would leave the view guessing for seconds.
	v.broken = v.broken || v.started && head.Skew != v.skew
	// The bound holds for a client that receives without drawing.
	if old := slices.IndexFunc(v.snapshots, func(s covered) bool { return s.tick >= head.Tick-c.rate.Baselines() }); old > 0 {
		v.snapshots = slices.Delete(v.snapshots, 0, old)
	}
	v.snapshots, v.skew = append(v.snapshots, covered{head.Tick, coverage}), head.Skew
}

// oldest is the first tick that the view may still need.
func (v *viewClock) oldest() history.Tick {
	if v.fading > 0 {
		return v.Fade
	}
	return v.From
}

func (c *Client) wantedDelay() time.Duration {
	interval := c.rate.Interval()
	lossy := min(max((c.loss.Share()-lossFloor)/(lossCeiling-lossFloor), 0), 1)
	return min(2*interval+c.view.arrival.spread()+time.Duration(lossy*float64(interval)), c.rate.MaxViewDelay())
}

func (c *Client) advanceView() {
	v := &c.view
	v.time += c.dt
	target := c.expected() - c.wantedDelay()
	v.jumped = v.broken || (target-v.time).Abs() > max(viewJump, c.rate.Interval())
	if v.jumped || !v.started {
		if v.started {
			c.stats.Resyncs++
		}
		v.time, v.fading = target, 0
	} else {
		v.time += stretch(target-v.time, c.dt)
	}
	before := v.View
	c.locate()
	if reckoned := before.To == before.From && before.At > before.From.Instant(); v.started && !v.jumped && reckoned && v.To > before.From {
		v.Fade, v.fading = before.From, recovery
	}
	v.started, v.broken = true, false
	if v.fading = max(v.fading-c.dt, 0); v.At-v.Fade.Instant() > c.rate.Reckoning() {
		v.fading = 0
	}
	if v.FadeWeight = uint8(255 * v.fading / recovery); v.FadeWeight == 0 {
		v.Fade = 0
	}
}

// locate finds the snapshots on either side of the time.
func (c *Client) locate() {
	v := &c.view
	first, newest := v.snapshots[0].tick, v.snapshots[len(v.snapshots)-1].tick
	// When the clock is set back, the view waits for it. Going back too would undo spawns and removals.
	v.At = max(c.rate.Instants(max(v.time, 0)), first.Instant(), v.From.Instant())
	v.exhausted = v.At > newest.Instant()+c.rate.Reckoning()
	v.From, v.To = newest, newest
	for i, s := range v.snapshots {
		if s.tick.Instant() > v.At {
			v.From, v.To = v.snapshots[i-1].tick, s.tick
			break
		}
	}
	keep := v.From - c.rate.Reckoning().Tick()
	if old := slices.IndexFunc(v.snapshots, func(s covered) bool { return s.tick >= keep }); old > 0 {
		v.snapshots = slices.Delete(v.snapshots, 0, old)
	}
}

// known finds the snapshots on either side of the view whose silence about an entity means that it is
// unchanged, given the coverage that it needs. One that is missing comes back as zero.
func (v *viewClock) known(need snapshot.Coverage) (from, to history.Tick) {
	for _, s := range v.snapshots {
		switch {
		case s.coverage < need:
		case s.tick <= v.From:
			from = s.tick
		default:
			return from, s.tick
		}
	}
	return from, 0
}
