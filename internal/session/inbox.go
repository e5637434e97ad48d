package session

import (
	"sync"
	"time"

	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/transport/link"
)

// packetsPerTick is the most that one connection can have waiting. An honest client sends three.
const packetsPerTick = 16

// inbox holds what the gate has opened until the next tick. The bound is for each connection, and only
// authentic packets get this far, so nobody can crowd out another player.
type inbox struct {
	mu      sync.Mutex
	filling mail
	counts  map[*link.Peer]int
	dropped uint64
	// reading belongs to the ticking goroutine.
	reading mail
}

type mail struct {
	letters []letter
	bytes   []byte
}

type letter struct {
	kind       link.Kind
	peer       *link.Peer
	arrival    time.Duration
	start, end int
}

// Deliver takes what the gate made of a datagram for this session. It copies the payload.
func (s *Session) Deliver(arrival time.Duration, event *link.GateEvent) {
	if event.Kind == link.Nothing {
		return
	}
	in := &s.inbox
	in.mu.Lock()
	defer in.mu.Unlock()
	if event.Kind == link.Data {
		if in.counts[event.Peer]++; in.counts[event.Peer] > packetsPerTick {
			in.dropped++
			return
		}
	}
	m := &in.filling
	m.letters = append(m.letters, letter{event.Kind, event.Peer, arrival, len(m.bytes), len(m.bytes) + len(event.Payload)})
	m.bytes = append(m.bytes, event.Payload...)
}

func (s *Session) receive() {
	in := &s.inbox
	in.mu.Lock()
	in.reading, in.filling = in.filling, mail{in.reading.letters[:0], in.reading.bytes[:0]}
	if !s.late {
		s.stats.DroppedPackets += in.dropped // or else they piled up through no fault of a client's
	}
	in.dropped = 0
	clear(in.counts)
	in.mu.Unlock()

	// The senders are looked up first, so that their memory can be asked for ahead.
	s.senders = s.senders[:0]
	for i := range in.reading.letters {
		s.senders = append(s.senders, s.byPeer[in.reading.letters[i].peer])
	}
	for i, st := range prefetch.Ahead(s.senders, (*seat).prefetchPacket) {
		s.readLetter(st, &in.reading.letters[i])
	}
	clear(s.senders)
	clear(in.reading.letters) // so that they keep no peer alive
	s.expel()
	s.expire()
}

func (st *seat) prefetchPacket() {
	st.inputs.prefetch(st.inputs.len())
	st.channel.PrefetchSend()
}

// readLetter takes the seat that its peer had when the tick began, which earlier letters may have changed.
func (s *Session) readLetter(st *seat, l *letter) {
	if l.kind == link.Connected {
		s.connect(l.peer)
	}
	if st == nil || st.peer != l.peer {
		st = s.byPeer[l.peer]
	}
	switch {
	case st == nil:
	case l.kind == link.Closed:
		s.unseat(st)
	case l.end > l.start && !s.readPacket(st, l.arrival, s.inbox.reading.bytes[l.start:l.end]):
		s.stats.DroppedPackets++
	}
}
