package congestion

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
)

const (
	ms     = time.Millisecond
	second = time.Second
	kbit   = 1000
)

// A rig sends updates of about one size over a link, to a client that acknowledges once a tick.
type rig struct {
	Path
	link   *netsim.Link
	rate   history.Rate
	random *rand.Rand
	// demand is the mean size that is due.
	demand int
	// policer, if set, is the bytes a second of a token bucket that holds a quarter of a second.
	policer, tokens float64
	// clock is the client's, which may drift.
	clock func(time.Duration) time.Duration

	tick     history.Tick
	rtt      time.Duration
	ack      snapshot.Ack
	received time.Duration
	tally    tally
}

// A tally is what happened in a run.
type tally struct {
	length                    time.Duration
	due, sent, cut, bytes     int
	arrived, dropped, largest int
	longestGap                time.Duration
	waits                     measure.Series
}

func (t *tally) bits() float64 { return 8 * float64(t.bytes) / t.length.Seconds() }

// held is the share of snapshots that were skipped or cut short.
func (t *tally) held() float64 { return measure.Share(t.due-t.sent+t.cut, t.due) }

func (t *tally) String() string {
	return fmt.Sprintf("%.0f bit/s, held %.3f, sent %d, arrived %d, dropped %d, gap %v, largest %d, queue %v",
		t.bits(), t.held(), t.sent, t.arrived, t.dropped, t.longestGap.Round(ms), t.largest, t.waits.Summary())
}

func newRig(config Config, over netsim.Config, seed uint64) *rig {
	config.Rate, config.MaxDatagram = cmp.Or(config.Rate, history.Rate{Hz: 20, Every: 1}), cmp.Or(config.MaxDatagram, 1200)
	r := &rig{
		Path: NewPath(config), link: netsim.NewLink(over, seed), rate: config.Rate, random: rand.New(rand.NewPCG(seed, 0)), demand: 420,
		clock: func(t time.Duration) time.Duration { return t - time.Hour },
	}
	r.link.Down.OnQueue = func(wait time.Duration, dropped bool) {
		if dropped {
			r.tally.dropped++
		} else {
			r.tally.waits.Add(float64(wait) / float64(ms))
		}
	}
	return r
}

func (r *rig) now() time.Duration { return r.rate.Time(r.tick) }

func (r *rig) limits() (rate, datagram int) { return r.Limits(r.now()) }

func (r *rig) run(d time.Duration) *tally {
	r.tally = tally{length: d}
	for range r.rate.Ticks(d) {
		r.tick++
		r.client(r.now())
		r.readAcks(r.now())
		if r.tokens = min(r.tokens+r.policer*r.rate.Period().Seconds(), r.policer/4); r.tick%history.Tick(r.rate.Every) == 0 {
			r.send(r.now())
		}
	}
	return new(r.tally)
}

func (r *rig) send(now time.Duration) {
	t := &r.tally
	if t.due++; !r.Ready(now) {
		return
	}
	wanted := min(r.demand*3/4+r.random.IntN(r.demand/2), r.size.ceiling-r.random.IntN(8))
	sizes := r.Sizes(now, r.rtt)
	size := min(wanted, sizes.Most)
	if size < wanted {
		if t.cut++; sizes.Most < sizes.Datagram {
			r.HeldBack(now)
		}
	}
	r.Sent(now, r.tick, size)
	t.sent, t.bytes = t.sent+1, t.bytes+size+HeaderBytes
	if cost := float64(size + HeaderBytes); r.policer > 0 {
		if r.tokens < cost {
			t.dropped++
			return
		}
		r.tokens -= cost
	}
	datagram := make([]byte, size)
	binary.LittleEndian.PutUint64(datagram, uint64(r.tick))
	r.link.Down.Send(now, datagram)
}

func (r *rig) client(now time.Duration) {
	for datagram, at, ok := r.link.Down.Receive(now); ok; datagram, at, ok = r.link.Down.Receive(now) {
		if tick := history.Tick(binary.LittleEndian.Uint64(datagram)); tick > r.ack.Tick {
			t := &r.tally
			t.arrived, t.largest, t.longestGap = t.arrived+1, max(t.largest, len(datagram)), max(t.longestGap, at-r.received)
			if r.received = at; r.ack.Tick == 0 {
				r.ack.Tick = tick
			} else {
				r.ack = r.ack.With(tick, r.rate)
			}
		}
	}
	packet := make([]byte, 64)
	for i, n := range []int64{int64(r.ack.Tick), int64(r.ack.Earlier), int64(r.received), int64(now - r.received)} {
		binary.LittleEndian.PutUint64(packet[8*i:], uint64(n))
	}
	r.link.Up.Send(now, packet)
}

func (r *rig) readAcks(now time.Duration) {
	for packet, at, ok := r.link.Up.Receive(now); ok; packet, at, ok = r.link.Up.Receive(now) {
		field := func(i int) time.Duration { return time.Duration(binary.LittleEndian.Uint64(packet[8*i:])) }
		ack := snapshot.Ack{Tick: history.Tick(field(0)), Earlier: uint16(field(1))}
		if int64(ack.Tick/r.every) > r.judged {
			rtt := at - r.rate.Time(ack.Tick) - field(3)
			r.rtt = cmp.Or(r.rtt, rtt)
			r.rtt += (rtt - r.rtt) / 16
		}
		r.Acknowledge(at, ack, r.clock(field(2)).Truncate(ms))
	}
}
