package udp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/panjf2000/gnet/v2"

	"github.com/retick/retick/internal/transport/link"
)

// MaxReceived is where a datagram is cut off. It is over the link's limit, so an oversized one stays that.
const MaxReceived = 2048

// errorPause keeps a read error that repeats from spinning.
const errorPause = time.Millisecond

// Config configures a [Socket].
type Config struct {
	// Addr is HOST:PORT. Port 0 picks a free one. An empty host or [::] takes IPv4 and IPv6.
	Addr string
	// Logger gets warnings and errors. Nil discards them.
	Logger *slog.Logger
	// Receive gets every datagram, empty ones too. The bytes are valid only during the call. An
	// IPv4 sender always has a 4-byte address. It runs on the event loop, except that hellos may come on a
	// second goroutine. It may be called before Listen returns, and must not call Close. A panic in it is
	// logged and survived.
	Receive func(from link.Addr, datagram []byte)
}

// Socket is a listening UDP socket. It is safe for concurrent use.
type Socket struct {
	addr       netip.AddrPort
	handler    *handler
	sendErrors atomic.Uint64
	closing    atomic.Bool
	done       chan struct{}
	err        error // set before done is closed

	// Senders share mu, so that the descriptor is not closed, and its number reused, under them.
	mu   sync.RWMutex
	fd   descriptor
	open bool
}

// Listen binds the address and returns once datagrams are being received.
func Listen(config Config) (*Socket, error) {
	if config.Receive == nil {
		return nil, errors.New("a UDP socket needs a Receive function")
	}
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	addr, err := probe(config.Addr)
	if err != nil {
		return nil, err
	}
	s := &Socket{addr: addr, done: make(chan struct{})}
	s.handler = &handler{config: config, socket: s, running: make(chan struct{}), stopHellos: func() {}}
	go s.run()
	select {
	case <-s.handler.running:
		return s, nil
	case <-s.done:
		return nil, s.err
	}
}

func (s *Socket) run() {
	defer close(s.done)
	logger := &engineLogger{logger: s.handler.config.Logger}
	err := gnet.Run(s.handler, engineAddr(s.addr), gnet.WithTicker(true), gnet.WithLogger(logger))
	if !s.closing.Load() {
		// When its loop fails, gnet logs the cause and returns nil.
		s.err = fmt.Errorf("UDP socket %s stopped: %w", s.addr, cmp.Or(err, s.handler.bootErr, logger.lastError()))
	}
	s.handler.stopHellos()
	s.release()
}

// adopt takes over a duplicate of the engine's descriptor.
func (s *Socket) adopt(fd descriptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fd, s.open = fd, true
}

func (s *Socket) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.open {
		return
	}
	// The descriptor still holds the port, so the entry under this address cannot be a successor's.
	_ = gnet.Stop(cancelled(), engineAddr(s.addr)) //nolint:staticcheck // nothing else takes an engine out of gnet's global table
	s.open = false
	if err := s.fd.close(); err != nil {
		s.handler.config.Logger.Warn("could not close the UDP socket", "error", err)
	}
}

// Addr returns the bound address, with the real port.
func (s *Socket) Addr() netip.AddrPort { return s.addr }

// Close stops the socket, waits for Receive to return and frees the port. It returns why the socket
// stopped, if it did so by itself, and may be called more than once.
func (s *Socket) Close() error {
	if !s.closing.Swap(true) {
		// Stop polls every 500 ms for the end. With a cancelled context it only gives the signal,
		// and its error says no more than that.
		_ = s.handler.engine.Stop(cancelled())
	}
	<-s.done
	return s.err
}

// Done is closed when the socket has stopped, through Close or by itself.
func (s *Socket) Done() <-chan struct{} { return s.done }

func cancelled() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}
