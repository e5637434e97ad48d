package game

import (
	"errors"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/codec"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A storedState is what a State has beside its world, between two ticks. It leaves out the last tick's events and shots,
// and each player's Motion, which the next tick makes again. Files hold the names of these fields, so never rename one.
type storedState struct {
	Tick                history.Tick
	Started             bool
	Sanitized, LastShot uint64
	Marks               []storedMark
	Players             []storedPlayer
	FreeSlots           []int
	Ended               bool
	EndTick             history.Tick
	Result              Result
	Calls               storedCalls
}

type storedMark struct {
	Generation                 uint32
	Priority                   Priority
	Jumps, Owner, Team, Launch int32
}

type storedPlayer struct {
	ID                        wire.PlayerID
	Slot                      int
	Account, Data, KickReason string
	Connected, Kicked         bool
	Team                      Team
	Controlled, Viewpoint     ecs.Entity
	Owned                     []ecs.Entity
}

// CheckSavable names the first component that a save could not hold.
func (g *Game) CheckSavable() error { return codec.Check(g.state.World, g.rules.declaredTypes) }

// Encode writes a state that was saved between two ticks of a game with these rules. It may run beside later ticks.
func (s *SavedState) Encode(w *codec.Writer, rules *Rules) {
	rest := &s.rest
	stored := storedState{
		Tick: rest.Tick, Started: rest.started, Sanitized: rest.Sanitized, LastShot: rest.Shots.LastID, FreeSlots: rest.freeSlots,
		Ended: rest.ending.called, EndTick: rest.ending.tick, Result: rest.ending.result, Calls: rest.Calls.stored(rules),
	}
	for _, m := range rest.Marks.byIndex {
		stored.Marks = append(stored.Marks, storedMark{
			m.generation, m.Priority, m.Words[schema.JumpsWord], m.Words[schema.OwnerWord], m.Words[schema.TeamWord], m.Words[schema.LaunchWord],
		})
	}
	for i := range s.players {
		p := &s.players[i]
		stored.Players = append(stored.Players, storedPlayer{
			p.id, p.slot, p.account, p.data, p.kickReason, p.connected, p.kicked, p.team, p.controlled, p.viewpoint, p.owned,
		})
	}
	w.Write(&stored)
	w.World(&s.world, rules.declaredTypes)
}

// Decode gives a game that has not yet run the state that Encode wrote, and makes its tick the game's Start. After an
// error the game is of no use.
func (g *Game) Decode(r *codec.Reader) error {
	var stored storedState
	r.Read(&stored)
	r.Fail(stored.check())
	s := &g.state
	if r.World(s.World); r.Err() != nil {
		return r.Err()
	}
	g.config.Start = stored.Tick
	s.Tick, s.started, s.Sanitized, s.Shots.LastID = stored.Tick, stored.Started, stored.Sanitized, stored.LastShot
	s.ending = ending{stored.Ended, stored.EndTick, stored.Result}
	for _, m := range stored.Marks {
		s.Marks.byIndex = append(s.Marks.byIndex, Mark{m.Generation, m.Priority, [schema.EngineWords]int32{
			schema.JumpsWord: m.Jumps, schema.OwnerWord: m.Owner, schema.TeamWord: m.Team, schema.LaunchWord: m.Launch,
		}})
	}
	for _, from := range stored.Players {
		p := s.addPlayer(&Change{Player: from.ID, Account: from.Account, Data: from.Data}, g.rules.Exact.Words)
		p.slot, p.connected, p.kicked, p.kickReason, p.team = from.Slot, from.Connected, from.Kicked, from.KickReason, from.Team
		p.controlled, p.viewpoint, p.owned = from.Controlled, from.Viewpoint, append(p.owned, from.Owned...)
	}
	s.freeSlots, s.Calls = stored.FreeSlots, stored.Calls.restored(g.rules, r)
	return r.Err()
}

// lastTick is the latest that a welcome or a recording can name.
const lastTick = 1 << 40

// check refuses what would make the systems index their tables wrongly.
func (s *storedState) check() error {
	slots, ids := slices.Clone(s.FreeSlots), map[wire.PlayerID]bool{0: true}
	for _, p := range s.Players {
		slots, ids[p.ID] = append(slots, p.Slot), true
	}
	slices.Sort(slots)
	sound := s.Tick >= 0 && s.Tick < lastTick && len(ids) == len(s.Players)+1 && len(slots) <= 2*wire.MaxPlayers
	for i, slot := range slots {
		sound = sound && slot == i
	}
	if !sound {
		return errors.New("its tick or its players are out of range")
	}
	return nil
}
