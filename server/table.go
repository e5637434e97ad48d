package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime/pprof"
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

// A sessionTable lists the sessions and relays that run or are starting. It decides whether another may start,
// and so it is also what drains.
type sessionTable struct {
	config *Config
	clock  clock
	limits *limits
	// run is called on a goroutine of its own for each new match, and must remove it in the end.
	run     func(*match)
	running sync.WaitGroup
	// relayWaits is admission's.
	relayWaits relayWaits

	// Deliveries share mu, so once a match is out of the table nothing more reaches it.
	mu sync.RWMutex
	// hosted and relays are by name. A relay shows another server's session.
	hosted, relays map[string]*match
	// byRoute finds a connection's match. Routes are never used again, so a connection cannot stray into
	// a later session of the same name.
	byRoute   map[uint64]*match
	lastRoute uint64
	// ready is set once the server has started, and draining once it begins to stop.
	ready, draining bool
	drained         chan struct{}
}

func newSessionTable(config *Config, clock clock, limits *limits, run func(*match)) *sessionTable {
	return &sessionTable{
		config: config, clock: clock, limits: limits, run: run, drained: make(chan struct{}),
		hosted: map[string]*match{}, relays: map[string]*match{}, byRoute: map[uint64]*match{},
	}
}

// open returns the session of that name once it is running, and starts it if there is none.
func (t *sessionTable) open(ctx context.Context, name string) (*match, error) {
	m, err := t.reserve(name)
	switch {
	case err != nil:
		return nil, err
	case m.stalled():
		return nil, unresponsive()
	}
	return m, m.awaitStart(ctx)
}

// await is open for a session that must not be started.
func (t *sessionTable) await(ctx context.Context, name string) (*match, error) {
	m := t.named(name)
	if m == nil {
		return nil, noSession(name)
	}
	return m, m.awaitStart(ctx)
}

// reserve is open without the wait.
func (t *sessionTable) reserve(name string) (*match, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m, limit := t.hosted[name], t.config.MaxSessions
	switch {
	case t.draining:
		return nil, draining()
	case m == nil && len(t.hosted) >= limit:
		t.limits.reach(limitSessions)
		return nil, noRoom{link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the server runs its limit of %d sessions; join one of those", limit)}}
	case m == nil:
		m = t.launch(&match{name: name, params: t.config.Params})
	}
	m.asked = t.clock.now()
	return m, nil
}

// reserveRelay returns the match that shows another server's session, and starts it if there is none.
func (t *sessionTable) reserveRelay(name string) (*match, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	m := t.relays[name]
	switch {
	case t.draining:
		return nil, draining()
	case t.config.MaxSpectators < 0:
		return nil, link.Refusal{Reason: link.Full, Detail: "the server takes no spectators"}
	case m == nil && len(t.relays) >= t.config.MaxSessions:
		t.limits.reach(limitSessions)
		return nil, noRoom{link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the server relays its limit of %d sessions", len(t.relays))}}
	case m == nil:
		m = t.launch(&match{name: name, relayed: true})
	}
	m.asked = t.clock.now()
	return m, nil
}

// claim starts a session, unless this server or another of its fleet has one of that name.
func (t *sessionTable) claim(ctx context.Context, name string, params map[string]string) (m *match, err error) {
	if !t.config.routed(name) {
		return t.create(name, params)
	}
	err = t.config.points().Fleet.Take(ctx, name, func() (err error) {
		m, err = t.create(name, params)
		return err
	})
	if errors.Is(err, extension.ErrTaken) {
		return nil, ErrSessionExists
	}
	return m, err
}

func (t *sessionTable) create(name string, params map[string]string) (*match, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.draining:
		return nil, draining()
	case t.hosted[name] != nil:
		return nil, ErrSessionExists
	case len(t.hosted) >= t.config.MaxSessions:
		t.limits.reach(limitSessions)
		return nil, link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the server runs its limit of %d sessions", len(t.hosted))}
	}
	return t.launch(&match{name: name, params: params}), nil
}

// launch needs t.mu held. The game's set-up runs on the match's goroutine, and holds nobody else up.
func (t *sessionTable) launch(m *match) *match {
	t.lastRoute++
	m.route, m.clock, m.log = t.lastRoute, t.clock, t.config.Logger.With("session", m.name)
	m.started, m.ended = make(chan struct{}), make(chan struct{})
	t.namesOf(m)[m.name], t.byRoute[m.route] = m, m
	m.ticked.Store(int64(t.clock.now() + m.delay))
	t.running.Go(func() {
		pprof.Do(context.Background(), pprof.Labels(sessionLabel, m.name), func(context.Context) { t.run(m) })
	})
	return m
}

func (t *sessionTable) namesOf(m *match) map[string]*match {
	if m.relayed {
		return t.relays
	}
	return t.hosted
}

// setReady marks the server as started. From now on, the main session is replaced whenever it ends.
func (t *sessionTable) setReady() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ready = true
	t.replaceMain()
}

func (t *sessionTable) isReady() bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.ready
}

// replaceMain needs t.mu held.
func (t *sessionTable) replaceMain() {
	if t.ready && !t.draining && t.hosted[mainSession] == nil {
		t.launch(&match{name: mainSession, params: t.config.Params, delay: restartDelay})
	}
}

// remove takes a match out of the table, unless it is out already.
func (t *sessionTable) remove(m *match) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.unlist(m)
	t.replaceMain()
}

// removeIfUnasked takes a match out of the table, unless someone has asked to join it since the given time.
func (t *sessionTable) removeIfUnasked(m *match, since time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if m.asked > since {
		return false
	}
	t.unlist(m)
	return true
}

// unlist needs t.mu held.
func (t *sessionTable) unlist(m *match) {
	if names := t.namesOf(m); names[m.name] == m {
		delete(names, m.name)
		delete(t.byRoute, m.route)
	}
}

// find returns nil unless the session is running.
func (t *sessionTable) find(name string) *match {
	if m := t.named(name); m != nil && m.hasStarted() {
		return m
	}
	return nil
}

// named is find for a session that may still be starting.
func (t *sessionTable) named(name string) *match {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.hosted[name]
}

// relay returns the relay of that name, which may still be starting, or nil.
func (t *sessionTable) relay(name string) *match {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.relays[name]
}

// all returns the sessions by name, those that are starting too.
func (t *sessionTable) all() []*match {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return slices.SortedFunc(maps.Values(t.hosted), func(a, b *match) int { return cmp.Compare(a.name, b.name) })
}

// stalled returns the sessions and relays that are stuck.
func (t *sessionTable) stalled() (stuck []*match) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, m := range t.byRoute {
		if m.stalled() {
			stuck = append(stuck, m)
		}
	}
	return stuck
}

// load describes the sessions and relays. The address is the caller's to fill in.
func (t *sessionTable) load() extension.Load {
	hosted := t.all()
	t.mu.RLock()
	load := extension.Load{Open: !t.draining && len(hosted) < t.config.MaxSessions}
	matches := slices.AppendSeq(hosted, maps.Values(t.relays))
	t.mu.RUnlock()
	for _, m := range matches {
		entry := extension.Session{Name: m.name, Relayed: m.relayed}
		if m.hasStarted() {
			status := m.core.Status()
			entry.Tick, entry.Players, entry.Spectators, entry.Silence = status.Tick, status.Players, status.Spectators, m.silence()
		}
		load.Sessions = append(load.Sessions, entry)
	}
	return load
}

// deliver reports false if the peer's session has ended.
func (t *sessionTable) deliver(arrival time.Duration, event link.GateEvent) bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	m := t.byRoute[event.Peer.Route()]
	if m != nil {
		m.core.Deliver(arrival, &event)
	}
	return m != nil
}

// turnsAway says why a session takes nobody new, or returns nil.
func (t *sessionTable) turnsAway(m *match) *link.Refusal {
	switch {
	case t.isDraining():
		return new(draining())
	case m.stalled():
		// Connections would pile up in an inbox that nothing empties.
		return new(unresponsive())
	}
	return nil
}

// drain refuses new sessions and players from now on. The channel is closed once every session has ended.
func (t *sessionTable) drain() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.draining {
		t.draining = true
		go func() {
			t.running.Wait()
			close(t.drained)
		}()
	}
	return t.drained
}

func (t *sessionTable) isDraining() bool {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.draining
}

// awaitEnd drains, but gives up in the end, because nothing can stop a goroutine that is stuck in the game's code.
func (t *sessionTable) awaitEnd(patience time.Duration) error {
	select {
	case <-t.drain():
		return nil
	case <-time.After(patience):
	}
	var names []string
	for _, m := range t.all() {
		names = append(names, m.name)
	}
	return fmt.Errorf("the sessions %q did not stop in %v, and their recordings may be cut short", names, patience)
}
