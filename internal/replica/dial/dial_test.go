package dial

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/netsim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m, goleak.IgnoreCurrent()) }

const patience = 20 * time.Second

func answering(t *testing.T, status int, body string) *httptest.Server {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(s.Close)
	return s
}

// farEnd takes the place of a server's socket.
func farEnd(t *testing.T) (*net.UDPConn, netip.AddrPort) {
	far, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	require.NoError(t, far.SetDeadline(time.Now().Add(patience)))
	t.Cleanup(func() { _ = far.Close() })
	return far, netip.MustParseAddrPort(far.LocalAddr().String())
}

func socketTo(t *testing.T, addr netip.AddrPort) *watchedSocket {
	s, err := openSocket(addr, clock{time.Now()}, false)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.close()) })
	return s.(*watchedSocket)
}

func readText(t *testing.T, far *net.UDPConn) string {
	buffer := make([]byte, readBuffer)
	n, err := far.Read(buffer)
	require.NoError(t, err)
	return string(buffer[:n])
}

func TestUnreachableServerIsNamedWithoutItsPassword(t *testing.T) {
	gone := answering(t, http.StatusOK, "")
	gone.Close()
	_, err := Dial(t.Context(), "http://ada:hunter2@"+gone.Listener.Addr().String(), Config{})
	assert.ErrorContains(t, err, "cannot reach the server at")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestBadURLIsABadRequest(t *testing.T) {
	for _, url := range []string{"", "udp://localhost:7777", "http://", "http://a b"} {
		_, err := parseServer(url)
		assert.ErrorIs(t, err, ErrBadRequest, url)
	}
	bare, err := parseServer("localhost:8080")
	require.NoError(t, err)
	assert.Equal(t, "http://localhost:8080", bare.String())
}

func TestAnotherKindOfServerIsNamed(t *testing.T) {
	for body, status := range map[string]int{
		"<html>": http.StatusOK, "{}": http.StatusOK, "not found": http.StatusNotFound,
		`{"addr":"127.0.0.1:1","token":"AAAA","secret":"AAAA"}`: http.StatusOK,
		strings.Repeat("[", 1<<20):                              http.StatusOK,
	} {
		_, err := join(t.Context(), answering(t, status, body).URL, Config{})
		assert.ErrorContains(t, err, "does not answer like a retick server")
	}
}

func TestRefusalIsTypedAndPrintable(t *testing.T) {
	_, err := Dial(t.Context(), answering(t, http.StatusConflict, `{"reason":"full","error":"no\u001b\n room"}`).URL, Config{})
	assert.Equal(t, link.Refusal{Reason: link.Full, Detail: "no room"}, err)
}

func TestBlockedUDPPortIsNamed(t *testing.T) {
	far, addr := farEnd(t)
	ticket, err := link.Issue(link.Key{Secret: [32]byte{1}}, link.Claims{Expires: time.Now()}, rand.Reader)
	require.NoError(t, err)
	body, err := json.Marshal(joinAnswer{Addr: addr.String(), Token: ticket.Token, Secret: ticket.Secret[:]})
	require.NoError(t, err)
	ctx, giveUp := context.WithCancelCause(t.Context())
	go func() {
		_, _ = far.Read(make([]byte, readBuffer))
		giveUp(errors.New("time is up"))
	}()
	_, err = Dial(ctx, answering(t, http.StatusOK, string(body)).URL, Config{})
	assert.ErrorContains(t, err, "nothing came back from UDP "+addr.String())
}

func TestReaderOutlivesAReadError(t *testing.T) {
	far, addr := farEnd(t)
	s := socketTo(t, addr)
	// A deadline in the past fails the read in progress, as an ICMP error does on some systems.
	require.NoError(t, s.udp.SetReadDeadline(time.Unix(1, 0)))
	s.write([]byte("ping"))
	assert.Equal(t, "ping", readText(t, far))
	require.NoError(t, s.udp.SetReadDeadline(time.Time{}))

	_, err := far.WriteTo([]byte("pong"), s.udp.LocalAddr())
	require.NoError(t, err)
	var p packet
	require.Eventually(t, func() bool { return s.take(&p) }, patience, time.Millisecond)
	assert.Equal(t, "pong", string(p.bytes))
}

func TestFullInboxDropsTheOldest(t *testing.T) {
	var in inbox
	for i := range inboxSize + 3 {
		in.put(time.Duration(i), []byte{byte(i)})
	}
	var p packet
	for i := 3; i < inboxSize+3; i++ {
		require.True(t, in.take(&p))
		assert.Equal(t, packet{time.Duration(i), []byte{byte(i)}}, p)
	}
	assert.False(t, in.take(&p))
}

func TestDelayedDatagramLeavesWithoutAFrame(t *testing.T) {
	far, addr := farEnd(t)
	im := impair(socketTo(t, addr), clock{time.Now()}, netsim.Config{RTT: 20 * time.Millisecond}, 1)
	defer im.close()
	im.send([]byte("input"))
	assert.Equal(t, "input", readText(t, far))
}

func TestCloseSendsWhatIsStillOnItsWay(t *testing.T) {
	far, addr := farEnd(t)
	im := impair(socketTo(t, addr), clock{time.Now()}, netsim.Config{RTT: time.Hour}, 1)
	im.send([]byte("goodbye"))
	im.close()
	assert.Equal(t, "goodbye", readText(t, far))
}

func TestOutagesCountFromTheirOrigin(t *testing.T) {
	const second = time.Second
	_, addr := farEnd(t)
	im := impair(socketTo(t, addr), clock{time.Now()}, netsim.Config{RTT: 2 * second, Outages: []netsim.Outage{{Start: second, Length: second}}}, 1)
	defer im.close()
	im.link.Down.Send(1*second, []byte{0})
	im.scheduleOutages(10 * second)
	for _, at := range []time.Duration{10 * second, 11 * second, 12 * second} {
		im.link.Down.Send(at, []byte{0})
	}
	var due []time.Duration
	driver.Drain(im.link.Down, time.Minute, func(at time.Duration, _ []byte) { due = append(due, at) })
	assert.Equal(t, []time.Duration{2 * second, 11 * second, 13 * second}, due)
}

func TestRoundTripOverTheCeilingIsNamed(t *testing.T) {
	const maxRoundTrip = 2 * time.Second
	dialOver := func(rtt time.Duration) error {
		gate, ticket := fullGate(t)
		path, now := netsim.NewLink(netsim.Config{RTT: rtt}, 1), time.Duration(0)
		core, err := replica.New(replica.Config{Ticket: ticket, Rand: rand.Reader, Send: func(hello []byte) { path.Up.Send(now, hello) }}, now)
		require.NoError(t, err)
		for ; core.Status() != replica.Closed && now < time.Minute; now += connectingFrame {
			driver.Drain(path.Up, now, func(at time.Duration, hello []byte) {
				path.Down.Send(at, gate.Receive(at, link.Addr{}, hello, nil).Reply)
			})
			driver.Drain(path.Down, now, core.Receive)
			core.Frame(now)
		}
		return (&Conn{core: core}).explain(core.Err())
	}
	assert.ErrorIs(t, dialOver(maxRoundTrip*19/20), full)
	err := dialOver(maxRoundTrip * 21 / 20)
	assert.ErrorIs(t, err, replica.ErrNoAnswer)
	assert.ErrorContains(t, err, "the round trip must be under 2s")
}
