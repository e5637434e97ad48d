package server

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/link"
)

var (
	// ErrNoSession means that no session of that name is running.
	ErrNoSession = errors.New("no session of that name is running")
	// ErrSessionExists means that the name is taken.
	ErrSessionExists = errors.New("a session of that name is running already")
	// ErrBusy means that a session has 256 messages waiting. There is room again after its next tick.
	ErrBusy = errors.New("the session has too many messages waiting; post again after a tick")
)

// badRequest marks a fault in what a caller asked for.
type badRequest struct{ error }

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

// EndSession ends a session after its next tick, without a result, and returns once its recording is closed.
// Its clients are told the reason, of which 200 bytes are sent. The context bounds only the wait. A new "main"
// takes the place of the old a second later.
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
	case errors.Is(err, session.ErrBusy):
		return ErrBusy
	default:
		return err
	}
}
