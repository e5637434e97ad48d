package tick

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/tick/lagcomp"
	"github.com/retick/retick/internal/tick/movement"
)

// A Simulation is as much of a tick as a client runs in the input-only mode: the server's whole simulate phase.
type Simulation struct{ pipeline Pipeline }

// NewSimulation returns that of a game.
func NewSimulation(g *game.Game) *Simulation {
	s := &Simulation{Pipeline{game: g, stager: stager{game: g}, movement: movement.New(g, nil), lagcomp: lagcomp.InPresent(g)}}
	s.pipeline.scheduleSimulation()
	return s
}

// Run advances the State by one tick. The steps of all players but one count as replays.
func (s *Simulation) Run(turn *game.Turn, first wire.PlayerID) {
	p := &s.pipeline
	p.movement.Replays, p.movement.Except = true, first
	p.Simulate(turn)
	p.game.State().Tidy()
	p.game.EndTick()
}
