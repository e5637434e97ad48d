package udp

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/retick/retick/internal/transport/link"
)

const (
	bufferLimitName = "sysctl net.core.rmem_max and net.core.wmem_max"
	// Linux reports twice the size that it granted, to cover its own bookkeeping.
	bufferAccounting = 2
)

// sendQueue gathers datagrams for one system call.
type sendQueue struct {
	messages
	sources [queueSize]sourceControl
	n       int
}

func (q *sendQueue) add(s *Socket, to link.Addr, datagram []byte) {
	if !s.reaches(to.AddrPort) || to.Addr().Zone() != "" {
		s.sendOne(to, datagram) // which counts the first case and looks up the second's interface
		return
	}
	to = s.inFamily(to)
	q.set(q.n, datagram, putSockaddr(q.names[q.n][:], to.AddrPort))
	if source := q.sources[q.n].set(to.Local); source != nil {
		q.headers[q.n].Hdr.Control = &source[0]
		q.headers[q.n].Hdr.SetControllen(len(source))
	}
	if q.n++; q.n == queueSize {
		q.flush(s)
	}
}

// flush sends the queue. The kernel stops at a message that fails, and reports the failure when
// that message comes first, which is when it is skipped.
func (q *sendQueue) flush(s *Socket) {
	for i := 0; i < q.n; {
		sent := q.transfer(unix.SYS_SENDMMSG, s.fd, i, q.n)
		if sent == 0 {
			s.sendErrors.Add(1)
			sent = 1
		}
		i += sent
	}
	q.n = 0
}

// putSockaddr writes a sockaddr_in or a sockaddr_in6, and returns its size.
func putSockaddr(name []byte, to netip.AddrPort) uint32 {
	clear(name)
	binary.BigEndian.PutUint16(name[2:], to.Port())
	ip := to.Addr().As16()
	if to.Addr().Is4() {
		binary.NativeEndian.PutUint16(name, unix.AF_INET)
		copy(name[4:], ip[12:])
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(name, unix.AF_INET6)
	copy(name[8:], ip[:])
	return unix.SizeofSockaddrInet6
}
