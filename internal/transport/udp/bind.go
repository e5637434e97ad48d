package udp

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
)

const (
	// wantedBuffer rides out a burst. Linux's default holds about 256 small datagrams.
	wantedBuffer   = 4 << 20
	smallestBuffer = 256 << 10
)

// bind opens an ordinary socket, which shares its port with no other.
func bind(address string) (*net.UDPConn, error) {
	want, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on UDP address %q: %w", address, err)
	}
	network := "udp"
	if want.IP.To4() != nil {
		network = "udp4" // or 0.0.0.0 would take IPv6 too
	}
	conn, err := net.ListenUDP(network, want)
	if errors.Is(err, errAddrInUse) {
		return nil, fmt.Errorf("UDP port %d is in use: stop what listens there, or choose another: %w", want.Port, err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot listen on UDP address %q: %w", address, err)
	}
	return conn, nil
}

// engineAddr spells an address for gnet, which makes a dual-stack socket only for an empty host.
func engineAddr(addr netip.AddrPort) string {
	switch {
	case addr.Addr().Is4():
		return "udp4://" + addr.String()
	case addr.Addr().IsUnspecified():
		return fmt.Sprintf("udp://:%d", addr.Port())
	}
	return "udp6://" + addr.String()
}

func addrPortOf(addr net.Addr) netip.AddrPort {
	udp, _ := addr.(*net.UDPAddr)
	return unmapped(udp.AddrPort())
}

// unmapped gives an IPv4 client the same name on every kind of socket.
func unmapped(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

// growBuffers asks for large buffers and warns if the system grants less. It returns the receive buffer's size.
func growBuffers(fd descriptor, want int, logger *slog.Logger) int {
	receive, send := growBuffer(fd, receiveBuffer, want), growBuffer(fd, sendBuffer, want)
	if min(receive, send) < want {
		logger.Warn("the system limits UDP buffers, so a burst may lose packets",
			"wanted_bytes", want, "receive_bytes", receive, "send_bytes", send, "raise", bufferLimitName)
	}
	return receive
}

// growBuffer returns the size that it ends up with. Linux clamps a request; the BSDs refuse it.
func growBuffer(fd descriptor, option, want int) int {
	for size := want; size >= smallestBuffer; size /= 2 {
		if fd.setOption(option, size) == nil {
			break
		}
	}
	size, err := fd.option(option)
	if err != nil {
		return 0
	}
	return size / bufferAccounting
}
