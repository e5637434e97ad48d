package session

import (
	"slices"
	"strings"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/transport/link"
)

type kick struct {
	player wire.PlayerID
	reason string
}

// A farewell is why one run of a client was removed. If every copy of the goodbye is lost, the client
// dials again, and is told then.
type farewell struct {
	holder
	instance uint64
	why      link.Refusal
}

// maxFarewells is how many are remembered.
const maxFarewells = 64

// Kick removes a player in the next tick, and tells it why. It reports whether the player is on the roster.
// Any goroutine may call it.
func (s *Session) Kick(player wire.PlayerID, reason string) bool {
	d := &s.door
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.ContainsFunc(d.roster, func(st PlayerInfo) bool { return st.Player == player }) {
		return false
	}
	if !slices.ContainsFunc(d.kicks, func(k kick) bool { return k.player == player }) {
		d.kicks = append(d.kicks, kick{player, reason})
	}
	return true
}

// expel unseats those whom an operator has kicked since the last tick, or the game in it.
func (s *Session) expel() {
	s.door.mu.Lock()
	for _, k := range s.door.kicks {
		s.markKicked(k)
	}
	s.door.kicks = slices.Delete(s.door.kicks, 0, len(s.door.kicks))
	s.door.mu.Unlock()
	for i := len(s.seats) - 1; i >= 0; i-- {
		if st := s.seats[i]; st.kicked != nil {
			s.release(st, *st.kicked)
			s.unseat(st)
			leave := &s.turn.Changes[len(s.turn.Changes)-1]
			leave.Kicked, leave.Data = true, st.kicked.Detail
			s.stats.Kicks++
		}
	}
}

// noticeKicks hangs up on those whom the game has just kicked. One that is kicked as it joins so never
// gets a look at the world.
func (s *Session) noticeKicks() {
	for _, p := range s.game.Players() {
		reason, kicked := p.Kicked()
		if !kicked {
			continue
		}
		s.door.mu.Lock()
		st := s.markKicked(kick{p.ID(), reason})
		s.door.mu.Unlock()
		if st != nil {
			s.release(st, *st.kicked)
		}
	}
}

// markKicked needs the door's lock. It returns the player's seat, if it still has one.
func (s *Session) markKicked(k kick) *seat {
	i := slices.IndexFunc(s.seats, func(st *seat) bool { return st.id == k.player })
	if i < 0 {
		return nil
	}
	st, d := s.seats[i], &s.door
	if st.kicked == nil {
		st.kicked = &link.Refusal{Reason: link.Kicked, Detail: strings.ToValidUTF8(k.reason[:min(len(k.reason), link.MaxDetail)], "")}
		d.farewells = slices.Delete(d.farewells, 0, max(len(d.farewells)+1-maxFarewells, 0))
		d.farewells = append(d.farewells, farewell{st.holder, st.instance, *st.kicked})
	}
	return st
}

// farewellFor needs the door's lock.
func (d *door) farewellFor(who holder, instance uint64) *link.Refusal {
	for _, f := range d.farewells {
		if f.holder == who && f.instance == instance {
			return &link.Refusal{Reason: f.why.Reason, Detail: f.why.Detail}
		}
	}
	return nil
}
