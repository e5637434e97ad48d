package inspector

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
	transport "github.com/retick/retick/internal/transport/link"
)

const (
	// keptEnded bounds the sessions that are remembered. Each holds about a megabyte of shots.
	keptEnded = 16
	maxReason = 300
)

// An endedSession is what is left to inspect of a session: why it ended, who played, and the shots. It holds
// nothing that keeps the world in memory.
type endedSession struct {
	identity
	*ledger
	view    *overview
	tick    history.Tick
	reason  string
	records []shots.Record
	scenery shots.Scenery
}

// End says why the session is over, after its last tick and before its channel is closed. A nil Tap does nothing.
func (t *Tap) End(why error) {
	if t == nil {
		return
	}
	w := t.watcher.Load()
	if w == nil {
		return
	}
	// Only an operator sees this, so it may have the cause of a failure. The stack is in the log.
	reason, _, _ := strings.Cut(why.Error(), "\n")
	if refusal, ok := errors.AsType[transport.Refusal](why); ok && refusal.Detail != "" {
		reason = refusal.Detail
	}
	s := &endedSession{identity: w.identity, ledger: t.ledger, view: t.overview(t.core.Game().State().Level.Current), tick: t.core.Game().Now(), reason: clip(reason, maxReason)}
	s.records, s.scenery = t.core.Shots()
	s.Ended, s.scenery.Shapes = true, new(*s.scenery.Shapes) // the original is a field of the game
	t.remains = s
	w.ended.add(s)
}

func (s *endedSession) overview(int) *overview { return s.view }

func (s *endedSession) picture(context.Context, query) (*picture, error) {
	return &picture{Tick: s.tick, Level: s.view.Level, Ended: s.reason, Players: []player{}, Kinds: []kind{}, Solids: []solid{}, Attached: []attached{}}, nil
}

func (s *endedSession) shots(_ context.Context, q query) (foundShots, error) {
	return findKept(slices.Clone(s.records), s.scenery, q), nil
}

// endedSessions is the latest to end of those that a handler has offered, newest first.
type endedSessions struct {
	mu   sync.Mutex
	list []*endedSession
}

// A watcher is a handler's request to be left a session's remains.
type watcher struct {
	identity
	ended *endedSessions
}

func (e *endedSessions) add(s *endedSession) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.list = append([]*endedSession{s}, e.list[:min(len(e.list), keptEnded-1)]...)
}

// all returns a slice that nothing changes afterwards.
func (e *endedSessions) all() []*endedSession {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.list
}
