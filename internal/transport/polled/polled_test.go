package polled

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSocketExchangesDatagramsAndNeverWaits(t *testing.T) {
	const patience = 20 * time.Second
	peer, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer func() { _ = peer.Close() }()
	require.NoError(t, peer.SetDeadline(time.Now().Add(patience)))
	s, err := Open(netip.MustParseAddrPort(peer.LocalAddr().String()))
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.Close()) }()
	buffer := make([]byte, 16)
	_, _, ok := s.Read(buffer)
	assert.False(t, ok)

	s.Write([]byte("ping"))
	n, from, err := peer.ReadFromUDPAddrPort(buffer)
	require.NoError(t, err)
	assert.Equal(t, "ping", string(buffer[:n]))
	assert.Equal(t, s.Addr, from)

	before := time.Now().Truncate(time.Microsecond)
	_, err = peer.WriteToUDPAddrPort([]byte("pong"), from)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		datagram, arrived, ok := s.Read(buffer)
		return ok && string(datagram) == "pong" && !arrived.Before(before) && !arrived.After(time.Now())
	}, patience, time.Millisecond)
}
