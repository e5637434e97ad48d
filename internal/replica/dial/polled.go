package dial

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/retick/retick/internal/transport/polled"
)

// maxBacklog is the most datagrams that one frame takes. Bots that fall behind would otherwise have more to
// decode in each frame, which makes the next one later still, until the server gives them up.
const maxBacklog = 3

// polledSocket is read in each frame. Guessing when a datagram came would make a late frame look like a queue on the link, and
// the server would send less.
type polledSocket struct {
	clock
	udp *polled.Socket
	// emptied is when the socket last had nothing.
	emptied time.Duration

	// ring has a slot to spare, for the read that finds nothing.
	ring         [maxBacklog + 1]packet
	taken, count int
	taking       bool
}

func openPolled(server netip.AddrPort, c clock) (*polledSocket, error) {
	udp, err := polled.Open(server)
	if err != nil {
		return nil, fmt.Errorf("cannot open a UDP socket: %w", err)
	}
	return &polledSocket{clock: c, udp: udp}, nil
}

func (s *polledSocket) take(p *packet) bool {
	if !s.taking {
		s.fill()
	}
	if s.taking = s.taken < s.count; !s.taking {
		return false
	}
	*p = s.ring[s.taken%len(s.ring)]
	s.taken++
	return true
}

// fill empties the socket, and keeps the newest datagrams.
func (s *polledSocket) fill() {
	for s.count = 0; s.count < inboxSize; s.count++ {
		slot := &s.ring[s.count%len(s.ring)]
		slot.bytes = slices.Grow(slot.bytes[:0], readBuffer)
		datagram, arrived, ok := s.udp.Read(slot.bytes[:readBuffer])
		if !ok {
			break
		}
		// The stamp is from the wall clock, which can be set.
		now := s.now()
		slot.bytes, slot.arrival = datagram, min(max(now-time.Since(arrived), s.emptied), now)
	}
	s.taken, s.emptied = max(s.count-maxBacklog, 0), s.now()
}

func (s *polledSocket) write(datagram []byte) { s.udp.Write(datagram) }

func (s *polledSocket) close() error { return s.udp.Close() }
