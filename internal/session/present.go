package session

import (
	"time"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
)

// presentHold is how long a player stays without lag compensation after it last asked for that. Otherwise
// it could pick, for each shot, whichever of two moments suits it.
const presentHold = time.Second

// forgoRewind aims the last move at the newest recorded tick, for a player who has switched lag
// compensation off. Its claim has been judged all the same, so that its clock keeps running.
func (s *Session) forgoRewind(st *seat, asked bool) {
	now := s.game.Now()
	if asked {
		st.presentUntil = now + s.config.Rate.Ticks(presentHold)
	}
	if now < st.presentUntil {
		aim := &s.turn.Moves[len(s.turn.Moves)-1].Aim
		aim.View, aim.Requested, aim.Clamp = history.ViewAt(now.Instant(), now), now.Instant(), ""
	}
}

// OwnShots returns an account's latest shot records after an id, and what explains them. Any goroutine
// may call it.
func (s *Session) OwnShots(account string, after uint64, most int) ([]shots.Record, shots.Stage) {
	return s.shots.Own(account, after, most), s.game.Stage()
}
