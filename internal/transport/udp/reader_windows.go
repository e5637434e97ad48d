package udp

import (
	"errors"
	"net"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

// start reads the socket without gnet. On Windows, gnet duplicates a socket as if it were a file, which gives nothing
// that Winsock promises to send on. Its loop there is also just a goroutine on such a socket, which any read error ends.
func (s *Socket) start(conn *net.UDPConn) error {
	fd := descriptor{conn}
	growBuffers(fd, wantedBuffer, s.config.Logger)
	s.adopt(fd)
	s.stop = func() { _ = fd.close() }
	go func() { s.finish(s.read(conn)) }()
	return nil
}

func (s *Socket) read(conn *net.UDPConn) error {
	buffer := make([]byte, 1<<16) // Windows fails a read that has no room for the whole datagram
	for {
		switch n, from, err := conn.ReadFromUDPAddrPort(buffer); {
		case errors.Is(err, net.ErrClosed):
			return err
		case err != nil:
			// Windows can report an ICMP error here. Anyone can send one, so it ends nothing.
			time.Sleep(errorPause)
		default:
			s.deliver(link.Addr{AddrPort: unmapped(from)}, buffer[:n])
		}
	}
}
