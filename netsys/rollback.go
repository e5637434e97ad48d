package netsys

import (
	"math"
	"reflect"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
)

// PredictAll has each client predict every entity with the component C that it is sent, as it does its own. It runs the
// predicted systems on them, and the steps too if another player controls them. C must be replicated, and is often a marker.
//
// This turns shared prediction on; see [Rollback].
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
// This turns shared prediction on; see [Rollback].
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

// Rollback holds the settings of shared prediction, in which clients predict more than their own entity, and roll back when
// a snapshot differs. The zero value is the default.
//
// In such a game each input belongs to one tick, and one that is late is replaced by the last. After each tick the predicted
// components are rounded to the precision that they are sent with, and their floats default to a step of 1/1024.
type Rollback struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// InputDelay is how long a client waits before it applies the player's input. It then predicts that much less far ahead,
	// so its mispredictions of other players are smaller. MaxInputDelay lets the delay follow the round trip up to there.
	// Either can be up to 250 ms.
	InputDelay, MaxInputDelay time.Duration
	// MaxPrediction is how far ahead of the snapshots a client runs, which is what a rollback replays. On a longer link the rest
	// becomes input delay. Zero means 400 ms.
	MaxPrediction time.Duration
	// Smoothing is the time over which a correction is blended. Zero means 100 ms.
	Smoothing time.Duration
}

// SetRollback turns shared prediction on, with these settings. The last call counts.
func (g *Game) SetRollback(r Rollback) {
	g.core().Rules().SetTiming(game.Timing{
		InputDelay: r.InputDelay, MaxInputDelay: r.MaxInputDelay, MaxPrediction: r.MaxPrediction, Smoothing: r.Smoothing,
	})
}
