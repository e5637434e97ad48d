package game

import (
	"errors"
	"fmt"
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
	Level               storedLevel
}

// A storedLevel has names, since a later build may declare more levels or reorder them.
type storedLevel struct {
	Current, Next string
	Switches      uint8
	Deadline      history.Tick
}

func (s storedLevel) restored(levels *Levels) (LevelState, error) {
	for _, name := range [...]string{s.Current, s.Next} {
		if name != "" && levels.find(name) < 0 {
			return LevelState{}, fmt.Errorf("it needs the level %.200q, which this build does not declare", name)
		}
	}
	level := wire.Level{Current: max(levels.find(s.Current), 0), Next: levels.find(s.Next) + 1, Switches: s.Switches}
	if !level.Valid(len(levels.Named)) {
		return LevelState{}, errors.New("its level is out of range")
	}
	return LevelState{level, s.Deadline}, nil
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
	Loaded                    string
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
		Level: storedLevel{rules.Levels.Name(rest.Level.Current), rules.Levels.Name(rest.Level.Next - 1), rest.Level.Switches, rest.Level.Deadline},
	}
	for _, m := range rest.Marks.byIndex {
		stored.Marks = append(stored.Marks, storedMark{
			m.generation, m.Priority, m.Words[schema.JumpsWord], m.Words[schema.OwnerWord], m.Words[schema.TeamWord], m.Words[schema.LaunchWord],
		})
	}
	for i := range s.players {
		p := &s.players[i]
		stored.Players = append(stored.Players, storedPlayer{
			p.id, p.slot, p.account, p.data, p.kickReason, p.connected, p.kicked, rules.Levels.Name(p.loaded - 1),
			p.team, p.controlled, p.viewpoint, p.owned,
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
	level, err := stored.Level.restored(&g.rules.Levels)
	s.Level = level
	r.Fail(err)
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
		p.loaded = g.rules.Levels.find(from.Loaded) + 1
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
