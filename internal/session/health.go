package session

import (
	"time"

	"github.com/retick/retick/internal/transport/link"
)

// Holds reports whether a hello's account has a seat already. It may be called from any goroutine.
func (s *Session) Holds(hello link.Hello) bool {
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	_, seated := s.door.seated[holder{hello.Role, hello.Account}]
	return seated
}

// Links yields the round trip of each connected player that has one yet, and the share of its packets that are lost.
func (s *Session) Links(yield func(rtt time.Duration, loss float64) bool) {
	for _, st := range s.seats {
		if st.peer != nil && !st.spectator() && st.rtt > 0 && !yield(st.rtt, st.loss.Share()) {
			return
		}
	}
}
