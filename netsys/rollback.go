package netsys

import (
	"math"
	"reflect"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
)

// PredictAll has each client predict every entity with the component C that it is sent, as it does its own. It runs the
// predicted systems on them, and the steps too if another player controls them. C must be replicated, and is often a marker.
//
// This turns shared prediction on; see [SharedPrediction].
func PredictAll[C any](g *Game) { PredictWithin[C](g, float32(math.Inf(1))) }

// PredictWithin is [PredictAll] for the entities within a distance of the one that the player controls. They stay predicted
// until they are a fifth farther away.
func PredictWithin[C any](g *Game, distance float32) {
	g.core().Rules().PredictKind(reflect.TypeFor[C](), distance)
}

// AddPredictedSystem is [Game.AddSystem] for a system that also runs in each client's prediction.
//
// It may change the components in the game's [PredictedView]s and nothing else, so it cannot spawn, despawn, add or remove.
// It must give the same result from the same replicated state: a client has no players, and knows only the entities that it is
// sent. To a client's prediction, an entity that it does not predict is immovable. Tick.Rand is the same on both sides.
//
// This turns shared prediction on; see [SharedPrediction].
func (g *Game) AddPredictedSystem(stage Stage, name string, run func(Tick)) {
	g.core().Rules().AddPredictedSystem(game.Stage(stage), name, func() {
		g.core().RunPredicted(func() { run(g.Now()) })
	})
}

// InputOf is the input of type I that an entity was stepped with in this tick, for a system that acts on other entities for its
// player. It reports false if nobody controls the entity, and on a client also if that does not predict it. It is for a game
// with shared prediction.
func InputOf[I any](g *Game, e ecs.Entity) (in I, ok bool) {
	if value := g.core().InputOf(reflect.TypeFor[I](), e); value != nil {
		return *(*I)(value), true
	}
	return in, false
}
