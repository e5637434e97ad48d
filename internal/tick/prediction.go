package tick

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/tick/rollback"
)

// A Prediction is as much of a tick as a client runs in a game with shared prediction.
type Prediction struct {
	game    *game.Game
	systems phase
}

// NewPrediction returns one that begins with a function that runs the tick's steps.
func NewPrediction(g *game.Game, steps func()) *Prediction {
	p := &Prediction{game: g}
	p.systems.addGameCode(game.MovementSystem, steps)
	(&stager{game: g, predictedOnly: true}).addStages(&p.systems)
	return p
}

// Run simulates the game's tick.
func (p *Prediction) Run() {
	p.runUnrounded()
	rollback.Round(p.game)
}

func (p *Prediction) runUnrounded() {
	for _, s := range p.systems {
		s.runIn(p.game)
	}
}
