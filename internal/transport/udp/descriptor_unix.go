//go:build unix

package udp

import (
	"golang.org/x/sys/unix"

	"github.com/retick/retick/internal/transport/link"
)

const (
	errAddrInUse  = unix.EADDRINUSE
	receiveBuffer = unix.SO_RCVBUF
	sendBuffer    = unix.SO_SNDBUF
)

// descriptor is a raw socket. It is not wrapped in an os.File or a net.Conn, either of which could
// change how gnet's own copy blocks.
type descriptor int

func (d descriptor) sendTo(to link.Addr, datagram []byte) error {
	ip, port := to.Addr(), int(to.Port())
	var control sourceControl
	source := control.set(to.Local)
	if ip.Is4() {
		return unix.Sendmsg(int(d), datagram, source, &unix.SockaddrInet4{Addr: ip.As4(), Port: port}, 0)
	}
	name := &unix.SockaddrInet6{Addr: ip.As16(), Port: port, ZoneId: zoneIndex(ip.Zone())}
	return unix.Sendmsg(int(d), datagram, source, name, 0)
}

func (d descriptor) option(name int) (int, error) {
	return unix.GetsockoptInt(int(d), unix.SOL_SOCKET, name)
}

func (d descriptor) setOption(name, value int) error {
	return unix.SetsockoptInt(int(d), unix.SOL_SOCKET, name, value)
}

func (d descriptor) close() error { return unix.Close(int(d)) }
