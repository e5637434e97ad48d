package udp

// This file uses unsafe because x/sys has neither sendmmsg nor recvmmsg, and allocates each control message. x/net/ipv4
// has both calls, but allocates twice for each datagram that it reads, and makes senders take turns and wait when the
// buffer is full.
//
// It is safe: unix.Mmsghdr and sourceControl have the kernel's layout, and all that the kernel reads or writes is
// reachable from the messages through typed pointers for the length of the call.

import (
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

const queueSize = 64

// messages is the memory for one call.
type messages struct {
	headers [queueSize]unix.Mmsghdr
	data    [queueSize]unix.Iovec
	names   [queueSize][unix.SizeofSockaddrInet6]byte
}

// set points message i at a buffer, and at the first bytes of its name.
func (m *messages) set(i int, buffer []byte, nameSize uint32) {
	m.data[i].Base = unsafe.SliceData(buffer)
	m.data[i].SetLen(len(buffer))
	m.headers[i].Hdr = unix.Msghdr{Name: &m.names[i][0], Namelen: nameSize, Iov: &m.data[i], Iovlen: 1}
}

// transfer makes the call, SYS_SENDMMSG or SYS_RECVMMSG, for the messages from first up to end. It returns how
// many went through, which is zero on an error. The call is raw because it never blocks, and an ordinary one this
// long has the runtime hand the goroutine's processor to another thread.
func (m *messages) transfer(call uintptr, fd descriptor, first, end int) int {
	headers := m.headers[first:end]
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

// sourceControl is the control message that names the address which a datagram leaves from.
type sourceControl struct {
	header unix.Cmsghdr
	info   [unix.SizeofInet6Pktinfo]byte
}

// set returns the message's bytes, or nil for the zero address. The interface is left to the routing table.
func (c *sourceControl) set(local netip.Addr) []byte {
	if !local.IsValid() {
		return nil
	}
	ip, size := local.As16(), unix.CmsgLen(unix.SizeofInet6Pktinfo)
	if local.Is4() {
		*c, size = sourceControl{header: unix.Cmsghdr{Level: unix.IPPROTO_IP, Type: unix.IP_PKTINFO}}, unix.CmsgLen(unix.SizeofInet4Pktinfo)
		copy(c.info[specDstOffset:], ip[12:])
	} else {
		*c = sourceControl{header: unix.Cmsghdr{Level: unix.IPPROTO_IPV6, Type: unix.IPV6_PKTINFO}}
		copy(c.info[:], ip[:])
	}
	c.header.SetLen(size)
	return unsafe.Slice((*byte)(unsafe.Pointer(c)), size)
}
