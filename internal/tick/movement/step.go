// Package movement is the movement system: it applies inputs to the players' entities through the game's predicted
// steps. A [Stepper] does that on both sides, and the server's [System] also keeps the exact state that each client
// replays from.
package movement

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/tick/fence"
)

// A Stepper runs a game's predicted steps.
type Stepper struct {
	// Predicted is what a client's steps have spawned and fired since Begin.
	Predicted game.Predicted
	// Fence, if set, holds each step to its view.
	Fence *fence.Fence

	game *game.Game
	step game.Step
}

// NewStepper returns a stepper for a game.
func NewStepper(g *game.Game) *Stepper { return &Stepper{game: g} }

// Begin forgets what earlier steps emitted, and where the solids were.
func (s *Stepper) Begin() {
	for _, q := range s.game.Rules().Queues {
		q.Reset()
	}
	pending := s.game.State().Shots.Pending
	for i := range pending {
		pending[i] = pending[i][:0]
	}
	s.Predicted.Spawns, s.Predicted.Shots = s.Predicted.Spawns[:0], s.Predicted.Shots[:0]
	s.game.Level().Refresh()
}

// Predict applies one input on a client. It reports whether the steps touched a solid, which the client may see in
// another place than the server does.
func (s *Stepper) Predict(move *game.Move, e ecs.Entity, replay bool) (touched bool) {
	touched = s.apply(game.Step{Move: move, Entity: e, Replay: replay, Predicted: &s.Predicted})
	s.Predicted.DropUnseen(s.game.State().World)
	return touched
}

func (s *Stepper) apply(step game.Step) (touched bool) {
	rules, level, move := s.game.Rules(), s.game.Level(), step.Move
	s.step = step
	s.step.Game, s.step.Rand = s.game, geom.NewRand(s.game.Terms().Seed, uint64(move.Player), uint64(move.Number))
	level.Touched, level.Mover = false, step.Entity
	s.game.SetStep(&s.step)
	for i := range rules.Steps {
		declared := &rules.Steps[i]
		s.Fence.Raise()
		declared.Run(&s.step, rules.Schema.Inputs[declared.Input], move.Input[rules.Inputs.Start[declared.Input]:])
		s.Fence.CheckStep(declared, step.Entity)
	}
	s.game.SetStep(nil)
	level.Mover = 0
	return level.Touched
}
