package udp

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/retick/retick/internal/transport/link"
)

// A dual-stack listener takes every interface. This socket sends the same way from loopback alone.
func TestDualStackSocketReachesIPv4Clients(t *testing.T) {
	fd, err := unix.Socket(unix.AF_INET6, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Skip("this machine has no IPv6")
	}
	defer func() { assert.NoError(t, unix.Close(fd)) }()
	mapped := netip.MustParseAddr("::ffff:127.0.0.1")
	require.NoError(t, unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_V6ONLY, 0))
	require.NoError(t, unix.Bind(fd, &unix.SockaddrInet6{Addr: mapped.As16()}))
	socket := &Socket{addr: netip.AddrPortFrom(mapped, 0), fd: descriptor(fd), open: true}

	client := newClient(t, "127.0.0.1")
	socket.SendTo(client.addr, []byte("alone"))
	assert.Equal(t, "alone", client.read())
	var batch link.Batch
	batch.Add(client.addr, []byte("batched"))
	socket.NewSender().Send(&batch)
	assert.Equal(t, "batched", client.read())
}
