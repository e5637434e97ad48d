package movement

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/tick/relevance"
)

// A System applies each tick's moves on the server. What it remembers of a player is in the State, as game.Motion.
type System struct {
	Stepper *Stepper
	// Replays marks the steps of all players but Except as replays, on a client that simulates all.
	Replays bool
	Except  wire.PlayerID

	game      *game.Game
	relevance *relevance.System
	movers    []*game.Player // of the moves, looked up first so that their memory can be asked for
}

// New returns the system for a game.
func New(g *game.Game, r *relevance.System) *System {
	return &System{Stepper: NewStepper(g), game: g, relevance: r}
}

// Run applies the turn's moves. The world is locked, so what the steps spawn moves no row under them.
func (s *System) Run() {
	state, moves := s.game.State(), s.game.Turn().Moves
	s.Stepper.Begin()
	for i := range moves {
		s.movers = append(s.movers, state.Player(moves[i].Player))
	}
	state.World.Lock()
	for i, p := range prefetch.Ahead(s.movers, (*game.Player).Prefetch) {
		if p != nil && p.Controlled() != 0 {
			s.apply(p, &moves[i])
		}
	}
	s.movers = slices.Delete(s.movers, 0, len(s.movers))
	state.World.Unlock()
}

func (s *System) apply(p *game.Player, move *game.Move) {
	m := p.Motion()
	if m.Tick != s.game.Now() {
		m.Tick = s.game.Now()
		s.noticeOutsideChanges(m, p.LastControlled())
	}
	if s.Stepper.apply(game.Step{Move: move, Entity: p.LastControlled(), Player: p, Replay: s.Replays && p.ID() != s.Except}) || move.Unforeseen {
		m.Disturbed = true
	}
	if !move.MadeUp {
		m.RTT, m.Loss = move.Aim.RTT, move.Aim.Loss
	}
	m.Frame = move.Aim.Requested
	s.game.Rules().Exact.Save(s.game.State().World, p.LastControlled(), m.Stepped)
	m.Trail.Add(s.game.Space().Position(p.LastControlled()))
}

// noticeOutsideChanges runs before a tick's first step, for what hooks did since the last tick ended.
func (s *System) noticeOutsideChanges(m *game.Motion, e ecs.Entity) {
	s.game.Rules().Exact.Save(s.game.State().World, e, m.Stepped)
	switch {
	case s.jumped(m, e):
		m.Trail.Restart(s.game.Space().Position(e))
	case pushed(m):
		m.Disturbed = true
		m.Trail.Push(s.game.Space().Position(e))
	}
}

func (s *System) jumped(m *game.Motion, e ecs.Entity) bool {
	return game.ExactEntity(m.Exact) != e || m.Exact[game.ExactJumps] != s.game.State().Marks.Jumps(e)
}

func pushed(m *game.Motion) bool {
	return !slices.Equal(m.Exact[game.ExactHeader:], m.Stepped[game.ExactHeader:])
}

// SaveExactStates takes each player's exact state at the end of a tick. It follows the history record, which can
// still find a teleport.
func (s *System) SaveExactStates() {
	for _, p := range s.game.State().Players {
		viewed := p.ChosenViewpoint()
		if viewed != 0 && !s.relevance.Sees(p, viewed) {
			viewed = 0
		}
		game.SetExactPlayer(p.Motion().Exact, p.Team(), viewed)
		s.saveExact(p.Motion(), p.Controlled())
	}
}

func (s *System) saveExact(m *game.Motion, e ecs.Entity) {
	jumped := s.jumped(m, e)
	game.SetExactEntity(m.Exact, e)
	m.Exact[game.ExactJumps] = s.game.State().Marks.Jumps(e)
	s.game.Rules().Exact.Save(s.game.State().World, e, m.Exact)
	wasPushed := pushed(m)
	if wasPushed || m.Disturbed {
		m.Exact[game.ExactDisturbances]++
		copy(m.Stepped, m.Exact)
	}
	m.Trail.Fade(s.game.Terms().Rate.Dt(), m.Disturbed)
	m.Disturbed = false
	switch {
	case jumped:
		m.Trail.Restart(s.game.Space().Position(e))
	case wasPushed:
		m.Trail.Push(s.game.Space().Position(e))
	}
}
