package polled

import (
	"net"
	"net/netip"
)

// dial connects an ordinary socket, which each platform then takes over.
func dial(peer netip.AddrPort) (*net.UDPConn, netip.AddrPort, error) {
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(peer))
	if err != nil {
		return nil, netip.AddrPort{}, err
	}
	local := conn.LocalAddr().(*net.UDPAddr).AddrPort()
	return conn, netip.AddrPortFrom(local.Addr().Unmap(), local.Port()), nil
}
