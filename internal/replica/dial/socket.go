package dial

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"
)

const (
	// readBuffer is over the largest datagram, so that an oversized one is seen to be that.
	readBuffer = 2048
	// errorPause keeps a read error that repeats from spinning.
	errorPause = time.Millisecond
)

// clock is a client's time.
type clock struct{ epoch time.Time }

func (c clock) now() time.Duration { return time.Since(c.epoch) }

// socket is a client's UDP socket.
type socket interface {
	// take puts the oldest datagram into p, and reports false if there is none.
	take(p *packet) bool
	// write ignores errors: to the core they are losses, and its timeouts deal with those.
	write(datagram []byte)
	close() error
}

// watchedSocket has a goroutine that reads it. It is not connected to the server, since that would pin its
// own address, and a laptop that changes networks gets a new one.
type watchedSocket struct {
	clock
	inbox
	udp    *net.UDPConn
	server netip.AddrPort
	done   chan struct{}
}

func openSocket(server netip.AddrPort, c clock, poll bool) (socket, error) {
	if poll {
		return openPolled(server, c)
	}
	network, loopback := "udp6", net.IPv6loopback
	if server.Addr().Is4() {
		network, loopback = "udp4", net.IPv4(127, 0, 0, 1)
	}
	var local net.UDPAddr
	if server.Addr().IsLoopback() {
		local.IP = loopback // which no firewall asks about
	}
	udp, err := net.ListenUDP(network, &local)
	if err != nil {
		return nil, fmt.Errorf("cannot open a UDP socket: %w", err)
	}
	s := &watchedSocket{clock: c, udp: udp, server: server, done: make(chan struct{})}
	go s.read()
	return s, nil
}

// read notes when each datagram came. The next frame would be too coarse a time to measure the link by.
func (s *watchedSocket) read() {
	defer close(s.done)
	buffer := make([]byte, readBuffer)
	for {
		n, from, err := s.udp.ReadFromUDPAddrPort(buffer)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			// Some systems report an ICMP error here. Anyone can send one, so it ends nothing.
			time.Sleep(errorPause)
		case from.Port() == s.server.Port(): // a server with several addresses may answer from another
			s.put(s.now(), buffer[:n])
		}
	}
}

func (s *watchedSocket) write(datagram []byte) { _, _ = s.udp.WriteToUDPAddrPort(datagram, s.server) }

func (s *watchedSocket) close() error {
	err := s.udp.Close()
	<-s.done
	return err
}
