package session

import "github.com/retick/retick/internal/game"

// A Backend takes each call once, after the tick that asked it, and must not wait. It owes a call that is still open one
// Session.Reply. The others were refused as they were asked, and are only shown.
type Backend func(game.Call)

// SetBackend comes before the first tick. Without one, no call has a handler.
func (s *Session) SetBackend(backend Backend) { s.backend = backend }

// Reply hands the next tick the outcome of a call. It may be called from any goroutine.
func (s *Session) Reply(reply game.Reply) { s.pipeline.Input.Replies.Post(reply) }

// StartCalls hands the backend what has been asked since it last ran. Tick does so, unless the game fails in it.
func (s *Session) StartCalls() {
	calls := &s.game.State().Calls
	for _, call := range calls.After(s.lastCall) {
		if s.backend != nil {
			s.backend(s.slots.aliases.revealCall(call))
		} else if call.Status == game.CallOpen {
			s.Reply(call.Outcome(game.CallUnhandled))
		}
	}
	s.lastCall = calls.Last
}

// InterruptCalls has the next tick answer every outstanding call as interrupted, and starts none of them. It is for a
// State that comes from another process, whose handlers may or may not have run.
func (s *Session) InterruptCalls() {
	calls := &s.game.State().Calls
	for _, call := range calls.Outstanding {
		s.Reply(call.Outcome(game.CallInterrupted))
	}
	s.lastCall = calls.Last
}

// PrepareEnd makes the next tick run the game's end hooks. It reports whether there are any left to run.
func (s *Session) PrepareEnd(cause game.EndCause) bool {
	if !s.game.Rules().HasEndHooks() || s.game.Closed() {
		return false
	}
	s.pipeline.Input.End(cause)
	return true
}
