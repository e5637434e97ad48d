package rollback

import (
	"cmp"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A Sharer keeps the shared input component on just the entities that a player drives and that others predict.
type Sharer struct {
	game         *game.Game
	driven, idle []store.Entity
}

// NewSharer returns the sharer of a game.
func NewSharer(g *game.Game) *Sharer { return &Sharer{game: g} }

// Share follows the game's systems, which may have changed what an entity is, or who controls it.
func (s *Sharer) Share() {
	state, rules := s.game.State(), s.game.Rules()
	id := rules.Components[rules.Rollback.InputIndex]
	s.driven, s.idle = s.driven[:0], s.idle[:0]
	for _, move := range s.game.Turn().Moves {
		p := state.Player(move.Player)
		if p == nil {
			continue
		}
		if types := s.sharedTypes(p.Controlled()); types != 0 {
			s.driven = append(s.driven, store.Entity(p.Controlled()))
			rules.Rollback.Input.Share(state.World.Add(store.Entity(p.Controlled()), id), move.Input, types)
		}
	}
	slices.Sort(s.driven)
	for _, t := range state.World.Tables() {
		if t.Has(id) {
			s.idle = append(s.idle, t.Entities()...)
		}
	}
	for _, e := range s.idle {
		if _, driven := slices.BinarySearch(s.driven, e); !driven {
			state.World.Remove(e, id)
		}
	}
}

// sharedTypes is the input types whose steps anyone who is sent an entity could run. The others, which work on what is
// private, are as private as that.
func (s *Sharer) sharedTypes(e ecs.Entity) schema.Mask {
	t, _, _ := s.game.Space().Locate(e)
	if t.Mask() == 0 {
		return 0
	}
	rules := s.game.Rules()
	public := t.Layout.Visible[schema.Everyone].Mask &^ (1 << rules.Rollback.InputIndex)
	if rules.Rollback.Within(public) == 0 {
		return 0
	}
	return rules.Stepped(public)
}

// Guesses is a client's end of that: the moves with which it steps the other players' entities.
type Guesses struct {
	// All is in the order in which the server steps the players.
	All   []Guess
	words []int32
}

// A Guess is what a player is expected to do in every tick after a snapshot.
type Guess struct {
	Entity ecs.Entity
	game.Move
}

// Reset makes room for the guesses of up to that many entities.
func (gs *Guesses) Reset(g *game.Game, most int) {
	gs.All, gs.words = gs.All[:0], slices.Grow(gs.words[:0], most*len(g.Inputs().Words))
}

// Add adds the guess for an entity in a client's world, if a player drives it. It is the guess that the server makes
// when an input is late.
func (gs *Guesses) Add(g *game.Game, e ecs.Entity) {
	rules, plan, start := g.Rules(), g.Inputs(), len(gs.words)
	shared := g.State().World.Pointer(store.Entity(e), rules.Components[rules.Rollback.InputIndex])
	if shared == nil {
		return
	}
	gs.words = gs.words[:start+len(plan.Words)]
	input := gs.words[start:]
	clear(input)
	plan.Release(input)
	rules.Rollback.Input.Recover(input, shared)
	plan.Repeat(input)
	guess := Guess{e, game.Move{Player: g.State().Marks.Owner(e), Input: input, MadeUp: true}}
	i, _ := slices.BinarySearchFunc(gs.All, guess, func(a, b Guess) int { return cmp.Compare(a.Player, b.Player) })
	gs.All = slices.Insert(gs.All, i, guess)
}

// Equal reports whether two sets of guesses would give the same prediction.
func (gs *Guesses) Equal(other *Guesses) bool {
	return slices.EqualFunc(gs.All, other.All, func(a, b Guess) bool {
		return a.Entity == b.Entity && a.Player == b.Player && slices.Equal(a.Input, b.Input)
	})
}
