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

// polledSocket is read in each frame, so it knows only that a datagram came since the one before.
type polledSocket struct {
	clock
	udp *polled.Socket
	// emptied is when the socket last had nothing, and arrival the guess for what has come since.
	emptied, arrival time.Duration

	// ring has a slot to spare, for the read that finds nothing.
	ring         [maxBacklog + 1][]byte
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
	p.arrival, p.bytes = s.arrival, s.ring[s.taken%len(s.ring)]
	s.taken++
	return true
}

// fill empties the socket, and keeps the newest datagrams.
func (s *polledSocket) fill() {
	for s.count = 0; s.count < inboxSize; s.count++ {
		slot := &s.ring[s.count%len(s.ring)]
		*slot = slices.Grow((*slot)[:0], readBuffer)
		datagram, ok := s.udp.Read((*slot)[:readBuffer])
		if !ok {
			break
		}
		*slot = datagram
	}
	now := s.now()
	s.taken, s.arrival, s.emptied = max(s.count-maxBacklog, 0), (s.emptied+now)/2, now
}

func (s *polledSocket) write(datagram []byte) { s.udp.Write(datagram) }

func (s *polledSocket) close() error { return s.udp.Close() }
