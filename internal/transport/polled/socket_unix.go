//go:build unix

package polled

import (
	"cmp"
	"net/netip"

	"golang.org/x/sys/unix"
)

// A Socket exchanges datagrams with one peer.
type Socket struct {
	// Addr is the socket's own.
	Addr netip.AddrPort
	fd   int
}

// Open returns a socket on a free port.
func Open(peer netip.AddrPort) (*Socket, error) {
	conn, addr, err := dial(peer)
	if err != nil {
		return nil, err
	}
	// Closing the original takes the socket out of the runtime's poller. The duplicate still does not block.
	defer func() { _ = conn.Close() }()
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	s := &Socket{Addr: addr}
	controlErr := raw.Control(func(fd uintptr) { s.fd, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err = cmp.Or(controlErr, err); err != nil {
		return nil, err
	}
	return s, nil
}

// Read takes the oldest datagram, and reports false at once if there is none.
func (s *Socket) Read(buffer []byte) (datagram []byte, ok bool) {
	n, err := unix.Read(s.fd, buffer)
	if err != nil {
		return nil, false
	}
	return buffer[:n], true
}

// Write sends a datagram, or loses it.
func (s *Socket) Write(datagram []byte) { _, _ = unix.Write(s.fd, datagram) }

// Close frees the port. The socket must not be used again.
func (s *Socket) Close() error { return unix.Close(s.fd) }
