package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
)

var (
	// ErrNoSession means that no session of that name is running.
	ErrNoSession = errors.New("no session of that name is running")
	// ErrSessionExists means that the name is taken.
	ErrSessionExists = errors.New("a session of that name is running already")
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
	var m *match
	err := s.takeName(ctx, name, func() (err error) {
		m, err = s.lobby.create(name, merged)
		return err
	})
	if err != nil {
		return err
	}
	return m.awaitStart(ctx)
}

// checkParams finds out, without starting a session, whether its parameters fit in a handshake.
func (c Config) checkParams(params map[string]string) error {
	if _, nameless := params[""]; nameless {
		return errors.New("a session's parameter needs a name")
	}
	config := c.session().WithDefaults()
	terms := wire.Terms{Rate: config.Rate, MaxPlayers: config.MaxPlayers, Params: params}
	_, err := wire.Welcome{Terms: terms, Freeze: config.Freeze}.Bytes()
	return err
}

func (l *lobby) create(name string, params map[string]string) (*match, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.draining:
		return nil, draining()
	case l.byName[name] != nil:
		return nil, ErrSessionExists
	case len(l.byName) >= l.server.config.MaxSessions:
		return nil, link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the server runs its limit of %d sessions", len(l.byName))}
	}
	return l.launch(name, params, 0), nil
}

// EndSession ends a session after its next tick, without a result, and returns once its recording is closed.
// Its clients are told the reason, of which 200 bytes are sent. The context bounds only the wait. A new "main"
// takes the place of the old a second later.
func (s *Server) EndSession(ctx context.Context, name, reason string) error {
	m := s.lobby.find(name)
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
