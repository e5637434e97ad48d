package udp

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/transport/link"
)

var hello = []byte{link.HelloType}

// askWildcard returns a client that, like one behind a NAT, hears only the address that it asks.
func askWildcard(t *testing.T, wildcard, asked string) (*Socket, client, <-chan link.Addr) {
	if asked == "::1" {
		newClient(t, asked) // which skips without IPv6
	}
	senders := make(chan link.Addr, 1)
	socket, err := Listen(Config{Addr: wildcard, Receive: func(from link.Addr, _ []byte) { senders <- from }})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, socket.Close()) })
	conn, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: net.ParseIP(asked), Port: int(socket.Addr().Port())})
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(patience)))
	return socket, client{t, conn, link.Addr{AddrPort: addrPortOf(conn.LocalAddr())}}, senders
}

func TestAnswersLeaveFromTheAddressThatAHelloWasSentTo(t *testing.T) {
	for _, c := range [][2]string{{"0.0.0.0:0", "127.0.0.2"}, {":0", "127.0.0.2"}, {":0", "::1"}} {
		t.Run(c[0]+" at "+c[1], func(t *testing.T) {
			socket, client, senders := askWildcard(t, c[0], c[1])
			for _, other := range []string{"", "not a hello"} {
				_, _ = client.conn.Write([]byte(other))
				require.Equal(t, client.addr, await(t, senders))
			}
			_, _ = client.conn.Write(hello)
			from := await(t, senders)
			require.Equal(t, link.Addr{AddrPort: client.addr.AddrPort, Local: netip.MustParseAddr(c[1])}, from)

			socket.SendTo(from, []byte("alone"))
			assert.Equal(t, "alone", client.read())
			var batch link.Batch
			batch.Add(from, []byte("batched"))
			socket.NewSender().Send(&batch)
			assert.Equal(t, "batched", client.read())
		})
	}
}

func TestClientThatChangedFamilyIsStillAnswered(t *testing.T) {
	socket, client, _ := askWildcard(t, ":0", "::1")
	socket.SendTo(link.Addr{AddrPort: client.addr.AddrPort, Local: netip.MustParseAddr("127.0.0.2")}, []byte("moved"))
	assert.Equal(t, "moved", client.read())
}

func TestKeepingTheLocalAddressAllocatesNothing(t *testing.T) {
	socket, client, senders := askWildcard(t, ":0", "127.0.0.2")
	var from link.Addr
	var batch link.Batch
	sender := socket.NewSender()
	assert.Zero(t, testing.AllocsPerRun(50, func() {
		_, _ = client.conn.Write(hello)
		from = <-senders
		batch.Reset()
		batch.Add(from, hello)
		sender.Send(&batch)
	}))
	without := testing.AllocsPerRun(50, func() { socket.SendTo(client.addr, hello) })
	assert.Equal(t, without, testing.AllocsPerRun(50, func() { socket.SendTo(from, hello) }))
}

func TestCloseFreesAWildcardPort(t *testing.T) {
	first, _ := listen(t, Config{Addr: ":0"})
	require.NoError(t, first.Close())
	second, _ := listen(t, Config{Addr: first.Addr().String()})
	assert.Equal(t, first.Addr(), second.Addr())
}
