package udp

import (
	"cmp"
	"errors"
	"net"

	"golang.org/x/sys/windows"

	"github.com/retick/retick/internal/transport/link"
)

const (
	errAddrInUse  = windows.WSAEADDRINUSE
	receiveBuffer = windows.SO_RCVBUF
	sendBuffer    = windows.SO_SNDBUF
)

// descriptor is the one socket, which is both read and sent on.
type descriptor struct{ conn *net.UDPConn }

func (d descriptor) sendTo(to link.Addr, datagram []byte) error {
	_, err := d.conn.WriteToUDPAddrPort(datagram, to.AddrPort)
	return err
}

func (d descriptor) option(name int) (value int, err error) {
	err = d.control(func(socket windows.Handle) (err error) {
		value, err = windows.GetsockoptInt(socket, windows.SOL_SOCKET, name)
		return err
	})
	return value, err
}

func (d descriptor) setOption(name, value int) error {
	return d.control(func(socket windows.Handle) error {
		return windows.SetsockoptInt(socket, windows.SOL_SOCKET, name, value)
	})
}

func (d descriptor) control(call func(windows.Handle) error) error {
	raw, err := d.conn.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) { err = call(windows.Handle(fd)) })
	return cmp.Or(controlErr, err)
}

// close may be called twice, since closing is also how the reader is stopped.
func (d descriptor) close() error {
	if err := d.conn.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}
