package browser

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/quic-go/webtransport-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/internal/transport/link"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const patience = 30 * time.Second

// A rig is a transport that echoes every datagram.
type rig struct {
	*Transport
	url   string
	heard chan link.Addr
}

func newRig(t *testing.T, adjust func(*Transport)) *rig {
	t.Helper()
	origins, err := NewOrigins([]string{"https://friend.example"})
	require.NoError(t, err)
	r := &rig{heard: make(chan link.Addr, 1)}
	r.Transport = New(origins, nil, func(from link.Addr, datagram, _ []byte) {
		r.SendTo(from, datagram)
		select {
		case r.heard <- from:
		default:
		}
	})
	if adjust != nil {
		adjust(r.Transport)
	}
	web := httptest.NewServer(http.HandlerFunc(r.ServeWebSocket))
	t.Cleanup(web.Close)
	t.Cleanup(r.Close)
	r.url = web.URL
	return r
}

func (r *rig) dial(t *testing.T, origin string) (*websocket.Conn, int) {
	t.Helper()
	conn, response, err := websocket.Dial(t.Context(), r.url, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}) //nolint:bodyclose // Dial closes it
	require.NotNil(t, response, err)
	if conn != nil {
		t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, response.StatusCode
}

func (r *rig) connect(t *testing.T) (*websocket.Conn, link.Addr) {
	t.Helper()
	conn, _ := r.dial(t, r.url)
	largest := bytes.Repeat([]byte{7}, link.MaxDatagram)
	require.NoError(t, conn.Write(t.Context(), websocket.MessageBinary, largest))
	require.Equal(t, largest, read(t, conn))
	return conn, <-r.heard
}

func read(t *testing.T, conn *websocket.Conn) []byte {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	_, message, err := conn.Read(ctx)
	require.NoError(t, err)
	return message
}

func assertHungUp(t *testing.T, conn *websocket.Conn) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	_, _, err := conn.Read(ctx)
	assert.Error(t, err)
	assert.NoError(t, ctx.Err())
}

func TestASlowReaderGetsThePresentAndNotTheBacklog(t *testing.T) {
	r := newRig(t, func(h *Transport) { h.idle = 2 * patience })
	conn, addr := r.connect(t)
	sent := 0
	require.Eventually(t, func() bool {
		sent++
		r.SendTo(addr, []byte("old"))
		return r.Dropped() > 2*outboxSize
	}, patience, 10*time.Millisecond)
	r.SendTo(addr, []byte("new"))
	got := 0
	for string(read(t, conn)) == "old" {
		got++
	}
	assert.Less(t, got, sent-2*outboxSize)
}

func TestWhatIsNoDatagramEndsTheConnection(t *testing.T) {
	r := newRig(t, func(h *Transport) { h.idle = 2 * patience })
	for kind, size := range map[websocket.MessageType]int{websocket.MessageText: 1, websocket.MessageBinary: link.MaxDatagram + 1} {
		conn, _ := r.connect(t)
		_ = conn.Write(t.Context(), kind, make([]byte, size))
		assertHungUp(t, conn)
	}
}

func TestAConnectionThatIsNeverAnsweredLosesItsPlace(t *testing.T) {
	r := newRig(t, func(h *Transport) { h.idle = 50 * time.Millisecond })
	conn, _ := r.dial(t, r.url)
	assertHungUp(t, conn)
}

func TestConnectionsAreBounded(t *testing.T) {
	r := newRig(t, func(h *Transport) { h.limit = 1 })
	first, _ := r.connect(t)
	_, status := r.dial(t, r.url)
	assert.Equal(t, http.StatusServiceUnavailable, status)
	require.NoError(t, first.CloseNow())
	assert.Eventually(t, func() bool { conn, _ := r.dial(t, r.url); return conn != nil }, patience, 10*time.Millisecond)
}

func TestOneAddressCannotTakeEveryPlace(t *testing.T) {
	h := New(nil, nil, nil)
	for i := range maxPerAddress + 1 {
		_, _, ok := h.enter(parseHop("192.0.2.1:1000"))
		assert.Equal(t, i < maxPerAddress, ok)
	}
	_, _, ok := h.enter(parseHop("192.0.2.2:1000"))
	assert.True(t, ok)
}

func TestOnlyTheOwnAndListedOriginsGetAWebSocket(t *testing.T) {
	r := newRig(t, nil)
	for origin, want := range map[string]int{r.url: 101, "https://friend.example": 101, "https://foe.example": 403, "null": 403} {
		_, status := r.dial(t, origin)
		assert.Equal(t, want, status, origin)
	}
}

func TestWebTransportCarriesFullDatagramsForAPageWithAPass(t *testing.T) {
	r, certificate := newRig(t, nil), &SelfSigned{}
	listener, err := r.ListenWebTransport("127.0.0.1:0", certificate)
	require.NoError(t, err)
	defer listener.Close()
	hashes, err := certificate.Hashes(time.Now())
	require.NoError(t, err)
	dialer := &webtransport.Transport{TLSClientConfig: &tls.Config{
		InsecureSkipVerify: true, // as a browser does, it goes by the hash
		VerifyConnection: func(state tls.ConnectionState) error {
			if hash := sha256.Sum256(state.PeerCertificates[0].Raw); !bytes.Equal(hash[:], hashes[0]) {
				return errors.New("another certificate")
			}
			return nil
		},
	}}
	defer func() { _ = dialer.Close() }()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	own := http.Header{"Origin": {"http://localhost:8080"}}
	url := "https://" + listener.Addr().String() + "/?" + r.origins.Pass(&http.Request{Header: own})

	_, _, err = dialer.Dial(ctx, url, http.Header{"Origin": {"https://foe.example"}}) //nolint:bodyclose // it is refused
	require.ErrorContains(t, err, "403")
	_, session, err := dialer.Dial(ctx, url, own) //nolint:bodyclose // the body is the session
	require.NoError(t, err)
	require.NoError(t, session.SendDatagram([]byte("hi")))
	full := bytes.Repeat([]byte{7}, link.DefaultDatagram)
	r.SendTo(<-r.heard, full)
	for _, want := range [][]byte{[]byte("hi"), full} {
		got, err := session.ReceiveDatagram(ctx)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
