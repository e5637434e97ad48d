//go:build unix

package polled

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"
)

// A Socket exchanges datagrams with one peer.
type Socket struct {
	// Addr is the socket's own.
	Addr    netip.AddrPort
	fd      int
	control [64]byte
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
	controlErr := raw.Control(func(fd uintptr) {
		if err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMP, 1); err == nil {
			s.fd, err = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0)
		}
	})
	if err = cmp.Or(controlErr, err); err != nil {
		return nil, err
	}
	return s, nil
}

// Read takes the oldest datagram and the time at which the kernel got it. It reports false at once if there is none.
func (s *Socket) Read(buffer []byte) (datagram []byte, arrived time.Time, ok bool) {
	n, controlSize, _, _, err := unix.Recvmsg(s.fd, buffer, s.control[:], 0)
	if err != nil {
		return nil, arrived, false
	}
	var stamp unix.Timeval
	if _, err := binary.Decode(s.control[min(unix.CmsgLen(0), controlSize):controlSize], binary.NativeEndian, &stamp); err != nil {
		return buffer[:n], time.Now(), true
	}
	return buffer[:n], time.Unix(stamp.Unix()), true
}

// Write sends a datagram, or loses it.
func (s *Socket) Write(datagram []byte) { _, _ = unix.Write(s.fd, datagram) }

// Close frees the port. The socket must not be used again.
func (s *Socket) Close() error { return unix.Close(s.fd) }
