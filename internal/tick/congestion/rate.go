package congestion

import (
	"math/bits"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

const (
	minRate = MinRate / 8
	// cruise is the share of a link's rate from which the limit climbs again.
	cruise = 0.92
	// The limit grows by these shares of the link's rate in a second, below it and above. Above, it also grows by its
	// own excess, so a link that has become many times wider is filled in a few seconds.
	slowGrowth, fastGrowth = 0.025, 0.06
	// A queue is drained in about drainTime, by sending from leastDrain to mostDrain less than the link carries.
	drainTime             = 600 * time.Millisecond
	leastDrain, mostDrain = 0.3, 0.5

	// wantedFor is how long a client counts as limited after it was last held back. Its limit grows for growFor
	// more, and is lifted after forgetAfter.
	wantedFor, growFor, forgetAfter = time.Second, 2 * time.Second, 10 * time.Second
)

// A rateControl keeps a limit just under the rate of a link that cannot carry all that is due.
//
// When every update of a streak has waited, the link was busy throughout, so what it delivered is its rate. The limit
// drops well below that until the queue has drained, goes on from just below, and climbs until updates wait again.
// A wait that sending less does not shorten is no queue of ours, but a longer route: it becomes the base.
//
// Rates are in bytes a second, and zero means none.
type rateControl struct {
	limit, capacity, ceiling float64
	// policed is set if the link has shown its rate by loss.
	policed bool
	// plenty is a limit that could hold nothing back.
	plenty      float64
	interval    time.Duration
	wantedUntil time.Duration

	// changed is when the limit was last cut. Updates from before say nothing about the new one.
	changed, grown time.Duration
	delays         delayMeter
	streak         streak
	drain          drain
	losses         lossTest
	// recent has a bit for each of the last updates since the cut, which is set if it was lost.
	recent uint16
}

// A drain is the time from a cut until the queue is gone.
type drain struct {
	on bool
	// wasFree is set if the link was not known to be narrow.
	wasFree bool
	// peak is the greatest of the streaks' least waits, and last the latest, or zero.
	peak, last time.Duration
}

func newRateControl(interval time.Duration, ceiling float64, largest int) rateControl {
	r := rateControl{limit: ceiling, ceiling: ceiling, interval: interval, plenty: float64(largest) / interval.Seconds()}
	if ceiling > 0 {
		r.plenty = min(r.plenty, ceiling)
	}
	return r
}

// burst is how far sending may run ahead of the limit. Updates leave only at ticks, so it takes a whole interval to keep a link busy.
func (r *rateControl) burst() time.Duration {
	if r.policed {
		return r.interval / 4
	}
	return r.interval
}

func (r *rateControl) setLimit(limit float64) {
	if r.limit = max(limit, minRate); r.ceiling > 0 {
		r.limit = min(r.limit, r.ceiling)
	}
}

// interrupt is for a gap in what is known, or for losses that have another cause.
func (r *rateControl) interrupt() {
	r.streak.samples, r.recent = 0, 0
	r.losses.restart()
}

func (r *rateControl) forgetDelays() {
	r.interrupt()
	if r.delays = (delayMeter{}); r.drain.on {
		r.endDrain(false)
	}
}

// count takes the fate of each update, in the order of sending.
func (r *rateControl) count(now, sent time.Duration, size int, arrived bool) {
	if sent < r.changed {
		return
	}
	if r.recent <<= 1; arrived {
		r.streak.bytes += size
	} else {
		r.recent++
	}
	switch delivered := r.losses.count(sent, size, arrived); {
	case r.drain.on:
	case delivered > 0 && (r.capacity > 0 || !r.reorders()):
		r.cut(now, delivered, cruise)
		r.policed = true
	case !r.policed || bits.OnesCount16(r.recent) < 2:
	case r.limit > r.capacity:
		r.cut(now, r.capacity, cruise)
	default:
		r.policed = false // these losses have no such cause, and must not end every climb
	}
}

// reorders reports whether jitter lets updates overtake each other. A client drops those that come late, in a pattern
// like a policer's.
func (r *rateControl) reorders() bool { return r.delays.threshold() > max(2*r.interval, standingWait) }

// time takes the newest update that an acknowledgement names, after its count.
func (r *rateControl) time(now, sent, received time.Duration, size int) {
	rate := r.capacity
	if rate == 0 {
		rate = float64(size) / r.interval.Seconds()
	}
	x := sample{delay: received - sent, size: size}
	x.wait = r.delays.wait(sent, x.delay, size, rate)
	switch threshold := r.delays.threshold(); {
	case sent < r.changed:
	case r.drain.on:
		r.followDrain(now, received, x)
	case x.wait <= threshold:
		r.delays.noteJitter(x.wait)
		if r.streak.samples = 0; r.delays.samples == 1 {
			r.streak.add(received, x)
		}
		r.grow(now)
	default:
		if r.delays.noteJitter(x.wait); x.wait < r.streak.firstWait-threshold {
			r.streak.samples = 0 // a hiccup that is passing by itself
		}
		if r.streak.add(received, x); r.congested(x) {
			r.drain = drain{wasFree: r.capacity == 0, peak: x.wait}
			r.cutToDrain(now, x.wait)
		}
	}
	r.delays.lastWait = x.wait
}

// congested takes less convincing when the link is known to be narrow, or the wait is long, and more under jitter.
func (r *rateControl) congested(x sample) bool {
	switch threshold := r.delays.threshold(); {
	case r.streak.samples == r.delays.samples && r.delays.samples <= 3 && x.size > link.MinDatagram && x.wait > 2*threshold:
		// A join begins with full snapshots, which flood a narrow link before any longer streak is acknowledged.
		return r.streak.lasts(2, 2*threshold)
	case r.capacity > 0 || x.wait > 6*threshold:
		return r.streak.lasts(3, max(200*time.Millisecond, 5*threshold))
	default:
		return r.streak.lasts(4, max(350*time.Millisecond, 7*threshold))
	}
}

func (r *rateControl) cut(now time.Duration, capacity, share float64) {
	r.capacity, r.changed, r.grown = max(capacity, minRate), now, now
	r.wantedUntil = now + wantedFor
	r.setLimit(r.capacity * share)
	r.interrupt()
}

func (r *rateControl) cutToDrain(now, wait time.Duration) {
	capacity := r.streak.delivered()
	if r.capacity > 0 && !r.drain.on {
		capacity = min(capacity, r.limit)
	}
	r.cut(now, capacity, 1-min(max(float64(wait)/float64(drainTime), leastDrain), mostDrain))
	r.drain.on, r.drain.last = true, 0
}

func (r *rateControl) followDrain(now, received time.Duration, x sample) {
	d, threshold := &r.drain, r.delays.threshold()
	if x.wait < threshold/2 {
		// A queue would have gone on growing until the cut.
		r.endDrain(d.last == 0 && r.streak.samples <= 1)
		return
	}
	if r.streak.add(received, x); !r.streak.lasts(3, 200*time.Millisecond) {
		return
	}
	least := r.streak.quickest
	switch d.peak = max(d.peak, least.wait); {
	case d.last == 0 || least.wait < d.last-threshold/2:
		d.last, r.streak.samples = least.wait, 0
	case least.wait > d.last+threshold:
		r.cutToDrain(now, x.wait)
	default:
		r.delays.base, r.delays.baseSize = least.delay, least.size
		r.endDrain(least.wait > d.peak-threshold && r.limit > minRate)
	}
}

func (r *rateControl) endDrain(falseAlarm bool) {
	r.drain.on, r.streak.samples = false, 0
	if r.setLimit(r.capacity * cruise); falseAlarm && r.drain.wasFree {
		r.lift()
	}
}

func (r *rateControl) grow(now time.Duration) {
	if r.capacity == 0 {
		return
	}
	if now < r.wantedUntil+growFor {
		growth := r.capacity * slowGrowth
		if r.limit > r.capacity {
			growth = r.limit - float64(r.capacity*(1-fastGrowth))
		}
		r.setLimit(r.limit + float64(growth*min(now-r.grown, max(r.interval, longestGap)).Seconds()))
	}
	if r.grown = now; r.limit >= r.plenty || now > max(r.wantedUntil, r.changed)+forgetAfter {
		r.lift()
	}
}

func (r *rateControl) lift() { r.limit, r.capacity, r.policed = r.ceiling, 0, false }
