package game

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/store"
)

// ChangeKind is a change in a player's life cycle.
type ChangeKind uint8

// The kinds. Recordings store the numbers.
const (
	Join ChangeKind = iota
	Disconnect
	Reconnect
	Leave
	changeKinds
)

// A Change is one player's joining, freezing, returning or leaving.
type Change struct {
	Kind   ChangeKind
	Player wire.PlayerID
	// Account and Data come from the token of a Join.
	Account, Data string
	// Kicked marks a Leave that was not the player's choice. Data is then the reason.
	Kicked bool
}

// RunHooks starts the game if this is its first tick, and applies the turn's replies, any change of level, the turn's
// changes to the players and its end.
func (g *Game) RunHooks() {
	g.state.Calls.answer(g.turn.Replies)
	starting := !g.state.started
	if starting {
		g.state.started = true
		for _, hook := range g.rules.startHooks {
			hook()
		}
	}
	g.advanceLevel(starting)
	for i := range g.turn.Changes {
		g.change(&g.turn.Changes[i])
	}
	if g.turn.End != 0 {
		g.RunEndHooks(g.turn.End)
	}
}

func (g *Game) change(c *Change) {
	p := g.state.Player(c.Player)
	if (p == nil) != (c.Kind == Join) || c.Kind >= changeKinds {
		return
	}
	if c.Kind == Join {
		p = g.state.addPlayer(c, g.rules.Exact.Words)
	}
	p.connected = c.Kind == Join || c.Kind == Reconnect
	if c.Kicked {
		p.Kick(c.Data)
	}
	for _, hook := range g.rules.hooks[c.Kind] {
		hook(p)
	}
	if c.Kind == Leave {
		g.state.removePlayer(p)
	}
}

// Player finds a player, or returns nil.
func (s *State) Player(id wire.PlayerID) *Player { return s.byID[id] }

func (s *State) addPlayer(c *Change, exactWords int) *Player {
	p := &Player{
		state: s, id: c.Player, slot: len(s.Players), account: c.Account, data: c.Data, owned: make([]ecs.Entity, 0, 8),
		motion: Motion{Exact: make([]int32, exactWords), Stepped: make([]int32, exactWords)},
	}
	if last := len(s.freeSlots) - 1; last >= 0 {
		p.slot, s.freeSlots = s.freeSlots[last], s.freeSlots[:last]
	}
	s.Players, s.byID[p.id] = append(s.Players, p), p
	return p
}

func (s *State) removePlayer(p *Player) {
	for e := range p.Owned {
		s.World.Despawn(store.Entity(e))
	}
	delete(s.byID, p.id)
	s.Players = slices.DeleteFunc(s.Players, func(other *Player) bool { return other == p })
	s.freeSlots = append(s.freeSlots, p.slot)
}
