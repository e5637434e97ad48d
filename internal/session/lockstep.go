package session

import (
	"time"

	"github.com/retick/retick/internal/transport/link"
)

// Waits is called when a tick is due, before Tick. If the game has chosen to wait for late inputs and one is missing, it puts
// the tick off, adds what it sends to out, and reports true.
func (s *Session) Waits(now time.Duration, out *link.Batch) (waits bool) {
	turns, next := s.pipeline.Lockstep, s.game.Now()+1
	if turns == nil || s.game.Rules().Lockstep.Wait == 0 {
		return false
	}
	skew := s.clock.Skew
	s.clock.Begin(next, now)
	s.stats.MissedTicks += count(s.clock.Skew != skew) // the time has been given up, so Tick will not find itself late
	s.receive(out)
	for _, sl := range s.slots.all {
		if sl.Peer != nil && sl.Input.Late(next) && turns.MayWaitFor(sl.Turns) {
			waits = true
		}
	}
	if waits {
		turns.Wait(out)
	}
	return waits
}
