package servertest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
)

// A backend runs handlers on the test's goroutine, before the first tick at which they are due.
type backend struct {
	handlers       []*game.Handler
	delay, timeout time.Duration
	// waiting is in the order of asking.
	waiting []waitingCall
}

type waitingCall struct {
	game.Call
	due, deadline time.Duration
}

func (s *Server) attachBackend() {
	s.t.Helper()
	handlers, err := game.MatchHandlers(s.sim.Session.Game().Rules().Calls, s.config.Handlers)
	if err != nil {
		s.t.Fatalf("servertest: %v", err)
	}
	s.backend = backend{handlers: handlers, delay: s.backend.delay, timeout: cmp.Or(s.config.CallTimeout, game.DefaultCallTimeout)}
	s.sim.Session.SetBackend(s.startCall)
	s.sim.AroundTick = func(tick func()) {
		s.backend.waiting = slices.DeleteFunc(s.backend.waiting, s.finishCall)
		tick()
		if _, over := s.sim.Session.Outcome(); over {
			s.sim.Session.PrepareEnd(game.EndedByGame)
		}
	}
}

func (s *Server) startCall(call game.Call) {
	switch b := &s.backend; {
	case call.Status != game.CallOpen:
	case b.handlers[call.Type] == nil:
		s.sim.Session.Reply(call.Outcome(game.CallUnhandled))
	default:
		begins := s.Now()
		for _, earlier := range b.waiting {
			if call.Key != "" && earlier.Key == call.Key {
				begins = max(begins, min(earlier.due, earlier.deadline))
			}
		}
		b.waiting = append(b.waiting, waitingCall{call, begins + b.delay, s.Now() + b.timeout})
	}
}

// finishCall reports false if the call must wait longer.
func (s *Server) finishCall(call waitingCall) bool {
	switch {
	case s.Now() < min(call.due, call.deadline):
		return false
	case call.due > call.deadline:
		s.sim.Session.Reply(call.Outcome(game.CallTimedOut))
	default:
		s.sim.Session.Reply(s.backend.run(call.Call))
	}
	return true
}

func (b *backend) run(call game.Call) game.Reply {
	ctx, cancel := context.WithTimeout(context.Background(), b.timeout)
	defer cancel()
	return b.handlers[call.Type].Run(ctx, call)
}

// finishUnread runs the handlers that would be done before their timeout, as a server does before it exits.
func (b *backend) finishUnread() {
	for _, call := range b.waiting {
		if call.due <= call.deadline {
			b.run(call.Call)
		}
	}
}

// SetCallDelay sets the virtual time that the handler of each later call takes. It runs at the end of that time, or never
// if the call times out first. With the default of none, the next tick has the answer.
func (s *Server) SetCallDelay(d time.Duration) { s.backend.delay = d }

// End runs the game's OnEnd hooks with a cause, as a server would that closed the session, and then runs until no call is
// outstanding. After netsys.Game.End that happens by itself. The clients stay connected, so that a test can look at them.
// In a game with no such hook it does nothing.
func (s *Server) End(cause netsys.EndCause) {
	s.t.Helper()
	if cause < netsys.EndedByGame || cause > netsys.EndedByFailure {
		s.t.Fatalf("servertest: %d is no cause of an end; use one of netsys, such as EndedByShutdown", cause)
	}
	for s.sim.Session.PrepareEnd(game.EndCause(cause)); !s.settled(); {
		s.RunTicks(1)
	}
}

// settled reports whether a server could close the session. Without an end hook systems go on asking, so it waits for nothing.
func (s *Server) settled() bool {
	g := s.sim.Session.Game()
	return !g.Rules().HasEndHooks() || g.Closed() && len(s.backend.waiting) == 0
}
