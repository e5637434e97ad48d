package udp

// This file uses unsafe because x/sys has no sendmmsg. It is safe: mmsghdr has the kernel's layout,
// and all that the kernel reads is reachable through typed pointers from the queue during the call.

import (
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	queueSize = 64

	bufferLimitName = "sysctl net.core.rmem_max and net.core.wmem_max"
	// Linux reports twice the size that it granted, to cover its own bookkeeping.
	bufferAccounting = 2
)

type mmsghdr struct {
	header unix.Msghdr
	size   uint32 // bytes sent or received
}

// sendQueue gathers datagrams for one system call.
type sendQueue struct {
	n        int
	messages [queueSize]mmsghdr
	data     [queueSize]unix.Iovec
	names    [queueSize][unix.SizeofSockaddrInet6]byte
}

func (q *sendQueue) add(s *Socket, to netip.AddrPort, datagram []byte) {
	if !s.reaches(to) || to.Addr().Zone() != "" {
		s.sendOne(to, datagram) // which counts the first case and looks up the second's interface
		return
	}
	name, data := &q.names[q.n], &q.data[q.n]
	data.Base = unsafe.SliceData(datagram)
	data.SetLen(len(datagram))
	q.messages[q.n].header = unix.Msghdr{Name: &name[0], Namelen: putSockaddr(name[:], s.inFamily(to)), Iov: data, Iovlen: 1}
	if q.n++; q.n == queueSize {
		q.flush(s)
	}
}

// flush sends the queue. The kernel stops at a message that fails, and reports the failure when
// that message comes first, which is when it is skipped. The call is raw because it never blocks, and an
// ordinary one this long has the runtime hand the goroutine's processor to another thread.
func (q *sendQueue) flush(s *Socket) {
	for i := 0; i < q.n; {
		sent, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, uintptr(s.fd),
			uintptr(unsafe.Pointer(&q.messages[i])), uintptr(q.n-i), 0, 0, 0)
		if errno != 0 || sent == 0 {
			s.sendErrors.Add(1)
			sent = 1
		}
		i += int(sent)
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
