// Package lagcomp is lag compensation. A [Past] answers queries about the world as a player saw it, and a [Weapon]
// registers its shots' hits there. Game code asks for both in the middle of a tick; the [System] does the rest.
package lagcomp

import (
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/tick/relevance"
)

// A System owns the index of the bodies in the history.
type System struct {
	game  *game.Game
	scene *relevance.Scene
	index *rewind.Index
}

// New indexes the history of a game, which must have one.
func New(g *game.Game, scene *relevance.Scene) *System {
	rules := g.Rules()
	index := rewind.NewIndex(g.History(), g.Sampler(), &rules.Shapes, rules.Hitboxes, rules.Solid)
	if rules.Detail.Step != 0 {
		index.SetCoarseStep(rules.Detail.Step)
	}
	g.Replicated().Rewind = index
	return &System{g, scene, index}
}

// RegisterRemainingShots tests the shots that no system has read, so that every shot has a record.
func (s *System) RegisterRemainingShots() {
	s.game.Level().Refresh()
	for i := range s.game.Rules().Weapons {
		w := Weapon{game: s.game, index: i}
		for shot := range w.Len() {
			w.Shot(shot)
		}
	}
}

// IndexBodies adds the tick that has just been recorded.
func (s *System) IndexBodies() { s.index.Record(s.scene.Shootable) }
