package dial

import (
	"context"
	"crypto/rand"
	"net"
	"net/netip"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/transport/link"
)

var full = link.Refusal{Reason: link.Full, Detail: "but it was heard"}

// fullGate refuses every hello, which shows that a handshake went both ways.
func fullGate(t *testing.T) (*link.Gate, link.Ticket) {
	key := link.Key{Secret: [32]byte{1}}
	gate, err := link.NewGate(link.GateConfig{
		Keys: []link.Key{key}, Rand: rand.Reader, Admit: func(link.Hello) ([]byte, uint64, *link.Refusal) { return nil, 0, &full },
	})
	require.NoError(t, err)
	ticket, err := link.Issue(key, link.Claims{Account: "ada", Expires: time.Now()}, rand.Reader)
	require.NoError(t, err)
	return gate, ticket
}

// dualHost returns a name with both loopback addresses, and a socket on the same port of each.
func dualHost(t *testing.T) (name string, v4, v6 *net.UDPConn) {
	v4, addr := farEnd(t)
	v6, err := net.ListenUDP("udp6", &net.UDPAddr{IP: net.IPv6loopback, Port: int(addr.Port())})
	if err != nil {
		t.Skip("this machine has no IPv6 loopback:", err)
	}
	require.NoError(t, v6.SetDeadline(time.Now().Add(patience)))
	before := lookUp
	t.Cleanup(func() { lookUp, _ = before, v6.Close() })
	lookUp = func(context.Context, string, string) ([]netip.Addr, error) {
		return []netip.Addr{netip.IPv6Loopback(), addr.Addr()}, nil
	}
	_, port, _ := net.SplitHostPort(addr.String())
	return "game.example:" + port, v4, v6
}

func TestNameIsReachedOverWhicheverFamilyWorks(t *testing.T) {
	for i, family := range []string{"IPv4", "IPv6"} {
		t.Run(family, func(t *testing.T) {
			name, v4, v6 := dualHost(t)
			working := []*net.UDPConn{v4, v6}[i]
			gate, ticket := fullGate(t)
			go func() {
				buffer := make([]byte, readBuffer)
				if n, from, err := working.ReadFromUDPAddrPort(buffer); err == nil {
					_, _ = working.WriteToUDPAddrPort(gate.Receive(0, link.Addr{}, buffer[:n], nil).Reply, from)
				}
			}()
			_, err := WithTicket(t.Context(), ticket.Token, ticket.Secret[:], Config{Addr: name})
			assert.ErrorIs(t, err, full)
		})
	}
}

func TestRaceKeepsToTheFamilyThatAnswered(t *testing.T) {
	name, v4, v6 := dualHost(t)
	servers, err := resolve(t.Context(), name)
	require.NoError(t, err)
	s, err := openRace(servers, clock{time.Now().Add(-headStart)}, false)
	require.NoError(t, err)
	defer func() { assert.NoError(t, s.close()) }()
	s.write([]byte("hello"))
	assert.Equal(t, "hello", readText(t, v4))
	_, client, err := v6.ReadFrom(make([]byte, readBuffer))
	require.NoError(t, err)
	_, err = v6.WriteTo([]byte("welcome"), client)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return s.take(&packet{}) }, patience, time.Millisecond)

	s.write([]byte("input"))
	assert.Equal(t, "input", readText(t, v6))
	_, err = v4.WriteTo([]byte("nothing before this"), v4.LocalAddr())
	require.NoError(t, err)
	assert.Equal(t, "nothing before this", readText(t, v4))
}
