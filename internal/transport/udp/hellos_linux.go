package udp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/retick/retick/internal/transport/link"
)

// A socket on a wildcard address answers from whichever address the routing table prefers, and a client's NAT drops
// that if the client asked another. gnet's reads do not tell which one it asked. So a second socket shares the port,
// and the kernel gives it the hellos, which it reads together with their destination.

// specDstOffset is where an in_pktinfo has the local address. An in6_pktinfo begins with it.
const specDstOffset = 4

// helloFilter chooses among a port's sockets, which are numbered in the order in which they were bound.
var helloFilter = [...]unix.SockFilter{
	{Code: unix.BPF_LD | unix.BPF_B | unix.BPF_ABS, K: 0}, // an empty datagram ends the filter with 0
	{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(link.HelloType), Jf: 1},
	{Code: unix.BPF_RET | unix.BPF_K, K: 1},
	{Code: unix.BPF_RET | unix.BPF_K, K: 0},
}

// divertHellos opens the second socket beside gnet's, if the address is a wildcard. Once stop has returned, deliver
// is not called again.
func divertHellos(first descriptor, addr netip.AddrPort, deliver func(link.Addr, []byte)) (stop func(), err error) {
	if !addr.Addr().IsUnspecified() {
		return func() {}, nil
	}
	filter := unix.SockFprog{Len: uint16(len(helloFilter)), Filter: &helloFilter[0]}
	if err := unix.SetsockoptSockFprog(int(first), unix.SOL_SOCKET, unix.SO_ATTACH_REUSEPORT_CBPF, &filter); err != nil {
		return nil, fmt.Errorf("attach the filter for hellos: %w", err)
	}
	conn, err := sharePort(addr)
	if err != nil {
		return nil, fmt.Errorf("open the socket for hellos: %w", err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		readHellos(conn, deliver)
	}()
	return func() {
		_ = conn.Close()
		<-done
	}, nil
}

func sharePort(addr netip.AddrPort) (*net.UDPConn, error) {
	network, level, option := "udp", unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO
	if addr.Addr().Is4() {
		network, level, option = "udp4", unix.IPPROTO_IP, unix.IP_PKTINFO
	}
	config := net.ListenConfig{Control: func(_, _ string, raw syscall.RawConn) (err error) {
		controlErr := raw.Control(func(fd uintptr) {
			growBuffer(descriptor(fd), receiveBuffer, wantedBuffer)
			err = cmp.Or(descriptor(fd).setOption(unix.SO_REUSEPORT, 1), unix.SetsockoptInt(int(fd), level, option, 1))
		})
		return cmp.Or(controlErr, err)
	}}
	conn, err := config.ListenPacket(context.Background(), network, addr.String())
	if err != nil {
		return nil, err
	}
	return conn.(*net.UDPConn), nil
}

func readHellos(conn *net.UDPConn, deliver func(link.Addr, []byte)) {
	buffer, control := make([]byte, MaxReceived), make([]byte, unix.CmsgSpace(unix.SizeofInet6Pktinfo))
	for {
		n, controlSize, _, from, err := conn.ReadMsgUDPAddrPort(buffer, control)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(errorPause)
		case link.IsHello(buffer[:n]): // a broadcast reaches both sockets, whatever it holds
			deliver(link.Addr{AddrPort: unmapped(from), Local: destination(control[:controlSize])}, buffer[:n])
		}
	}
}

// destination reads the local address from a control message, or returns the zero address.
func destination(control []byte) netip.Addr {
	if len(control) < unix.CmsgLen(unix.SizeofInet4Pktinfo) {
		return netip.Addr{}
	}
	switch header, info, _, _ := unix.ParseOneSocketControlMessage(control); {
	case header.Type == unix.IP_PKTINFO && len(info) >= unix.SizeofInet4Pktinfo:
		return netip.AddrFrom4([4]byte(info[specDstOffset:]))
	case header.Type == unix.IPV6_PKTINFO && len(info) >= unix.SizeofInet6Pktinfo:
		return netip.AddrFrom16([16]byte(info)).Unmap()
	}
	return netip.Addr{}
}
