package netsys

import (
	"time"

	"github.com/retick/retick/internal/game"
)

// A SyncMode is how a game's clients keep in step with its server. docs/writing/modes.md compares the modes.
//
// In all but Interpolation, each input belongs to one tick, and one that is late is replaced by the last.
type SyncMode uint8

// The first two modes send snapshots, and the last two are the input-only modes.
//
// In those, every client runs the whole game: its hooks, its steps and all its systems. So it knows everything. A visibility rule,
// a component for an owner or a team, and a private input are mistakes, and [Player.Account] is an alias. Setup must name every
// component, and all of them must be fit for a saved session.
const (
	// Interpolation has a client predict the entity that it controls, and draw the others in the past, between two snapshots.
	// It gives way to SharedPrediction if the game calls [PredictAll], [PredictWithin], [NewPredictedView] or
	// [Game.AddPredictedSystem].
	Interpolation = SyncMode(game.ModeInterpolation)
	// SharedPrediction has a client predict other entities too, and roll them back when a snapshot differs. After each tick the
	// predicted components are rounded to the precision that they are sent with, and their floats default to a step of 1/1024.
	SharedPrediction = SyncMode(game.ModeSharedPrediction)
	// Rollback has a client guess the other players' inputs, and roll the whole game back when one differs.
	Rollback = SyncMode(game.ModeRollback)
	// Lockstep has a client run a tick only once it has everyone's inputs for it.
	Lockstep = SyncMode(game.ModeLockstep)
)

// Sync holds a game's mode, and how that trades delay against corrections. The zero value is the default. Setting a field that
// the mode does not use is a mistake.
type Sync struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	Mode SyncMode

	// LowLatency has clients keep one snapshot interval in hand instead of two, and send their inputs with less time to spare. The
	// delay grows back on a link that loses packets, but the first losses on a clean one are bridged by extrapolation, so
	// replicate a velocity.
	LowLatency bool

	// InputDelay is how long a client waits before it applies the player's input. It then predicts that much less far ahead, so its
	// mispredictions are smaller. MaxInputDelay lets the delay follow the round trip up to there. Either can be up to 250 ms.
	// Interpolation uses neither.
	InputDelay, MaxInputDelay time.Duration
	// MaxPrediction is how far a client runs ahead of what it has from the server, up to a second. On a longer link the rest becomes
	// input delay. Zero means 400 ms. It is for SharedPrediction and Rollback.
	MaxPrediction time.Duration
	// Smoothing is the time over which a correction is blended, up to a second. Zero means 100 ms. Interpolation does not use it.
	Smoothing time.Duration

	// Wait is how long the whole session stands still for a player whose input is late, up to 10 s. The player earns that time back
	// at a tenth of the time played. With zero nobody waits. It is for Rollback and Lockstep.
	Wait time.Duration
}

// SetSync sets the mode and its settings. The last call counts.
func (g *Game) SetSync(s Sync) {
	g.core().Rules().SetSync(game.Sync{
		Mode: game.Mode(s.Mode), LowLatency: s.LowLatency, Wait: s.Wait,
		Timing: game.Timing{InputDelay: s.InputDelay, MaxInputDelay: s.MaxInputDelay, MaxPrediction: s.MaxPrediction, Smoothing: s.Smoothing},
	})
}
