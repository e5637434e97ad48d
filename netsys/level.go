package netsys

import (
	"time"

	"github.com/retick/retick/geom"
)

// AddLevel declares one of several levels that the game changes between, in place of [Game.SetLevel]. A session begins
// in the first. The geometry may be nil, for a level that is only a name.
func (g *Game) AddLevel(name string, level geom.Level) { g.core().Rules().AddLevel(name, level) }

// ChangeLevel announces a level to the clients, and play goes on. The level begins once every connected player has loaded
// it, or else after the wait. Call it from a hook or an ordinary system. In [Game.OnStart] it chooses the first level.
func (g *Game) ChangeLevel(name string, wait time.Duration) { g.core().ChangeLevel(name, wait) }

// OnLevel adds a hook that runs as a level begins, the first one too. Despawn what belonged to the last there, spawn what
// belongs to this one, and put the players in their places. Their entities count as teleported.
func (g *Game) OnLevel(hook func(name string)) { g.core().Rules().OnLevel(hook) }

// LevelName is that of the level being played, or empty in a game that calls no [Game.AddLevel].
func (g *Game) LevelName() string { return g.core().LevelName() }
