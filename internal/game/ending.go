package game

import (
	"maps"

	"github.com/retick/retick/internal/state/history"
)

// A Result is how a session came out. netsys.Result explains the fields, and converts to and from it.
type Result struct {
	Scores map[string]int64
	Data   string
}

// The limits of a result.
const (
	maxScores     = 1 << 16
	maxResultData = 16 << 10
)

// ending is the game's call to End. The zero value is a game that goes on.
type ending struct {
	called bool
	tick   history.Tick
	result Result
}

// End ends the session with a result. The first call counts, and on a client it does nothing.
func (g *Game) End(result Result) {
	switch {
	case !g.sealed:
		Fail("End was called during set-up; call it from a hook or a system")
	case len(result.Scores) > maxScores || len(result.Data) > maxResultData:
		Fail("a result can hold %d scores and %d bytes of data, not %d and %d; leave the details to the recording",
			maxScores, maxResultData, len(result.Scores), len(result.Data))
	case !g.config.Client && !g.ending.called:
		// It belongs to the next tick to be recorded, like an event.
		g.ending = ending{true, g.history.Now() + 1, Result{maps.Clone(result.Scores), result.Data}}
	}
}

// Ended returns the result and the tick of the call to End, if there was one.
func (g *Game) Ended() (Result, history.Tick, bool) {
	return g.ending.result, g.ending.tick, g.ending.called
}

// over reports whether the game ended in an earlier tick. Its systems then rest, so that what the players
// last see agrees with the result.
func (g *Game) over() bool { return g.ending.called && g.ending.tick < g.tick }

// Kick asks the session to remove the player. The first reason counts.
func (p *Player) Kick(reason string) {
	if !p.kicked {
		p.kicked, p.kickReason = true, reason
	}
}

// Kicked reports whether the game or an operator has kicked the player, and why.
func (p *Player) Kicked() (reason string, kicked bool) { return p.kickReason, p.kicked }
