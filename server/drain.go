package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

const (
	// stalledAfter is how long a session can go without a tick before it counts as stuck in the game's code.
	stalledAfter = 10 * time.Second
	// closePatience is how long a server that stops waits for its sessions: for a last tick, the disk and the hook.
	closePatience = 5*time.Second + diskPatience + resultPatience
)

// Shutdown stops the server without cutting matches short. At once /readyz fails, and nobody new gets a seat or
// a session, though a player who has a seat can reconnect. Each session ends as soon as it has no players. When
// none is left or the context ends, Shutdown does what [Server.Close] does.
func (s *Server) Shutdown(ctx context.Context) error {
	s.config.Logger.Info("draining", "sessions", len(s.lobby.all()))
	select {
	case <-s.lobby.drain():
	case <-ctx.Done():
	case <-s.done:
	}
	return s.Close()
}

// drain refuses new sessions and seats from now on. The channel is closed once every session has ended.
func (l *lobby) drain() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.draining {
		l.draining = true
		go func() {
			l.running.Wait()
			close(l.drained)
		}()
	}
	return l.drained
}

func (l *lobby) isDraining() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.draining
}

// awaitSessions gives up in the end, because nothing can stop a goroutine that is stuck in the game's code.
func (s *Server) awaitSessions() error {
	select {
	case <-s.lobby.drain():
		return nil
	case <-time.After(s.config.closePatience):
	}
	var names []string
	for _, m := range s.lobby.all() {
		names = append(names, m.name)
	}
	return fmt.Errorf("the sessions %q did not stop in %v, and their recordings may be cut short", names, s.config.closePatience)
}

// turnsAway says why a session takes nobody new, or returns nil.
func (m *match) turnsAway() *link.Refusal {
	switch {
	case m.server.lobby.isDraining():
		return new(draining())
	case m.stalled():
		// Connections would pile up in an inbox that nothing empties.
		return &link.Refusal{Reason: link.Failed, Detail: "the session has stopped responding"}
	}
	return nil
}

func (m *match) stalled() bool {
	return m.hasStarted() && m.server.now()-time.Duration(m.ticked.Load()) > stalledAfter
}

// calledOff returns a link.Refusal if something outside the game ends the session.
func (m *match) calledOff(players int) error {
	if why := m.dismissed.Load(); why != nil {
		return *why
	}
	if players == 0 && m.server.lobby.isDraining() {
		return draining()
	}
	return nil
}

func (s *Server) serveReady(w http.ResponseWriter, r *http.Request) {
	switch {
	case s.lobby.isDraining():
		refuseOpen(w, draining())
	case !s.ready.Load():
		refuse(w, http.StatusServiceUnavailable, "starting", "the first session has not run yet")
	default:
		serveHealth(w, r)
	}
}
