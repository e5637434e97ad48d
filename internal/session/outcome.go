package session

import (
	"time"

	"github.com/retick/retick/internal/game"
)

const (
	// endGrace is how long an ended session waits for its last events to be acknowledged.
	endGrace = 2 * time.Second
	// MaxEndDelay is how much longer it waits for spectators, who get the end late.
	MaxEndDelay = 10 * time.Second
)

// Outcome returns the game's result once it has ended, and every connected client has the last tick with
// its events or has had its time. The caller then closes the session.
func (s *Session) Outcome() (game.Result, bool) {
	_, last, ended := s.game.Ended()
	if !ended {
		return game.Result{}, false
	}
	for _, sl := range s.slots.all {
		patience := endGrace
		if sl.spectator() {
			patience += min(s.config.SpectatorDelay, MaxEndDelay)
		}
		behind := sl.Peer != nil && (sl.Reached() < last || sl.Channel.Backlog() > 0)
		if behind && s.game.Now()-last < s.config.Rate.Ticks(patience) {
			return game.Result{}, false
		}
	}
	return s.Result()
}
