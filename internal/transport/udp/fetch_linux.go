package udp

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"

	"golang.org/x/sys/unix"
)

// A fetcher reads many datagrams with one system call, and allocates nothing.
type fetcher struct {
	fd      descriptor
	deliver func(from netip.AddrPort, datagram []byte)
	zones   map[uint32]string

	messages
	buffers [queueSize][MaxReceived]byte
}

func newFetch(fd descriptor, deliver func(netip.AddrPort, []byte)) func() (n int, more bool) {
	f := &fetcher{fd: fd, deliver: deliver, zones: map[uint32]string{0: ""}}
	for i := range f.buffers {
		f.set(i, f.buffers[i][:], unix.SizeofSockaddrInet6)
	}
	return f.fetch
}

// fetch leaves errors to gnet, which meets them in its next read.
func (f *fetcher) fetch() (n int, more bool) {
	n = f.transfer(unix.SYS_RECVMMSG, f.fd, 0, queueSize)
	for i := range n {
		f.deliver(f.sender(f.names[i][:]), f.buffers[i][:f.headers[i].Len])
	}
	return n, n == queueSize
}

// sender reads a sockaddr_in or a sockaddr_in6, and must spell it as addrPortOf does.
func (f *fetcher) sender(name []byte) netip.AddrPort {
	port := binary.BigEndian.Uint16(name[2:])
	if binary.NativeEndian.Uint16(name) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(name[4:])), port)
	}
	ip := netip.AddrFrom16([16]byte(name[8:])).WithZone(f.zone(binary.NativeEndian.Uint32(name[24:])))
	return netip.AddrPortFrom(ip.Unmap(), port)
}

// zone names one of this machine's interfaces.
func (f *fetcher) zone(index uint32) string {
	name, known := f.zones[index]
	if !known {
		name = strconv.FormatUint(uint64(index), 10)
		if iface, err := net.InterfaceByIndex(int(index)); err == nil {
			name = iface.Name
		}
		f.zones[index] = name
	}
	return name
}
