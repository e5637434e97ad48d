//go:build !linux

package udp

import "net/netip"

const (
	bufferLimitName  = "the socket buffer limit (sysctl kern.ipc.maxsockbuf on macOS and BSD)"
	bufferAccounting = 1
)

// sendQueue holds nothing where there is no sendmmsg: each datagram goes out as it is added.
type sendQueue struct{}

func (*sendQueue) add(s *Socket, to netip.AddrPort, datagram []byte) { s.sendOne(to, datagram) }

func (*sendQueue) flush(*Socket) {}

// newFetch returns nil where there is no recvmmsg: gnet reads every datagram.
func newFetch(descriptor, func(netip.AddrPort, []byte)) func() (n int, more bool) { return nil }
