// Package congestion finds out how fast a client can be sent updates, and how large they can be. It learns both from
// the acknowledgements of ordinary updates, sends nothing of its own, and reads no clock.
package congestion

import (
	"math/bits"
	"time"

	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
)

const (
	// HeaderBytes is what IPv4 and UDP add to a datagram. Rates count them, and sizes do not.
	HeaderBytes = netsim.HeaderBytes
	// MinRate is the lowest limit, in bits a second.
	MinRate = 16_000

	// longestGap is how far apart updates should get. A client counts itself lost after twice as long.
	longestGap = 250 * time.Millisecond
	// smallestShare keeps headers from being most of what is sent.
	smallestShare = 256
	// An acknowledgement is overdue two intervals after it was expected, within these bounds.
	leastPatience, mostPatience = 150 * time.Millisecond, 400 * time.Millisecond
	// cleanRun is so many updates that a path with 3% of loss seldom delivers them all.
	cleanRun = 128
	// usualRTT stands in for one that has not been measured.
	usualRTT = 100 * time.Millisecond
	// ackSilence is a time without acknowledgements after which nothing is known of what went missing.
	ackSilence = 600 * time.Millisecond
)

// Config holds the ceilings, which nothing that a client says can raise.
type Config struct {
	Rate history.Rate
	// MaxRate is in bits a second. Zero means none.
	MaxRate     int
	MaxDatagram int
}

// A Path is what a server knows of the way down to one client.
type Path struct {
	every              history.Tick
	interval, patience time.Duration

	// busyUntil is when a link of the limit's rate would have sent all that it was given.
	busyUntil time.Duration
	// sent is a ring of updates by their number, which is the tick over every. Those up to judged have arrived or are lost.
	sent           []update
	newest, judged int64
	// unanswered is when the first update after those was sent, and heard when the client got the last.
	unanswered, heard time.Duration
	// delivered counts the updates in a row that have arrived.
	delivered int

	size sizeSearch
	rate rateControl
}

type update struct {
	at     time.Duration
	number uint32
	// size is zero in a place that was never used.
	size int32
	// beside is the bytes of other datagrams that followed it, with their headers.
	beside int32
}

// NewPath returns a path with no limits but the ceilings.
func NewPath(config Config) Path {
	rate := config.Rate
	return Path{
		every: history.Tick(rate.Every), interval: rate.Interval(),
		patience: rate.Period() + min(max(2*rate.Interval(), leastPatience), mostPatience),
		sent:     make([]update, 1<<bits.Len(uint(rate.Baselines())/uint(rate.Every))),
		size:     sizeSearch{ceiling: config.MaxDatagram, limit: config.MaxDatagram},
		rate:     newRateControl(rate.Interval(), float64(config.MaxRate)/8, config.MaxDatagram+HeaderBytes),
	}
}

// Prefetch asks for the updates that the next acknowledgement and the next Sent are likely to need.
func (p *Path) Prefetch() {
	if len(p.sent) > 0 {
		prefetch.Of(&p.sent[(p.judged+1)&int64(len(p.sent)-1)])
		prefetch.Of(&p.sent[(p.newest+1)&int64(len(p.sent)-1)])
	}
}

// Reconnected forgets what was timed, since the client's clock may be another. The limits stay until they are disproved.
func (p *Path) Reconnected() {
	clear(p.sent)
	p.judged, p.size.probing, p.size.overdue = p.newest, false, false
	p.rate.forgetDelays()
}

// Ready reports whether a datagram may be sent now. If not, that counts as being held back.
func (p *Path) Ready(now time.Duration) bool {
	if p.busyUntil-now < p.rate.burst() {
		return true
	}
	p.HeldBack(now)
	return false
}

// HeldBack notes that there was more to send than the rate allowed. Only then is it worth probing for more.
func (p *Path) HeldBack(now time.Duration) { p.rate.wantedUntil = now + wantedFor }

// Sizes are those that the next datagram can have. Each is at most the next.
type Sizes struct {
	// Share can be sent in every snapshot, and Most if snapshots are skipped as far as a client can bear.
	Share, Most int
	// Datagram is what the path carries.
	Datagram int
}

// Sizes takes the round trip, or zero if that is not known.
func (p *Path) Sizes(now, rtt time.Duration) Sizes {
	if rtt == 0 {
		rtt = usualRTT
	}
	datagram := p.size.allow(now, p.newest > p.judged && now-p.unanswered > rtt+p.patience)
	if p.rate.limit == 0 {
		return Sizes{datagram, datagram, datagram}
	}
	within := func(d time.Duration) int {
		return int(min(max(float64(p.rate.limit*d.Seconds())-HeaderBytes, smallestShare), float64(datagram)))
	}
	return Sizes{within(p.interval), within(max(p.interval, longestGap)), datagram}
}

// Spend charges a datagram to the rate.
func (p *Path) Spend(now time.Duration, size int) {
	if p.rate.limit > 0 {
		p.busyUntil = max(p.busyUntil, now) + timeToSend(size+HeaderBytes, p.rate.limit)
	}
}

// Sent is Spend for the update of a tick.
func (p *Path) Sent(now time.Duration, tick history.Tick, size int) {
	p.Spend(now, size)
	if p.newest == p.judged {
		p.unanswered = now
	}
	p.newest = int64(tick / p.every)
	p.sent[p.newest&int64(len(p.sent)-1)] = update{now, uint32(p.newest), int32(size), 0}
	p.size.sent(size)
}

// SentBeside is Spend for a datagram that follows the newest update, and is taken to fare as that does.
func (p *Path) SentBeside(now time.Duration, size int) {
	p.Spend(now, size)
	p.sent[p.newest&int64(len(p.sent)-1)].beside += int32(size + HeaderBytes)
}

func (p *Path) find(number int64) (update, bool) {
	u := p.sent[number&int64(len(p.sent)-1)]
	return u, u.size > 0 && u.number == uint32(number)
}

// Acknowledge takes a client's word on what it has, and on when the newest of that came, by its own clock. Timing
// the way down alone keeps a queue on the way up out of the picture.
func (p *Path) Acknowledge(now time.Duration, ack snapshot.Ack, received time.Duration) {
	last := int64(ack.Tick / p.every)
	acked, ok := p.find(last)
	if !ok || last <= p.judged || last > p.newest {
		return
	}
	if received-p.heard > ackSilence+p.interval {
		p.rate.interrupt()
	}
	for number := max(p.judged+1, p.newest-int64(len(p.sent))); number <= last; number++ {
		if u, ok := p.find(number); ok {
			arrived := hasArrived(ack, last-number)
			if p.delivered++; !arrived {
				p.delivered = 0
			}
			p.size.count(now, int(u.size), arrived)
			p.rate.count(now, u.at, int(u.size+u.beside)+HeaderBytes, arrived)
		}
	}
	if p.size.conclude() {
		p.rate.interrupt()
	}
	p.rate.time(now, acked.at, received, int(acked.size)+HeaderBytes)
	p.judged, p.heard = last, received
	for number := last + 1; number <= p.newest; number++ {
		if u, ok := p.find(number); ok {
			p.unanswered = u.at
			break
		}
	}
}

// hasArrived reports the fate of the update so many before the acknowledged one. After a long frame a client has more
// than an acknowledgement can name, so those beyond it are taken to have fared as most in it did.
func hasArrived(ack snapshot.Ack, before int64) bool {
	if before > snapshot.AckBits {
		return bits.OnesCount16(ack.Earlier) > snapshot.AckBits/2
	}
	return before == 0 || ack.Earlier>>(before-1)&1 != 0
}

// Clean reports whether the path has lately lost nothing.
func (p *Path) Clean() bool { return p.delivered >= cleanRun }

// Limits returns the rate, in bits a second, if it has lately held anything back, and the datagram size if larger
// ones are known to vanish. Otherwise each is zero.
func (p *Path) Limits(now time.Duration) (rate, datagram int) {
	if now < p.rate.wantedUntil {
		rate = int(8 * p.rate.limit)
	}
	if p.size.confirmed() && p.size.tooLarge > 0 {
		datagram = p.size.limit
	}
	return rate, datagram
}

func timeToSend(bytes int, rate float64) time.Duration {
	return time.Duration(float64(bytes) * float64(time.Second) / rate)
}
