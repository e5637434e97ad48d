package rewind

import (
	"time"

	"github.com/retick/retick/internal/state/history"
)

// Clamp says why a query did not use the time that was asked for.
type Clamp string

// The reasons.
const (
	NotClamped Clamp = ""
	// Future is a time that the server has not yet recorded.
	Future Clamp = "future"
	// TooOld is beyond what the player's connection can explain, beyond the cap, or too far behind the
	// pace of the player's earlier claims.
	TooOld Clamp = "too old"
	// Backward is a time before one that the player has already seen.
	Backward Clamp = "backward"
	// FalseView names snapshots that the player cannot have drawn that time from.
	FalseView Clamp = "false view"
)

// Limits bound compensation.
type Limits struct {
	// Cap bounds what a connection's round trip adds to a shot's age.
	Cap time.Duration
	// Strict makes Cap the bound on the whole age.
	Strict bool
}

const (
	// DefaultCap is the Cap that a zero value means.
	DefaultCap = 200 * time.Millisecond
	// MaxCap keeps the oldest shot, with the snapshots that it names, inside the history.
	MaxCap = 700 * time.Millisecond

	// queueAllowance is for the wait of an input at both ends, as the view delay has its own.
	queueAllowance = 150 * time.Millisecond
	// An honest render time runs at the speed of time, give or take the client's stretching. The floor follows
	// it a little behind and a little slower, so a claim can drift back but cannot jump back.
	floorLag     = 100 * time.Millisecond
	floorPercent = 85
	// longestFade is a client's recovery from dead reckoning, with room for the stretching of its clock.
	longestFade = 150 * time.Millisecond
)

// Reach is the greatest age that a shot over a connection of that round trip can have, in a game whose inputs wait for
// at least a delay.
func (l Limits) Reach(rate history.Rate, rtt, inputDelay time.Duration) time.Duration {
	limit := l.Cap
	if limit == 0 {
		limit = DefaultCap
	}
	if l.Strict {
		return limit
	}
	return max(min(rtt, limit), inputDelay) + rate.MaxViewDelay() + max(queueAllowance, 3*rate.Period())
}

// A Clock is one player's rewind time, which never runs backward. The zero value is ready.
type Clock struct {
	started     bool
	floor, last history.Instant
	// asked is the time of the last claim.
	asked history.Instant
	// drawn is the last render time that was granted as claimed, and fadeBegan the time of the first with its Fade.
	drawn     history.RenderTime
	fadeBegan history.Instant
}

// A Claim is what one input says, and what the server knows beside it.
type Claim struct {
	RenderTime history.RenderTime
	// Inputs is how many input numbers have passed since the last claim.
	Inputs int64
	// Now is the tick being simulated, which is not yet recorded.
	Now history.Tick
	// Reach is from Limits.Reach.
	Reach time.Duration
	// Skipped says that the render time passes over a snapshot that the client had already acknowledged.
	Skipped bool
}

// Grant returns the render time to use for an input.
func (c *Clock) Grant(rate history.Rate, claim Claim) (history.RenderTime, Clamp) {
	now, newest, lag := claim.Now.Instant(), claim.Now-1, max(rate.Instants(floorLag), 2*history.PerTick)
	asked, before := claim.RenderTime.At, c.asked
	c.asked = asked
	oldest := max(now-rate.Instants(claim.Reach), (newest - rate.Baselines()).Instant())
	if !c.started {
		c.started, c.floor, c.last = true, oldest, oldest
	}
	c.floor += history.Instant(min(claim.Inputs, int64(rate.Baselines()))) * history.PerTick * floorPercent / 100
	c.floor = min(c.floor, now-lag)
	c.last = min(newest.Instant(), max(asked, c.last, c.floor, oldest))
	c.floor = min(max(c.floor, asked-lag), now-lag)

	var clamp Clamp
	switch {
	case asked > newest.Instant():
		clamp = Future
	case asked < c.last && (asked < oldest || asked >= before):
		// A render time that only stands still or falls behind, as in a hitch, has not run backward.
		clamp = TooOld
	case asked < c.last:
		clamp = Backward
	case claim.Skipped || !drawable(rate, claim.RenderTime, newest) || !c.follows(rate, claim.RenderTime):
		clamp = FalseView
	default:
		if !sameFade(c.drawn, claim.RenderTime) {
			c.fadeBegan = asked
		}
		c.drawn = claim.RenderTime
		return claim.RenderTime, NotClamped
	}
	return history.RenderTimeAt(c.last, newest), clamp
}

// follows reports whether a render time can come after the last one. A client never unlearns a snapshot, and
// fades out only a guess from the newest that it had. Without this a claim could keep its time and still
// jump back, by naming old snapshots for one shot.
func (c *Clock) follows(rate history.Rate, v history.RenderTime) bool {
	switch {
	case v.From < c.drawn.From || v.To < c.drawn.To:
		return false
	case sameFade(c.drawn, v):
		return v.At-c.fadeBegan <= rate.Instants(longestFade)
	}
	return v.FadeWeight == 0 || v.Fade >= c.drawn.To
}

func sameFade(a, b history.RenderTime) bool {
	return a.FadeWeight > 0 && b.FadeWeight > 0 && a.Fade == b.Fade
}

// drawable reports whether a client that runs the rules could have drawn the render time. It bounds how stale
// a state can be mixed into a fresh time.
func drawable(rate history.Rate, v history.RenderTime, newest history.Tick) bool {
	recent := func(tick history.Tick) bool {
		ahead := v.At - tick.Instant()
		return tick%history.Tick(rate.Every) == 0 && tick >= newest-rate.Baselines() && ahead >= 0 && ahead <= rate.Reckoning()
	}
	between := v.To > v.From && v.To <= newest && v.At <= v.To.Instant() &&
		v.To%history.Tick(rate.Every) == 0 && (v.To-v.From).Instant() <= rate.Reckoning()
	return recent(v.From) && (v.To == v.From || between) && (v.FadeWeight == 0 || recent(v.Fade) && v.Fade <= v.From)
}
