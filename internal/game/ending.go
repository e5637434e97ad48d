package game

import (
	"maps"

	"github.com/retick/retick/internal/base/checksum"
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
	case !g.rules.sealed:
		Fail("End was called during set-up; call it from a hook or a system")
	case len(result.Scores) > maxScores || len(result.Data) > maxResultData:
		Fail("a result can hold %d scores and %d bytes of data, not %d and %d; leave the details to the recording",
			maxScores, maxResultData, len(result.Scores), len(result.Data))
	case !g.config.Client && !g.state.ending.called:
		g.state.ending = ending{true, g.openTick(), Result{maps.Clone(result.Scores), result.Data}}
	}
}

// Ended returns the result and the tick of the call to End, if there was one.
func (g *Game) Ended() (Result, history.Tick, bool) {
	e := &g.state.ending
	return e.result, e.tick, e.called
}

func (e *ending) sum(s *checksum.Sum) {
	s.Add(uint64(e.tick))
	s.AddString(e.result.Data)
	var scores uint64 // added up, since a map has no order
	for account, score := range e.result.Scores {
		one := checksum.Sum(score)
		one.AddString(account)
		scores += uint64(one)
	}
	s.Add(scores)
}
