package netsys

import (
	"cmp"
	"iter"
	"math"
	"reflect"
	"slices"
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

// AddPredictedSystem adds a system at the end of a stage, which runs on the server and in each client's prediction. It gets
// the entities that fit the view V (see ecs.View), whose components must be replicated.
//
// It may change those components and nothing else, so it cannot spawn, despawn, add or remove. It must give the same result
// from the same replicated state: a client has no players, and knows only the entities that it is sent. To a client's
// prediction, an entity that it does not predict is immovable. Tick.Rand is the same on both sides.
//
// This turns shared prediction on; see [Rollback].
func AddPredictedSystem[V any](g *Game, stage Stage, name string, run func(t Tick, entities *SortedView[V])) {
	sorted := &SortedView[V]{view: ecs.NewView[V](g.World())}
	g.core().Rules().AddPredictedSystem(game.Stage(stage), name, reflect.TypeFor[V](), func() {
		sorted.sort()
		run(g.Now(), sorted)
	})
}

// A SortedView is the entities of a predicted system, in the same order on the server and on every client. An ecs.View has
// no such order, and the result of a loop over contacts depends on it.
type SortedView[V any] struct {
	view *ecs.View[V]
	rows []sortedRow[V]
}

type sortedRow[V any] struct {
	entity     ecs.Entity
	components V
}

func (s *SortedView[V]) sort() {
	s.rows = s.rows[:0]
	for e, row := range s.view.All() {
		if e.Index() >= game.LocalIndexes { // or else it is a predicted spawn, which no server has
			s.rows = append(s.rows, sortedRow[V]{e, row})
		}
	}
	slices.SortFunc(s.rows, func(a, b sortedRow[V]) int { return cmp.Compare(a.entity, b.entity) })
}

// All yields the entities in ascending order. For each pair once, nest two loops and keep those with a < b.
func (s *SortedView[V]) All() iter.Seq2[ecs.Entity, V] {
	return func(yield func(ecs.Entity, V) bool) {
		for _, row := range s.rows {
			if !yield(row.entity, row.components) {
				return
			}
		}
	}
}

// Get returns an entity's components, or false if it is not in the view.
func (s *SortedView[V]) Get(e ecs.Entity) (V, bool) { return s.view.Get(e) }

// Len counts the entities.
func (s *SortedView[V]) Len() int { return len(s.rows) }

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
