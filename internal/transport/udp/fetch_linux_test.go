package udp

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func fetchFrom(t *testing.T, c client, deliver func(netip.AddrPort, []byte)) (fetch func() (int, bool)) {
	raw, err := c.conn.SyscallConn()
	require.NoError(t, err)
	require.NoError(t, raw.Control(func(fd uintptr) { fetch = newFetch(descriptor(fd), deliver) }))
	return fetch
}

func TestFetchKeepsOrderSendersAndLengths(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			sender, receiver := newClient(t, host), newClient(t, host)
			var want, got []arrival
			fetch := fetchFrom(t, receiver, func(from netip.AddrPort, datagram []byte) { got = append(got, arrival{from, string(datagram)}) })
			texts := []string{"", strings.Repeat("x", MaxReceived+1)}
			for i := range queueSize {
				texts = append(texts, strconv.Itoa(i))
			}
			for _, text := range texts {
				_, err := sender.conn.WriteToUDPAddrPort([]byte(text), receiver.addr.AddrPort)
				require.NoError(t, err)
				want = append(want, arrival{sender.addr.AddrPort, text[:min(len(text), MaxReceived)]})
			}
			require.Eventually(t, func() bool { fetch(); return len(got) == len(want) }, patience, time.Millisecond)
			assert.Equal(t, want, got)
		})
	}
}

func TestFetchSpellsMappedAndLinkLocalSendersAsGnetDoes(t *testing.T) {
	loopback, err := net.InterfaceByIndex(1)
	require.NoError(t, err)
	f := &fetcher{zones: map[uint32]string{0: ""}}
	var name [28]byte
	putSockaddr(name[:], netip.MustParseAddrPort("[::ffff:127.0.0.1]:9"))
	assert.Equal(t, "127.0.0.1:9", f.sender(name[:]).String())
	putSockaddr(name[:], netip.MustParseAddrPort("[fe80::1]:9"))
	binary.NativeEndian.PutUint32(name[24:], 1)
	assert.Equal(t, "[fe80::1%"+loopback.Name+"]:9", f.sender(name[:]).String())
}

func TestFetchAllocatesNothing(t *testing.T) {
	sender, receiver := newClient(t, "127.0.0.1"), newClient(t, "127.0.0.1")
	fetched, datagram := 0, []byte("input")
	fetch := fetchFrom(t, receiver, func(netip.AddrPort, []byte) { fetched++ })
	assert.Zero(t, testing.AllocsPerRun(50, func() {
		_, _ = sender.conn.WriteToUDPAddrPort(datagram, receiver.addr.AddrPort)
		fetch()
	}))
	assert.Positive(t, fetched)
}
