package session

import (
	"slices"
	"time"

	"github.com/retick/retick/internal/protocol/wire"
)

// A PlayerInfo is a player as of the last tick.
type PlayerInfo struct {
	Player  wire.PlayerID
	Account string
	// Connected is false while the player is frozen.
	Connected bool
	RTT       time.Duration
	// Loss is the share of the player's packets that go missing.
	Loss float64
}

// Roster lists the players in order of joining. Any goroutine may call it.
func (s *Session) Roster() []PlayerInfo {
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	return slices.Clone(s.door.roster)
}

// publishRoster needs the door's lock.
func (s *Session) publishRoster() {
	s.door.roster = s.door.roster[:0]
	for _, st := range s.seats {
		if !st.spectator() {
			s.door.roster = append(s.door.roster, PlayerInfo{st.id, st.account, st.peer != nil, st.rtt, st.loss.Share()})
		}
	}
}
