package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/udp"
)

// A Server is a running host. It is safe for concurrent use.
type Server struct {
	config Config
	epoch  time.Time
	key    link.Key
	gate   *link.Gate
	lobby  lobby
	intake intake

	metrics metrics
	// ready is set once Start has succeeded.
	ready atomic.Bool
	// resultHooks counts the calls of Config.OnResult that have not returned.
	resultHooks atomic.Int64

	socket   *udp.Socket
	listener net.Listener
	http     *http.Server
	browsers browsers

	// stopping ends when the server begins to stop. Its cause is errClosed, or else what broke.
	stopping context.Context
	stop     context.CancelCauseFunc
	// services are the goroutines that answer handshakes and HTTP.
	services sync.WaitGroup
	done     chan struct{}
	// stuck, which may be read once done is closed, names the sessions that would not stop.
	stuck error
}

var errClosed = errors.New("the server is closed")

// Start opens the ports and returns once the session "main" has run its first tick. It fails if a port
// is taken or the game's set-up has a mistake.
func Start(config Config) (*Server, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s := &Server{config: config.withDefaults(), epoch: time.Now(), done: make(chan struct{})}
	if s.plugs().Board == nil {
		s.plugs().Board = &leaderboard.Memory{}
	}
	s.lobby.init(s)
	s.intake.init()
	s.metrics.init(s)
	if err := s.prepareBrowsers(); err != nil {
		return nil, err
	}
	if err := s.listen(); err != nil {
		return nil, err
	}
	s.stopping, s.stop = context.WithCancelCause(context.Background())
	s.http = s.newHTTPServer()
	browsersErr := s.listenForBrowsers()
	s.services.Go(s.answerHellos)
	s.services.Go(s.serveHTTP)
	go s.supervise()
	if browsersErr != nil {
		return nil, cmp.Or(s.Close(), browsersErr)
	}
	main, err := s.lobby.open(context.Background(), mainSession)
	if err == nil {
		err = s.attach(main)
	}
	if err != nil {
		return nil, cmp.Or(s.Close(), err)
	}
	s.lobby.keepMain()
	s.ready.Store(true)
	s.config.Logger.Info("server started", "udp", s.UDPAddr(), "http", s.HTTPAddr(), "version", s.config.Version, "guests", !s.keyed())
	s.warnOfKeys()
	if s.config.PublicAddr == "" && s.UDPAddr().Addr().IsLoopback() && !s.HTTPAddr().Addr().IsLoopback() {
		s.config.Logger.Warn("other machines can ask to join but cannot play, since UDP listens on loopback", "udp", s.UDPAddr())
	}
	return s, nil
}

func (s *Server) listen() (err error) {
	s.gate, err = link.NewGate(link.GateConfig{Keys: s.gateKeys(), Rand: rand.Reader, Epoch: s.epoch, Admit: s.lobby.admit})
	if err != nil {
		return err
	}
	if s.socket, err = udp.Listen(udp.Config{Addr: s.config.Listen, Logger: s.config.Logger, Receive: s.receive}); err != nil {
		return err
	}
	if s.listener, err = listenHTTP(s.config.HTTP); err != nil {
		_ = s.socket.Close()
	}
	return err
}

// supervise waits for the end and takes the server down. The socket goes last, to carry the goodbyes.
func (s *Server) supervise() {
	defer close(s.done)
	select {
	case <-s.stopping.Done():
	case <-s.socket.Done():
		s.stop(s.socket.Err())
	}
	s.stuck = s.awaitSessions()
	s.browsers.close()
	s.closeHTTP()
	s.services.Wait()
	_ = s.socket.Close() // its only error is the one above
}

// now is the clock of the gate and of every session.
func (s *Server) now() time.Duration { return time.Since(s.epoch) }

// UDPAddr is where the server listens for game traffic, with the real port.
func (s *Server) UDPAddr() netip.AddrPort { return s.socket.Addr() }

// HTTPAddr is where the server listens for HTTP, with the real port.
func (s *Server) HTTPAddr() netip.AddrPort { return boundTo(s.listener) }

func boundTo(listener net.Listener) netip.AddrPort {
	addr := listener.Addr().(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

// URL is what a client on this machine passes to client.Dial.
func (s *Server) URL() string {
	return (&url.URL{Scheme: "http", Host: reachable(s.HTTPAddr(), "127.0.0.1")}).String()
}

// Done is closed when the server has stopped, through Close or because a socket failed. Close then says why.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close tells every client that the server is going, ends the sessions and frees the ports. It returns
// the failure, if the server had already stopped by itself. It may be called more than once, but not from
// the game's own code, which it waits for: for 20 s, after which it leaves that running and returns an error.
func (s *Server) Close() error {
	s.stop(errClosed)
	<-s.done
	if cause := context.Cause(s.stopping); !errors.Is(cause, errClosed) {
		return cause
	}
	return s.stuck
}
