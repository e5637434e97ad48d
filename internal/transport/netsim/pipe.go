package netsim

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	// MaxInFlight is how many datagrams a pipe holds. Like a router, it drops what comes beyond that.
	MaxInFlight = 4096

	// HeaderBytes is what IPv4 and UDP add to a datagram.
	HeaderBytes = 28

	minHoldBack = 20 * time.Millisecond
	maxHoldBack = 80 * time.Millisecond
)

// Pipe is one direction of a link. One goroutine uses it at a time.
type Pipe struct {
	// OnQueue, if set, is told what becomes of each datagram in the queue of a pipe that has a rate.
	OnQueue func(wait time.Duration, dropped bool)

	config   Config
	delay    time.Duration
	random   rand.PCG
	lostLast bool
	rate     int
	// busyUntil is when the last datagram in the queue will have left.
	busyUntil time.Duration

	queue []parcel // by arrival, and by sending where that is equal
	lent  []byte   // what Receive last returned
	free  [][]byte
}

type parcel struct {
	arrival time.Duration
	bytes   []byte
}

// Send puts a copy of the datagram on its way.
func (p *Pipe) Send(now time.Duration, datagram []byte) {
	if p.config.MTU > 0 && len(datagram) > p.config.MTU {
		return
	}
	// Random loss comes after the queue, as on a radio link, so what it takes has used up its share of the rate.
	left, ok := p.transmit(now, len(datagram))
	if !ok {
		return
	}
	p.lostLast = p.chance(p.config.lossChance(p.lostLast))
	if p.lostLast || p.config.inOutage(now) {
		return
	}
	p.enqueue(left+p.drawDelay(), datagram)
	if p.chance(p.config.Duplicate) {
		p.enqueue(left+p.drawDelay(), datagram)
	}
}

// transmit returns when a datagram's last bit leaves the queue, unless that is full.
func (p *Pipe) transmit(now time.Duration, size int) (left time.Duration, ok bool) {
	wait := max(p.busyUntil-now, 0)
	if p.rate == 0 {
		return now + wait, true
	}
	ok = wait <= cmp.Or(p.config.Queue, DefaultQueue)
	if p.OnQueue != nil {
		p.OnQueue(wait, !ok)
	}
	if ok {
		p.busyUntil = now + wait + time.Duration(8*(size+HeaderBytes))*time.Second/time.Duration(p.rate)
	}
	return p.busyUntil, ok
}

// Next returns when the next datagram arrives, if any is on its way.
func (p *Pipe) Next() (at time.Duration, ok bool) {
	if len(p.queue) == 0 {
		return 0, false
	}
	return p.queue[0].arrival, true
}

// Receive pops the earliest datagram that has arrived by now, and says when it did. The bytes are
// valid until the next Receive.
func (p *Pipe) Receive(now time.Duration) (datagram []byte, at time.Duration, ok bool) {
	if at, ok = p.Next(); !ok || at > now {
		return nil, 0, false
	}
	if p.lent != nil {
		p.free = append(p.free, p.lent)
	}
	p.lent = p.queue[0].bytes
	p.queue = slices.Delete(p.queue, 0, 1)
	return p.lent, at, true
}

func (p *Pipe) enqueue(arrival time.Duration, datagram []byte) {
	if len(p.queue) == MaxInFlight {
		return
	}
	var buffer []byte
	if last := len(p.free) - 1; last >= 0 {
		buffer, p.free = p.free[last][:0], p.free[:last]
	}
	i := len(p.queue)
	for i > 0 && p.queue[i-1].arrival > arrival {
		i--
	}
	p.queue = slices.Insert(p.queue, i, parcel{arrival: arrival, bytes: append(buffer, datagram...)})
}

func (p *Pipe) drawDelay() time.Duration {
	delay := max(p.delay+p.between(-p.config.Jitter, p.config.Jitter), 0)
	if p.chance(p.config.Reorder) {
		delay += p.between(minHoldBack, maxHoldBack)
	}
	return delay
}

// chance and between use the generator's raw output, which no platform or Go release changes.
func (p *Pipe) chance(share float64) bool {
	return float64(p.random.Uint64()>>11) < share*(1<<53)
}

func (p *Pipe) between(low, high time.Duration) time.Duration {
	n, _ := bits.Mul64(p.random.Uint64(), uint64(high-low)+1)
	return low + time.Duration(n)
}
