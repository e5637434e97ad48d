package netsys

import (
	"time"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
)

// A Stage is a place in the tick where a game's systems run.
type Stage uint8

// The stages, in order. They all follow the predicted steps.
const (
	// Movement is for what moves without an input.
	Movement = Stage(game.Movement)
	// Collision is for what entities do to each other by touching.
	Collision = Stage(game.Collision)
	// Gameplay is for the rules.
	Gameplay = Stage(game.Gameplay)
)

// A TickNumber counts a session's ticks, from 1. It does not wrap.
type TickNumber int64

// A Tick is what a system or a hook knows of the present.
type Tick struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	Number TickNumber
	// Time is Number in time. It stands still while the server stalls.
	Time time.Duration
	// Dt is the length of a tick in seconds.
	Dt float32
	// Level is the fixed geometry, and the solid entities.
	Level geom.Level
	// Rand is a random source that a replay repeats. Clients cannot know it, except in a predicted system.
	Rand *geom.Rand

	game *game.Game
}

// Now is the tick being simulated, for the hooks that are given a player in its place.
func (g *Game) Now() Tick {
	core := g.core()
	rate := core.Terms().Rate
	return Tick{Number: TickNumber(core.Now()), Time: rate.Time(core.Now()), Dt: rate.Dt(), Level: core.Level(), Rand: core.Rand(), game: core}
}

// AddSystem adds a system at the end of a stage. It runs on the server in every tick, and is timed under
// its name. Whatever it must remember from tick to tick belongs in components.
func (g *Game) AddSystem(stage Stage, name string, run func(Tick)) {
	g.core().Rules().AddSystem(game.Stage(stage), name, func() {
		if !g.core().Closed() {
			run(g.Now())
		}
	})
}

// OnStart adds a hook that runs on the server before any player joins. Spawn the first entities there.
func (g *Game) OnStart(hook func(Tick)) { g.core().Rules().OnStart(func() { hook(g.Now()) }) }
