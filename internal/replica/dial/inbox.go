package dial

import (
	"sync"
	"time"
)

// inboxSize holds two seconds of updates at the highest rate. A server waits no longer for a silent client.
const inboxSize = 256

// inbox holds datagrams until the next frame. When it is full it drops the oldest, since a program that
// wakes from a stall needs the present.
type inbox struct {
	mu           sync.Mutex
	ring         [inboxSize]packet
	first, count int
}

type packet struct {
	arrival time.Duration
	bytes   []byte
}

func (in *inbox) put(arrival time.Duration, datagram []byte) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.count == inboxSize {
		in.first, in.count = (in.first+1)%inboxSize, in.count-1
	}
	slot := &in.ring[(in.first+in.count)%inboxSize]
	slot.arrival, slot.bytes = arrival, append(slot.bytes[:0], datagram...)
	in.count++
}

// take swaps the oldest packet with p, whose memory the inbox keeps. It reports false if there is none.
func (in *inbox) take(p *packet) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.count == 0 {
		return false
	}
	*p, in.ring[in.first] = in.ring[in.first], *p
	in.first, in.count = (in.first+1)%inboxSize, in.count-1
	return true
}
