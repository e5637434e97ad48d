package game

import (
	"slices"

	"github.com/retick/retick/internal/base/checksum"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/store"
)

// A State is all that a tick can change. Simulating the same turns from the same State gives the same State, as long
// as the history that shots are tested against is the same too.
type State struct {
	World *store.World
	// Tick is the tick being simulated, or else the last one.
	Tick history.Tick
	// Players is in order of joining.
	Players []*Player
	Marks   Marks
	Events  Events
	Shots   Shots
	Calls   Calls
	Level   LevelState
	// Sanitized counts the values that could not be sent as they were: not finite, too large or too long.
	Sanitized uint64

	// running is set from the beginning of a tick to its end.
	running   bool
	started   bool
	ending    ending
	closed    bool
	byID      map[wire.PlayerID]*Player
	freeSlots []int
	client    bool
}

// A SavedState is a copy of a State. The zero value is ready for Save, and one that is reused stops allocating.
type SavedState struct {
	world store.Snapshot
	rest  State
	// players holds the value behind each pointer of rest.Players.
	players []Player
}

// Save copies the state. It panics during a loop over the world.
func (s *State) Save(into *SavedState) {
	s.World.Save(&into.world)
	into.rest.copyFrom(s)
	into.players = slices.Grow(into.players[:0], len(s.Players))[:len(s.Players)]
	for i, p := range s.Players {
		into.players[i].copyFrom(p)
	}
}

// Restore puts back what this state has saved. A pointer to a player who was there at the Save stays good.
// The history and the clients do not go back with it, so a server must not replicate a tick twice.
func (s *State) Restore(from *SavedState) {
	s.World.Restore(&from.world)
	s.copyFrom(&from.rest)
	clear(s.byID)
	for i, p := range s.Players {
		p.copyFrom(&from.players[i])
		s.byID[p.id] = p
	}
}

// copyFrom copies all but the world and what the players' pointers lead to.
func (s *State) copyFrom(from *State) {
	s.Tick, s.Sanitized, s.running, s.started, s.ending = from.Tick, from.Sanitized, from.running, from.started, from.ending
	s.Players, s.freeSlots = append(s.Players[:0], from.Players...), append(s.freeSlots[:0], from.freeSlots...)
	s.Marks.copyFrom(&from.Marks)
	s.Events.copyFrom(&from.Events)
	s.Shots.copyFrom(&from.Shots)
	s.Calls.copyFrom(&from.Calls)
	s.closed, s.Level = from.closed, from.Level
}

// A Checksum sums up each part of a State, so that a difference says where to look. It goes by values, and not by
// addresses or padding. It leaves out the engine's bookkeeping, which follows from the rest.
type Checksum struct{ World, Marks, Players, Events, Shots uint64 }

// Checksum sums up the state.
func (s *State) Checksum() Checksum {
	var marks, players, events, fired checksum.Sum
	s.Marks.sum(&marks)
	s.ending.sum(&players)
	s.Calls.sum(&players)
	players.Add(uint64(s.Level.Current), uint64(s.Level.Next), uint64(s.Level.Switches), uint64(s.Level.Deadline))
	for _, p := range s.Players {
		p.sum(&players)
	}
	s.Events.sum(&events)
	s.Shots.sum(&fired)
	return Checksum{s.World.Checksum(), uint64(marks), uint64(players), uint64(events), uint64(fired)}
}
