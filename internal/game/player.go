package game

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/checksum"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
)

// A Player is one participant in a game. Its fields are unexported because netsys.Player has the same ones.
type Player struct {
	state         *State
	id            wire.PlayerID
	slot          int
	account, data string
	connected     bool
	team          Team
	kicked        bool
	kickReason    string
	// urgent is set when relevance cannot wait for the player's turn, since its team or viewpoint has changed.
	urgent bool
	// loaded is the wire.Level.Next that its client is ready for.
	loaded int

	controlled, viewpoint ecs.Entity
	owned                 []ecs.Entity
	motion                Motion
}

// Motion is what the movement system remembers of one player's steps.
type Motion struct {
	// Exact is the controlled entity at the end of the last tick, and Stepped is the same after its
	// last step. Where they differ, something happened that the client could not predict.
	Exact, Stepped []int32
	Tick           history.Tick // of the last step
	Disturbed      bool
	Trail          rewind.Trail
	// RTT and Loss are the link as of the last move, for the record of a projectile that lands later.
	RTT  time.Duration
	Loss float32
	// Frame is the time that the last step was aimed at. The inputs of one slow frame share it.
	Frame history.Instant
}

// ID names the player.
func (p *Player) ID() wire.PlayerID { return p.id }

// Slot is a small number that no other player has while this one is there. Systems keep their own tables by it.
func (p *Player) Slot() int { return p.slot }

// Account is who the token says that the player is.
func (p *Player) Account() string { return p.account }

// Data is the game's own claims in the token.
func (p *Player) Data() string { return p.data }

// Connected is false while the player is frozen, and once it has left.
func (p *Player) Connected() bool { return p.connected }

// Motion is the player's movement state.
func (p *Player) Motion() *Motion { return &p.motion }

// Controlled is the entity that the player's inputs move, or zero.
func (p *Player) Controlled() ecs.Entity {
	if !p.state.Alive(p.controlled) {
		return 0
	}
	return p.controlled
}

// LastControlled is like Controlled, but names the entity even if it has been despawned.
func (p *Player) LastControlled() ecs.Entity { return p.controlled }

// Control makes the player own an entity and move it with its inputs. Zero is none.
func (p *Player) Control(e ecs.Entity) {
	p.state.SetOwner(e, p)
	p.controlled = e
}

// Owned yields what the player owns, in the order in which it got them.
func (p *Player) Owned(yield func(ecs.Entity) bool) {
	for _, e := range p.owned {
		if p.state.Owner(e) == p && !yield(e) {
			return
		}
	}
}

// Prefetch asks for the memory that a step and the end of a tick will need.
func (p *Player) Prefetch() {
	prefetch.Slice(p.motion.Exact)
	prefetch.Slice(p.motion.Stepped)
	prefetch.Slice(p.owned)
}

// TidyOwned drops from the player's list what it no longer owns, and returns the rest. No loop over Owned may be running.
func (p *Player) TidyOwned() []ecs.Entity {
	p.owned = slices.DeleteFunc(p.owned, func(e ecs.Entity) bool {
		return !p.state.Alive(e) || p.state.Marks.Get(e).Words[schema.OwnerWord] != int32(p.id)
	})
	return p.owned
}

// disown strikes an entity from the list, which would otherwise hold it twice if it came back in this tick.
// The others keep their places, since the game may be in a loop over them.
func (p *Player) disown(e ecs.Entity) {
	if i := slices.Index(p.owned, e); i >= 0 {
		p.owned[i] = 0
	}
	if p.controlled == e {
		p.controlled = 0
	}
}

// SetViewpoint makes relevance follow an entity other than the controlled one. Zero undoes that.
func (p *Player) SetViewpoint(e ecs.Entity) { p.viewpoint, p.urgent = e, p.urgent || e != p.viewpoint }

// ChosenViewpoint is the entity of the last SetViewpoint, which may since have been despawned.
func (p *Player) ChosenViewpoint() ecs.Entity { return p.viewpoint }

// Viewpoint is the entity that the player looks from, or zero.
func (p *Player) Viewpoint() ecs.Entity {
	if p.state.Alive(p.viewpoint) {
		return p.viewpoint
	}
	return p.Controlled()
}

// Team is the player's.
func (p *Player) Team() Team { return p.team }

// SetTeam moves the player to a team, with all that it owns.
func (p *Player) SetTeam(team Team) {
	if p.team == team {
		return
	}
	p.team, p.urgent = team, true
	for e := range p.Owned {
		p.state.SetTeam(e, team)
	}
}

// TakeUrgent reports whether the player's team or viewpoint has changed since the last call.
func (p *Player) TakeUrgent() (urgent bool) {
	urgent, p.urgent = p.urgent, false
	return urgent
}

// Kick asks the session to remove the player. The first reason counts.
func (p *Player) Kick(reason string) {
	if !p.kicked {
		p.kicked, p.kickReason = true, reason
	}
}

// Kicked reports whether the game or an operator has kicked the player, and why.
func (p *Player) Kicked() (reason string, kicked bool) { return p.kickReason, p.kicked }

func (p *Player) copyFrom(from *Player) {
	p.owned = append(p.owned[:0], from.owned...)
	p.motion.Exact = append(p.motion.Exact[:0], from.motion.Exact...)
	p.motion.Stepped = append(p.motion.Stepped[:0], from.motion.Stepped...)
	copied := *from
	copied.owned, copied.motion.Exact, copied.motion.Stepped = p.owned, p.motion.Exact, p.motion.Stepped
	*p = copied
}

// sum leaves out the motion, which follows from the world and the turns.
func (p *Player) sum(s *checksum.Sum) {
	s.Add(uint64(p.id), uint64(p.team), uint64(p.controlled), uint64(p.viewpoint))
	s.AddBools(p.connected, p.kicked)
	s.AddString(p.kickReason)
	for e := range p.Owned {
		s.Add(uint64(e))
	}
}
