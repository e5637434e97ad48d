package netsys

import (
	"time"

	"github.com/retick/retick/internal/game"
)

// Lockstep holds the settings of the input-only mode, in which only what enters each tick is sent, and every client runs the
// whole game: its hooks, its steps and all its systems. The zero value is pure lockstep.
//
// Each client so knows everything. A visibility rule, a component for an owner or a team, and a private input are mistakes,
// and [Player.Account] is an alias. Setup must name every component, and all of them must be fit for a saved session.
type Lockstep struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// InputDelay is how long a client waits before it applies the player's input. MaxInputDelay lets the delay follow the
	// round trip up to there. Either can be up to 250 ms.
	InputDelay, MaxInputDelay time.Duration
	// MaxPrediction is how far a client runs ahead of the inputs that it has from the server, up to a second. It guesses the
	// other players', and rolls back when one differs. What the link needs beyond that becomes input delay. With zero nothing
	// is guessed.
	MaxPrediction time.Duration
	// Smoothing is the time over which a correction is blended. Zero means 100 ms.
	Smoothing time.Duration
	// Wait is how long the whole session stands still for a player whose input is late, up to 10 s. The player earns that
	// time back at a tenth of the time played. With zero nobody waits, and a late input is replaced by the last.
	Wait time.Duration
}

// SetLockstep turns the input-only mode on. The last call counts, and it overrules [Game.SetRollback].
func (g *Game) SetLockstep(l Lockstep) {
	g.core().Rules().SetLockstep(game.Timing{
		InputDelay: l.InputDelay, MaxInputDelay: l.MaxInputDelay, MaxPrediction: l.MaxPrediction, Smoothing: l.Smoothing,
	}, l.Wait)
}
