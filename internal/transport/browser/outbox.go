package browser

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	outboxSize = 16
	// staleAfter is when a datagram is no longer worth its place in front of a newer one.
	staleAfter = 150 * time.Millisecond
)

// An outbox holds the datagrams that wait for one connection. The link is made for a network that loses
// packets, so whatever has gone stale is dropped: a reader that catches up needs the present.
type outbox struct {
	filled  chan struct{}
	dropped *atomic.Uint64

	mu           sync.Mutex
	ring         [outboxSize]queued
	first, count int
}

type queued struct {
	at    time.Time
	bytes []byte
}

func newOutbox(dropped *atomic.Uint64) *outbox {
	return &outbox{filled: make(chan struct{}, 1), dropped: dropped}
}

func (o *outbox) put(now time.Time, datagram []byte) {
	o.mu.Lock()
	if o.count == outboxSize {
		o.advance()
		o.dropped.Add(1)
	}
	slot := &o.ring[(o.first+o.count)%outboxSize]
	slot.at, slot.bytes = now, append(slot.bytes[:0], datagram...)
	o.count++
	o.mu.Unlock()
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

// take swaps the next datagram with the given one, whose memory the outbox keeps. The newest is never stale.
func (o *outbox) take(now time.Time, datagram *[]byte) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.count > 1 && now.Sub(o.ring[o.first].at) > staleAfter {
		o.advance()
		o.dropped.Add(1)
	}
	if o.count == 0 {
		return false
	}
	*datagram, o.ring[o.first].bytes = o.ring[o.first].bytes, *datagram
	o.advance()
	return true
}

func (o *outbox) advance() { o.first, o.count = (o.first+1)%outboxSize, o.count-1 }
