package server

import (
	"errors"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/transport/link"
)

// runEndHooks follows play. It comes before the goodbyes, so that a player's save is asked before any load in its next session.
func (l *tickLoop) runEndHooks() {
	if l.core == nil || l.core.Game().Now() == l.core.Config().Start {
		return // no hook or system has run
	}
	l.calls.unread.Store(true)
	cause := l.endCause()
	if cause != game.EndedByFailure && l.core.PrepareEnd(cause) {
		if err := contain(l.lastTick); err != nil {
			l.err, cause = err, game.EndedByFailure
		}
	}
	if cause == game.EndedByFailure {
		err := contain(func() error {
			l.core.Game().RunEndHooks(cause)
			return nil
		})
		if err != nil {
			logFailure(l.log, err)
		}
		l.core.StartCalls()
	}
}

func (l *tickLoop) lastTick() error {
	time.Sleep(l.core.Deadline() - l.clock.now())
	l.tick()
	return nil
}

// endCause leaves it to the game to know that it has ended itself.
func (l *tickLoop) endCause() game.EndCause {
	switch why, orderly := errors.AsType[link.Refusal](l.err); {
	case !orderly:
		return game.EndedByFailure
	case why.Reason == link.Draining:
		return game.EndedByShutdown
	case l.dismissed.Load() != nil:
		return game.EndedByOperator
	}
	return game.EndedEmpty
}
