package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/checksum"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// Priority is an entity's claim on a packet that cannot hold all.
type Priority int8

// The priorities.
const (
	Low Priority = iota - 1
	Normal
	High
)

// A Team is a side in a game. Zero is none.
type Team uint16

// Marks is what the engine knows of entities beside their components. It is a table by index and not
// a component, because adding a component moves a row: p.Control(e) must not spoil the caller's pointers.
type Marks struct {
	byIndex []Mark
	// Touched lists the entities whose marks have changed. Change detection empties it.
	Touched []ecs.Entity
	// Urgent lists those whose relevance cannot wait. The relevance system empties it.
	Urgent []ecs.Entity
}

// A Mark is one entity's priority, and the words that begin its state: its owner, its team and its teleports.
type Mark struct {
	generation uint32
	Priority   Priority
	Words      [schema.EngineWords]int32
}

// Get returns an entity's mark.
func (m *Marks) Get(e ecs.Entity) Mark {
	if i := int(e.Index()); i < len(m.byIndex) && m.byIndex[i].generation == e.Generation() {
		return m.byIndex[i]
	}
	return Mark{}
}

// Prefetch asks for an entity's mark.
func (m *Marks) Prefetch(e ecs.Entity) {
	if i := int(e.Index()); i < len(m.byIndex) {
		prefetch.Of(&m.byIndex[i])
	}
}

// Jumps counts an entity's teleports.
func (m *Marks) Jumps(e ecs.Entity) int32 { return m.Get(e).Words[schema.JumpsWord] }

// Owner is the id of an entity's owner, or zero.
func (m *Marks) Owner(e ecs.Entity) wire.PlayerID {
	return wire.PlayerID(m.Get(e).Words[schema.OwnerWord])
}

// Jump counts one more teleport, and returns the count.
func (m *Marks) Jump(e ecs.Entity) int32 {
	m.SetJumps(e, m.Jumps(e)+1)
	m.Urgent = append(m.Urgent, e)
	return m.Jumps(e)
}

// SetJumps sets the count, which wraps.
func (m *Marks) SetJumps(e ecs.Entity, jumps int32) {
	m.at(e).Words[schema.JumpsWord] = jumps % (1 << schema.JumpBits)
}

// Mirror gives an entity of a client's the server's words.
func (m *Marks) Mirror(e ecs.Entity, words []int32) { copy(m.at(e).Words[:], words) }

func (m *Marks) at(e ecs.Entity) *Mark {
	if missing := int(e.Index()) + 1 - len(m.byIndex); missing > 0 {
		m.byIndex = append(m.byIndex, make([]Mark, missing)...)
	}
	found := &m.byIndex[e.Index()]
	if found.generation != e.Generation() {
		*found = Mark{generation: e.Generation()}
	}
	return found
}

func (m *Marks) copyFrom(from *Marks) {
	*m = Marks{append(m.byIndex[:0], from.byIndex...), append(m.Touched[:0], from.Touched...), append(m.Urgent[:0], from.Urgent...)}
}

func (m *Marks) sum(s *checksum.Sum) {
	for _, mark := range m.byIndex {
		s.Add(uint64(mark.generation), uint64(mark.Priority))
		for _, word := range mark.Words {
			s.Add(uint64(word))
		}
	}
}

// Alive reports whether an entity exists.
func (s *State) Alive(e ecs.Entity) bool { return s.World.Alive(store.Entity(e)) }

// touch reports whether an entity can be marked, and notes that it is. A client's marks are the server's.
func (s *State) touch(e ecs.Entity) bool {
	if s.client || !s.Alive(e) {
		return false
	}
	s.Marks.Touched = append(s.Marks.Touched, e)
	return true
}

// forget drops all that is known of an entity that a restore of the world undoes, since a new one may get its id.
func (s *State) forget(undone store.Entity) {
	e := ecs.Entity(undone)
	if mark := s.Marks.Get(e); mark != (Mark{}) {
		if owner := s.byID[wire.PlayerID(mark.Words[schema.OwnerWord])]; owner != nil {
			owner.disown(e)
		}
		*s.Marks.at(e) = Mark{}
	}
	for _, p := range s.Players {
		if p.viewpoint == e {
			p.SetViewpoint(0)
		}
	}
	// A successor with the same id and the same values would otherwise pass for the old entity.
	s.Marks.Touched, s.Marks.Urgent = append(s.Marks.Touched, e), append(s.Marks.Urgent, e)
}

// Teleport breaks an entity's path at this tick. A client predicts that.
func (s *State) Teleport(e ecs.Entity) {
	if s.touch(e) {
		s.Marks.Jump(e)
	} else if s.Alive(e) {
		s.Marks.SetJumps(e, s.Marks.Jumps(e)+1)
	}
}

// Reconsider has an entity's relevance evaluated for every player in this tick.
func (s *State) Reconsider(e ecs.Entity) {
	if s.touch(e) {
		s.Marks.Urgent = append(s.Marks.Urgent, e)
	}
}

// SetPriority sets an entity's priority.
func (s *State) SetPriority(e ecs.Entity, priority Priority) {
	if s.touch(e) {
		s.Marks.at(e).Priority = priority
	}
}

// Owner is the player who owns a living entity, or nil.
func (s *State) Owner(e ecs.Entity) *Player {
	if id := s.Marks.Get(e).Words[schema.OwnerWord]; id != 0 && s.Alive(e) {
		return s.byID[wire.PlayerID(id)]
	}
	return nil
}

// SetOwner gives an entity to a player, or to nobody.
func (s *State) SetOwner(e ecs.Entity, p *Player) {
	old := s.Owner(e)
	if old == p || !s.touch(e) {
		return
	}
	if old != nil {
		old.disown(e)
	}
	owner := &s.Marks.at(e).Words[schema.OwnerWord]
	if *owner = 0; p != nil {
		*owner, p.owned = int32(p.id), append(p.owned, e)
		s.SetTeam(e, p.team)
	}
	s.Marks.Urgent = append(s.Marks.Urgent, e)
}

// Team is that of a living entity.
func (s *State) Team(e ecs.Entity) Team {
	if !s.Alive(e) {
		return 0
	}
	return Team(s.Marks.Get(e).Words[schema.TeamWord])
}

// SetTeam gives an entity to a team.
func (s *State) SetTeam(e ecs.Entity, team Team) {
	if s.Team(e) != team && s.touch(e) {
		s.Marks.at(e).Words[schema.TeamWord] = int32(team)
		s.Marks.Urgent = append(s.Marks.Urgent, e)
	}
}

// Audience is the narrowest of an entity's that a player belongs to.
func (s *State) Audience(p *Player, e ecs.Entity) schema.Audience {
	switch {
	case s.Owner(e) == p:
		return schema.Owner
	case p.team != 0 && s.Team(e) == p.team:
		return schema.Team
	}
	return schema.Everyone
}
