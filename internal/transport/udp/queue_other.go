//go:build !linux

package udp

import (
	"net/netip"

	"github.com/retick/retick/internal/transport/link"
)

const (
	bufferLimitName  = "the socket buffer limit (sysctl kern.ipc.maxsockbuf on macOS and BSD)"
	bufferAccounting = 1
)

// sendQueue holds nothing where there is no sendmmsg: each datagram goes out as it is added.
type sendQueue struct{}

func (*sendQueue) add(s *Socket, to link.Addr, datagram []byte) { s.sendOne(to, datagram) }

func (*sendQueue) flush(*Socket) {}

// newFetch returns nil where there is no recvmmsg: gnet reads every datagram.
func newFetch(descriptor, func(netip.AddrPort, []byte)) func() (n int, more bool) { return nil }

// divertHellos does nothing here, so the system chooses the address that an answer leaves from.
func divertHellos(descriptor, netip.AddrPort, func(link.Addr, []byte)) (stop func(), err error) {
	return func() {}, nil
}

type sourceControl struct{}

func (*sourceControl) set(netip.Addr) []byte { return nil }
