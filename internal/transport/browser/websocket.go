package browser

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/retick/retick/internal/transport/link"
)

const (
	probeEvery = 250 * time.Millisecond
	// maxLag is how far behind a reader may be before nothing more is written to it.
	maxLag = time.Second
)

// ServeWebSocket carries one datagram in each binary message, until the connection ends.
func (t *Transport) ServeWebSocket(w http.ResponseWriter, r *http.Request) {
	addr, box, ok := t.admit(w, r, t.proxies.client(r))
	if !ok {
		return
	}
	defer t.leave(addr)
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true}) // admit has checked the origin
	if err != nil {
		return // Accept has answered
	}
	conn.SetReadLimit(link.MaxDatagram)
	s := &socket{conn: conn, patience: t.idle}
	s.startProbes(t.alive)
	t.carry(addr, box, s)
}

// admit answers the request itself if it says no.
func (t *Transport) admit(w http.ResponseWriter, r *http.Request, from netip.Addr) (link.Addr, *outbox, bool) {
	if !t.origins.allows(r) {
		refuseOrigin(w)
		return link.Addr{}, nil, false
	}
	addr, box, ok := t.enter(from)
	if !ok {
		http.Error(w, "the server has no room for another connection", http.StatusServiceUnavailable)
	}
	return addr, box, ok
}

// socket is a WebSocket as a carrier. A write returns once the kernel has the bytes, and the buffers at
// the two ends hold minutes of updates. So pings measure how far the reader has really come.
type socket struct {
	conn     *websocket.Conn
	patience time.Duration
	buffer   [link.MaxDatagram + 1]byte
	probing  sync.WaitGroup
	stop     context.CancelFunc

	mu sync.Mutex
	// answered is closed when the ping that was sent at asked comes back. It is nil between pings.
	answered chan struct{}
	asked    time.Time
}

func (s *socket) startProbes(ctx context.Context) {
	ctx, s.stop = context.WithCancel(ctx)
	s.probing.Go(func() {
		pause := time.NewTicker(probeEvery)
		defer pause.Stop()
		for s.probe(ctx) == nil {
			select {
			case <-pause.C:
			case <-ctx.Done():
			}
		}
		_ = s.conn.CloseNow()
	})
}

func (s *socket) probe(ctx context.Context) error {
	answered := make(chan struct{})
	s.await(answered)
	defer close(answered)
	defer s.await(nil)
	ctx, cancel := context.WithTimeout(ctx, s.patience)
	defer cancel()
	return errors.Join(ctx.Err(), s.conn.Ping(ctx))
}

func (s *socket) await(answered chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answered, s.asked = answered, time.Now()
}

func (s *socket) ready(ctx context.Context) error {
	s.mu.Lock()
	answered, lag := s.answered, time.Since(s.asked)
	s.mu.Unlock()
	if answered != nil && lag > maxLag {
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	kind, message, err := s.conn.Reader(ctx)
	if err != nil {
		return nil, err
	}
	n, err := io.ReadFull(message, s.buffer[:])
	if kind != websocket.MessageBinary || !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return nil, errors.New("the message is not a datagram")
	}
	return s.buffer[:n], nil
}

func (s *socket) write(ctx context.Context, datagram []byte) error {
	return s.conn.Write(ctx, websocket.MessageBinary, datagram)
}

func (s *socket) close() {
	s.stop()
	s.probing.Wait()
}
