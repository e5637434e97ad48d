package udp

import (
	"golang.org/x/sys/windows"

	"github.com/retick/retick/internal/transport/link"
)

const (
	errAddrInUse  = windows.WSAEADDRINUSE
	receiveBuffer = windows.SO_RCVBUF
	sendBuffer    = windows.SO_SNDBUF
)

// descriptor is a raw socket. It is not wrapped in an os.File or a net.Conn, either of which could
// change how gnet's own copy blocks.
type descriptor windows.Handle

func (d descriptor) sendTo(to link.Addr, datagram []byte) error {
	ip, port := to.Addr(), int(to.Port())
	if ip.Is4() {
		return windows.Sendto(windows.Handle(d), datagram, 0, &windows.SockaddrInet4{Addr: ip.As4(), Port: port})
	}
	name := &windows.SockaddrInet6{Addr: ip.As16(), Port: port, ZoneId: zoneIndex(ip.Zone())}
	return windows.Sendto(windows.Handle(d), datagram, 0, name)
}

func (d descriptor) option(name int) (int, error) {
	return windows.GetsockoptInt(windows.Handle(d), windows.SOL_SOCKET, name)
}

func (d descriptor) setOption(name, value int) error {
	return windows.SetsockoptInt(windows.Handle(d), windows.SOL_SOCKET, name, value)
}

func (d descriptor) close() error { return windows.CloseHandle(windows.Handle(d)) }
