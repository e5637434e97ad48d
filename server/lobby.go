package server

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/transport/link"
)

const (
	mainSession = extension.Main
	// restartDelay keeps a main session that fails at once from spinning.
	restartDelay = time.Second
)

// lobby is the table of sessions.
type lobby struct {
	server  *Server
	running sync.WaitGroup

	// Deliveries share mu, so once a match is out of the table nothing more reaches it.
	mu     sync.RWMutex
	byName map[string]*match
	// relays show other servers' sessions.
	relays map[string]*match
	// byRoute finds a connection's match. Routes are never used again, so a connection cannot stray into
	// a later session of the same name.
	byRoute   map[uint64]*match
	lastRoute uint64
	// restartMain is set once the server has started, and draining once it begins to stop.
	restartMain, draining bool
	drained               chan struct{}
}

func (l *lobby) init(s *Server) {
	l.server, l.byName, l.byRoute = s, map[string]*match{}, map[uint64]*match{}
	l.relays, l.drained = map[string]*match{}, make(chan struct{})
}

func draining() link.Refusal {
	return link.Refusal{Reason: link.Draining, Detail: "the server is shutting down"}
}

// noRoom is the refusal of a full server, as opposed to a full session.
type noRoom struct{ error }

func (n noRoom) Unwrap() error { return n.error }

func noSession(name string) link.Refusal {
	return link.Refusal{Reason: link.NoSession, Detail: fmt.Sprintf("the session %.64q has ended, or was never started", name)}
}

// open returns the session of that name once it is running, and starts it if there is none.
func (l *lobby) open(ctx context.Context, name string) (*match, error) {
	m, err := l.reserve(name)
	if err != nil {
		return nil, err
	}
	return m, m.awaitStart(ctx)
}

func (m *match) awaitStart(ctx context.Context) error {
	select {
	case <-m.started:
		return nil
	case <-m.ended:
		return m.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *lobby) reserve(name string) (*match, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m, limit := l.byName[name], l.server.config.MaxSessions
	switch {
	case l.draining:
		return nil, draining()
	case m == nil && len(l.byName) >= limit:
		return nil, noRoom{link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the server runs its limit of %d sessions; join one of those", limit)}}
	case m == nil:
		m = l.launch(name, l.server.config.Params, 0)
	}
	m.asked = l.server.now()
	return m, nil
}

// launch needs l.mu held. The game's set-up runs on the match's goroutine, and holds nobody else up.
func (l *lobby) launch(name string, params map[string]string, delay time.Duration) *match {
	l.lastRoute++
	m := newMatch(l.server, name, l.lastRoute)
	m.params = params
	l.byName[name], l.byRoute[m.route] = m, m
	l.running.Go(func() { m.run(delay) })
	return m
}

// keepMain has the main session replaced whenever it fails, from now on.
func (l *lobby) keepMain() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.restartMain = true
	l.replaceMain()
}

// replaceMain needs l.mu held.
func (l *lobby) replaceMain() {
	if l.restartMain && !l.draining && l.byName[mainSession] == nil {
		l.launch(mainSession, l.server.config.Params, restartDelay)
	}
}

// remove takes a match out of the table, unless it is out already.
func (l *lobby) remove(m *match) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unlist(m)
	l.replaceMain()
}

// removeIfUnasked takes a match out of the table, unless someone has asked to join it since the given time.
func (l *lobby) removeIfUnasked(m *match, since time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if m.asked > since {
		return false
	}
	l.unlist(m)
	return true
}

// unlist needs l.mu held.
func (l *lobby) unlist(m *match) {
	table := l.byName
	if m.relayed {
		table = l.relays
	}
	if table[m.name] == m {
		delete(table, m.name)
		delete(l.byRoute, m.route)
	}
}

// find returns nil unless the session is running.
func (l *lobby) find(name string) *match {
	l.mu.RLock()
	defer l.mu.RUnlock()
	if m := l.byName[name]; m != nil && m.hasStarted() {
		return m
	}
	return nil
}

// all returns the sessions by name, those that are starting too.
func (l *lobby) all() []*match {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.SortedFunc(maps.Values(l.byName), func(a, b *match) int { return cmp.Compare(a.name, b.name) })
}

// admit is the gate's question about a hello.
func (l *lobby) admit(hello link.Hello) (welcome []byte, route uint64, refusal *link.Refusal) {
	m := l.find(hello.Session)
	if hello.Role == link.Spectator && l.server.routed(hello.Session) {
		m, refusal = l.relayFor(hello, m)
	}
	switch {
	case refusal != nil:
		return nil, 0, refusal
	case m == nil && l.isDraining():
		return nil, 0, new(draining())
	case m == nil:
		return nil, 0, new(noSession(hello.Session))
	}
	if why := m.turnsAway(); why != nil && !m.core.Holds(hello) {
		return nil, 0, why
	}
	welcome, refusal = m.core.Admit(hello)
	return welcome, m.route, refusal
}

// deliver reports false if the peer's session has ended.
func (l *lobby) deliver(arrival time.Duration, event *link.GateEvent) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	m := l.byRoute[event.Peer.Route()]
	if m != nil {
		m.core.Deliver(arrival, event)
	}
	return m != nil
}
