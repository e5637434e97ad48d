package game

import (
	"github.com/retick/retick/ecs"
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

// marks is what the engine knows of entities beside their components. It is a table by index and not
// a component, because adding a component moves a row: p.Control(e) must not spoil the caller's pointers.
type marks struct {
	byIndex []mark
	// touched lists the entities whose marks changed since the last record.
	touched []ecs.Entity
	// moved lists those whose relevance cannot wait.
	moved []ecs.Entity
}

type mark struct {
	generation uint32
	priority   Priority
	words      [schema.EngineWords]int32
}

func (m *marks) get(e ecs.Entity) mark {
	if i := int(e.Index()); i < len(m.byIndex) && m.byIndex[i].generation == e.Generation() {
		return m.byIndex[i]
	}
	return mark{}
}

func (m *marks) word(e ecs.Entity, word int) int32 { return m.get(e).words[word] }

func (m *marks) slot(e ecs.Entity) *mark {
	if missing := int(e.Index()) + 1 - len(m.byIndex); missing > 0 {
		m.byIndex = append(m.byIndex, make([]mark, missing)...)
	}
	found := &m.byIndex[e.Index()]
	if found.generation != e.Generation() {
		*found = mark{generation: e.Generation()}
	}
	return found
}

func (m *marks) jump(e ecs.Entity) int32 {
	jumps := &m.slot(e).words[schema.JumpsWord]
	*jumps = (*jumps + 1) % (1 << schema.JumpBits)
	m.moved = append(m.moved, e)
	return *jumps
}

// touch reports whether an entity can be marked, and notes that it is. A client's marks are the server's.
func (g *Game) touch(e ecs.Entity) bool {
	if g.config.Client || !g.world.Alive(store.Entity(e)) {
		return false
	}
	g.marks.touched = append(g.marks.touched, e)
	return true
}

// Teleport breaks an entity's path at this tick.
func (g *Game) Teleport(e ecs.Entity) {
	if g.touch(e) {
		g.marks.jump(e)
	}
}

// Reconsider has an entity's relevance evaluated for every player in this tick.
func (g *Game) Reconsider(e ecs.Entity) {
	if g.touch(e) {
		g.marks.moved = append(g.marks.moved, e)
	}
}

// SetPriority sets an entity's priority.
func (g *Game) SetPriority(e ecs.Entity, priority Priority) {
	if g.touch(e) {
		g.marks.slot(e).priority = priority
	}
}

// SetOwner gives an entity to a player, or to nobody.
func (g *Game) SetOwner(e ecs.Entity, p *Player) {
	old := g.Owner(e)
	if old == p || !g.touch(e) {
		return
	}
	if old != nil {
		old.disown(e)
	}
	owner := &g.marks.slot(e).words[schema.OwnerWord]
	if *owner = 0; p != nil {
		*owner, p.owned = int32(p.id), append(p.owned, e)
		g.SetTeam(e, p.team)
	}
	g.marks.moved = append(g.marks.moved, e)
}

// Owner is the player who owns a living entity, or nil.
func (g *Game) Owner(e ecs.Entity) *Player {
	if id := g.marks.word(e, schema.OwnerWord); id != 0 && g.world.Alive(store.Entity(e)) {
		return g.byID[wire.PlayerID(id)]
	}
	return nil
}
