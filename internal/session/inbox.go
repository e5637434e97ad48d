package session

import (
	"sync"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

// packetsPerTick is the most that one connection can have waiting. An honest client sends three.
const packetsPerTick = 16

// An inbox holds what the gate has opened until the next tick. The bound is for each connection, and only
// authentic packets get this far, so nobody can crowd out another player.
type inbox struct {
	mu      sync.Mutex
	filling arrivals
	counts  map[*link.Peer]int
	dropped uint64
	// taken belongs to the ticking goroutine.
	taken arrivals
}

type arrivals struct {
	list  []arrival
	bytes []byte
}

type arrival struct {
	kind       link.Kind
	peer       *link.Peer
	at         time.Duration
	start, end int // in the bytes
}

// Deliver takes what the gate made of a datagram for this session. It copies the payload.
func (s *Session) Deliver(at time.Duration, event *link.GateEvent) {
	if event.Kind != link.Nothing {
		s.inbox.add(at, event)
	}
}

func (in *inbox) add(at time.Duration, event *link.GateEvent) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if event.Kind == link.Data {
		if in.counts[event.Peer]++; in.counts[event.Peer] > packetsPerTick {
			in.dropped++
			return
		}
	}
	f := &in.filling
	f.list = append(f.list, arrival{event.Kind, event.Peer, at, len(f.bytes), len(f.bytes) + len(event.Payload)})
	f.bytes = append(f.bytes, event.Payload...)
}

// take returns what has arrived, which lasts until the next call, and how many packets were over the bound.
func (in *inbox) take() (taken arrivals, dropped uint64) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.taken, in.filling = in.filling, arrivals{in.taken.list[:0], in.taken.bytes[:0]}
	dropped, in.dropped = in.dropped, 0
	clear(in.counts)
	return in.taken, dropped
}
