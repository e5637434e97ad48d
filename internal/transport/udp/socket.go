package udp

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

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
	config Config
	addr   netip.AddrPort
	// stop asks the reader to end, and does not wait for that.
	stop       func()
	panics     atomic.Uint64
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
	for try := 1; ; try++ {
		conn, err := bind(config.Addr)
		if err != nil {
			return nil, err
		}
		s := &Socket{config: config, addr: addrPortOf(conn.LocalAddr()), done: make(chan struct{})}
		switch err := s.start(conn); {
		case err == nil:
			return s, nil
		case try == handOverTries || !errors.Is(err, errAddrInUse):
			return nil, err
		}
		time.Sleep(handOverPause)
	}
}

// The port is bound twice, and in between another socket can take it. So can a child process that is just being started, which holds a copy of
// the first socket until it runs its program.
const handOverTries, handOverPause = 5, 20 * time.Millisecond

func (s *Socket) deliver(from link.Addr, datagram []byte) {
	defer s.survive()
	s.config.Receive(from, datagram[:min(len(datagram), MaxReceived)])
}

// survive logs the 1st, 2nd, 4th, 8th… panic, so that one which a packet can cause cannot flood the log.
func (s *Socket) survive() {
	cause := recover()
	if cause == nil {
		return
	}
	if n := s.panics.Add(1); n&(n-1) == 0 {
		s.config.Logger.Error("panic in a UDP callback", "callback", "Receive", "panic", cause, "count", n, "stack", string(debug.Stack()))
	}
}

// adopt takes over the descriptor that is sent on.
func (s *Socket) adopt(fd descriptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fd, s.open = fd, true
}

// finish is called once nothing is received any more. The cause matters only if Close was not it.
func (s *Socket) finish(cause error) {
	defer close(s.done)
	if !s.closing.Load() {
		s.err = fmt.Errorf("UDP socket %s stopped: %w", s.addr, cause)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.open {
		return
	}
	s.open = false
	if err := s.fd.close(); err != nil {
		s.config.Logger.Warn("could not close the UDP socket", "error", err)
	}
}

// Addr returns the bound address, with the real port.
func (s *Socket) Addr() netip.AddrPort { return s.addr }

// Close stops the socket, waits for Receive to return and frees the port. It returns why the socket
// stopped, if it did so by itself, and may be called more than once.
func (s *Socket) Close() error {
	if !s.closing.Swap(true) {
		s.stop()
	}
	<-s.done
	return s.err
}

// Done is closed when the socket has stopped, through Close or by itself.
func (s *Socket) Done() <-chan struct{} { return s.done }
