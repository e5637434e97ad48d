package server

import (
	"log/slog"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
)

// warnEvery is the least time between two warnings of one kind from one session.
const warnEvery = 30 * time.Second

// warnings tells a game's author of faults that play survives, and that would otherwise go unseen.
type warnings struct {
	overBudget, sanitized growth
	// lookAt is when to see whether the first players can move.
	lookAt time.Duration
	looked bool
	// logged is how many of the game's own warnings have been.
	logged int
}

// settleIn is how long a game has to give its first player an entity.
const settleIn = time.Second

// checkGame looks at the steps only once, since a game may well have spells in which nobody moves.
func (w *warnings) checkGame(log *slog.Logger, now time.Duration, g *game.Game) {
	for ; w.logged < len(g.Warnings()); w.logged++ {
		log.Warn(g.Warnings()[w.logged].String())
	}
	switch {
	case w.looked:
	case len(g.State().Players) == 0:
		w.lookAt = now + settleIn
	case now >= w.lookAt:
		w.looked = true
		if why := g.Unstepped(); why != nil {
			log.Warn("the first player's inputs do nothing, which may be a mistake: " + why.Error())
		}
	}
}

func (w *warnings) check(log *slog.Logger, now time.Duration, stats session.Stats) {
	if n := w.overBudget.take(now, stats.OverBudget); n > 0 {
		log.Warn("players were sent more than the bandwidth budget; replicate less, or send fewer snapshots", "player_seconds", n)
	}
	if n := w.sanitized.take(now, stats.Sanitized); n > 0 {
		log.Warn("the game set replicated values that were not finite, too large or too long to send", "values", n)
	}
}

// growth watches a counter.
type growth struct {
	reported   uint64
	quietUntil time.Duration
}

// take returns how much the count has grown since it was last reported, or zero if that was too recently.
func (g *growth) take(now time.Duration, count uint64) uint64 {
	if count <= g.reported || now < g.quietUntil {
		return 0
	}
	grown := count - g.reported
	g.reported, g.quietUntil = count, now+warnEvery
	return grown
}
