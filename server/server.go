package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/tick/input"
	"github.com/retick/retick/internal/transport/link"
)

// A Server is a running host. It is safe for concurrent use.
type Server struct {
	config   Config
	clock    clock
	metrics  *metrics
	sessions *sessionTable
	results  *results
	backend  *backend
	site     *site
	sockets  *sockets
	http     *httpService
	guests   *guests
	saves    saves

	// stopping ends when the server begins to stop. Its cause is errClosed, or else what broke.
	stopping context.Context
	stop     context.CancelCauseFunc
	// services are the goroutines that answer handshakes and HTTP, and the watchdog.
	services sync.WaitGroup
	done     chan struct{}
	// stuck, which may be read once done is closed, names the sessions that would not stop, or one that could not be saved.
	stuck error
}

// A clock is the one that the gate and every session read. A change to the wall clock does not move it.
type clock struct{ epoch time.Time }

func (c clock) now() time.Duration { return time.Since(c.epoch) }

// closePatience is how long a server that stops waits for its sessions: for a last tick, the disk and the hook.
const closePatience = 5*time.Second + diskPatience + resultPatience

var (
	// ErrNoSession means that no session of that name is running.
	ErrNoSession = errors.New("no session of that name is running")
	// ErrSessionExists means that the name is taken.
	ErrSessionExists = errors.New("a session of that name is running already")
	// ErrBusy means that a session has 256 messages waiting. There is room again after its next tick.
	ErrBusy = errors.New("the session has too many messages waiting; post again after a tick")

	errClosed = errors.New("the server is closed")
)

// badRequest marks a fault in what a caller asked for.
type badRequest struct{ error }

// Start opens the ports and returns once the session "main" has run its first tick. It fails if a port
// is taken or the game's set-up has a mistake. It waits however long the set-up takes, and logs where that is after 10 s.
func Start(config Config) (*Server, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	s := &Server{config: config.withDefaults(), clock: clock{time.Now()}, done: make(chan struct{})}
	s.stopping, s.stop = context.WithCancelCause(context.Background())
	if err := s.saves.open(config.StateDir); err != nil {
		return nil, err
	}
	if err := s.assemble(); err != nil {
		s.saves.close()
		return nil, err
	}
	s.saves.launch(s.sessions)
	s.services.Go(func() { s.sockets.answerHellos(s.stopping, s.saves.resumed) })
	s.http.serve(s.routes(), &s.services, s.stop)
	go s.supervise()
	if err := s.saves.await(); err != nil {
		return nil, cmp.Or(s.Close(), err)
	}
	main, err := s.sessions.open(context.Background(), mainSession)
	if err == nil {
		err = host{&s.config, s.sessions, s.guests}.attach(main)
	}
	if err != nil {
		return nil, cmp.Or(s.Close(), err)
	}
	s.sessions.setReady()
	s.logStart()
	return s, nil
}

// assemble makes the server's parts, each from those before it, and opens the ports. If it fails, none is open.
func (s *Server) assemble() (err error) {
	c := &s.config
	s.metrics = newMetrics(c.points().Metrics)
	s.sessions = newSessionTable(c, s.clock, &s.metrics.limits, s.runSession)
	s.results = &results{config: c, lost: s.metrics.resultsLost, running: &s.sessions.running}
	s.backend = &backend{timeout: c.CallTimeout, busy: map[string]bool{}}
	if s.site, err = newSite(c); err != nil {
		return err
	}
	guestKey := s.saves.guestKey
	gate, err := admission{c, s.sessions, s.restarting}.newGate(guestKey, s.clock)
	if err != nil {
		return err
	}
	s.sockets = &sockets{clock: s.clock, gate: gate, deliver: s.sessions.deliver, restarting: s.restarting, metrics: s.metrics}
	if err = s.sockets.listen(c, s.site.origins); err != nil {
		return err
	}
	if s.http, err = listenHTTP(c, s.site.certificate, &s.metrics.limits); err != nil {
		_ = s.sockets.udp.Close()
		return err
	}
	s.sockets.listenWebTransport(c, s.http.preferred(), s.site.certificate)
	s.metrics.watch(s.sessions, s.sockets, s.http, c.MaxSessions)
	s.guests = &guests{config: c, clock: s.clock, key: guestKey, sessions: s.sessions, addresses: &addresses{c, s.site, s.sockets, s.http, s.saves.issuer()}}
	return nil
}

// runSession is the goroutine of one entry in the table of sessions.
func (s *Server) runSession(m *match) {
	l := loop{
		match: m, config: &s.config, stopping: s.stopping, sessions: s.sessions, sockets: s.sockets, metrics: s.metrics,
		timer: time.NewTimer(0), sender: s.sockets.udp.NewSender(),
	}
	defer l.timer.Stop()
	if m.relayed {
		(&relayLoop{l}).run()
	} else {
		calls := &calls{backend: s.backend, metrics: &s.metrics.calls}
		ticks := &tickLoop{loop: l, results: s.results, calls: calls, meter: meter{metrics: s.metrics}, names: guestNames{}}
		ticks.saver = saver{loop: &ticks.loop, saves: &s.saves, names: ticks.names}
		ticks.run()
	}
}

func (s *Server) restarting() bool { return s.config.StateDir != "" && s.stopping.Err() != nil }

func (s *Server) logStart() {
	c, log := &s.config, s.config.Logger
	log.Info("server started", "udp", s.UDPAddr(), "http", s.HTTPAddr(), "version", c.Version, "guests", !c.keyed())
	if c.keyed() && c.OperatorKey == "" {
		log.Warn("there is no operator key, so every program on this machine can end sessions, and none elsewhere can start one")
	}
	if c.PublicAddr == "" && s.UDPAddr().Addr().IsLoopback() && !s.HTTPAddr().Addr().IsLoopback() {
		log.Warn("other machines can ask to join but cannot play, since UDP listens on loopback", "udp", s.UDPAddr())
	}
}

// supervise waits for the end and takes the server down. The sockets outlast the sessions, to carry the goodbyes.
func (s *Server) supervise() {
	defer close(s.done)
	sessionsOver := make(chan struct{})
	s.services.Go(func() { s.newWatchdog().run(sessionsOver) })
	select {
	case <-s.stopping.Done():
	case <-s.sockets.udp.Done():
		s.stop(s.sockets.udp.Close())
	}
	s.stuck = cmp.Or(s.sessions.awaitEnd(s.config.closePatience), s.saves.failure())
	close(sessionsOver)
	s.site.client.Close() // or else HTTP's end would wait for requests that wait for the build
	s.sockets.closeBrowsers()
	s.http.close()
	s.services.Wait()
	_ = s.sockets.udp.Close() // its only error is the one above
	s.saves.close()
}

// UDPAddr is where the server listens for game traffic, with the real port.
func (s *Server) UDPAddr() netip.AddrPort { return s.sockets.udp.Addr() }

// HTTPAddr is where the server listens for HTTP, with the real port.
func (s *Server) HTTPAddr() netip.AddrPort { return boundTo(s.http.plain) }

// URL is what a client on this machine passes to client.Dial.
func (s *Server) URL() string {
	return (&url.URL{Scheme: "http", Host: reachable(s.HTTPAddr(), "127.0.0.1")}).String()
}

// Done is closed when the server has stopped, through Close or because a socket failed. Close then says why.
func (s *Server) Done() <-chan struct{} { return s.done }

// Shutdown stops the server without cutting matches short. At once /readyz fails, and nobody new gets a player
// slot or a session, though a player who has a slot can reconnect. Each session ends as soon as it has no players.
// When none is left or the context ends, Shutdown does what [Server.Close] does. With Config.StateDir it does that at
// once, since the matches go on in the next server.
func (s *Server) Shutdown(ctx context.Context) error {
	if s.config.StateDir != "" {
		return s.Close()
	}
	s.config.Logger.Info("draining", "sessions", len(s.sessions.all()))
	select {
	case <-s.sessions.drain():
	case <-ctx.Done():
	case <-s.done:
	}
	return s.Close()
}

// Close tells every client that the server is going, ends the sessions and frees the ports. It returns
// the failure, if the server had already stopped by itself. It may be called more than once, but not from
// the game's own code, which it waits for: for 20 s, and CallTimeout more if there are handlers, after which it
// leaves that running and returns an error.
// With Config.StateDir the sessions are saved and do not end, and it is an error if one could not be.
func (s *Server) Close() error {
	s.stop(errClosed)
	<-s.done
	if cause := context.Cause(s.stopping); !errors.Is(cause, errClosed) {
		return cause
	}
	return s.stuck
}

// StartSession starts a session and returns once it has run its first tick. The name has 1 to 64 letters from
// a to z, digits, - and _. The parameters are laid over Config.Params, and every client can read them. The
// context bounds only the wait.
func (s *Server) StartSession(ctx context.Context, name string, params map[string]string) error {
	merged := map[string]string{}
	maps.Copy(merged, s.config.Params)
	maps.Copy(merged, params)
	if name == "" {
		return badRequest{errors.New("a session needs a name")}
	}
	if err := cmp.Or(joinRequest{Session: name}.validate(), s.config.checkParams(merged)); err != nil {
		return badRequest{err}
	}
	m, err := s.sessions.claim(ctx, name, merged)
	if err != nil {
		return err
	}
	return m.awaitStart(ctx)
}

// EndSession ends a session after its next tick, without a result, and returns once its recording is closed
// and its calls are over. Its clients are told the reason, of which 200 bytes are sent. The context bounds only the
// wait. A new "main" takes the place of the old a second later.
func (s *Server) EndSession(ctx context.Context, name, reason string) error {
	m := s.sessions.find(name)
	if m == nil {
		return ErrNoSession
	}
	reason = cmp.Or(reason[:min(len(reason), link.MaxDetail)], "the operator ended the session")
	m.dismissed.CompareAndSwap(nil, &link.Refusal{Reason: link.Ended, Detail: reason})
	select {
	case <-m.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Post hands a value to a session's next tick, and does not wait for that. The game must have declared the
// value's type with netsys.NewMessage. It is copied, and recorded with the tick.
func (s *Server) Post(name string, value any) error {
	m := s.sessions.find(name)
	if m == nil {
		return ErrNoSession
	}
	switch err := m.core.Post(value); {
	case errors.Is(err, session.ErrEnded):
		return ErrNoSession
	case errors.Is(err, input.ErrBusy):
		s.metrics.limits.reach(limitPosts)
		return ErrBusy
	default:
		return err
	}
}
