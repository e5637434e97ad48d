//go:build !unix

package polled

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"
)

// A Socket exchanges datagrams with one peer. Here it needs a reading goroutine after all.
type Socket struct {
	// Addr is the socket's own.
	Addr    netip.AddrPort
	conn    *net.UDPConn
	arrived chan arrival
}

type arrival struct {
	datagram []byte
	at       time.Time
}

// Open returns a socket on a free port.
func Open(peer netip.AddrPort) (*Socket, error) {
	conn, addr, err := dial(peer)
	if err != nil {
		return nil, err
	}
	s := &Socket{Addr: addr, conn: conn, arrived: make(chan arrival, 256)}
	go s.receive()
	return s, nil
}

func (s *Socket) receive() {
	buffer := make([]byte, 2048)
	for {
		switch n, err := s.conn.Read(buffer); {
		case errors.Is(err, net.ErrClosed):
			return
		case err == nil && len(s.arrived) < cap(s.arrived):
			s.arrived <- arrival{slices.Clone(buffer[:n]), time.Now()}
		}
	}
}

// Read takes the oldest datagram and the time at which it came. It reports false at once if there is none.
func (s *Socket) Read(buffer []byte) (datagram []byte, arrived time.Time, ok bool) {
	select {
	case a := <-s.arrived:
		return buffer[:copy(buffer, a.datagram)], a.at, true
	default:
		return nil, arrived, false
	}
}

// Write sends a datagram, or loses it.
func (s *Socket) Write(datagram []byte) { _, _ = s.conn.Write(datagram) }

// Close frees the port. The socket must not be used again.
func (s *Socket) Close() error { return s.conn.Close() }
