package agones

import (
	"time"

	"github.com/retick/retick/internal/cluster/extension"
)

// stuckAfter is twice the period of the slowest tick rate.
const stuckAfter = 2 * time.Second

// keepHealthy has a goroutine of its own, so that no other call can make a ping late.
func (a *Agent) keepHealthy() {
	pings, was := complaint{call: "health"}, true
	for {
		is := healthy(a.host.Load("").Sessions)
		if is {
			a.passed(&pings, a.sidecar.signal(a.running, "/health"))
		} else if was {
			a.config.Logger.Warn("the tick does not advance, so Agones gets no health pings")
		}
		if was = is; !a.wait(a.running, 2) {
			return
		}
	}
}

// healthy needs a session that ticks. Only a restart frees one that is stuck, but that can wait while others
// have players.
func healthy(sessions []extension.Session) bool {
	var ticking, played, stuck bool
	for _, s := range sessions {
		switch {
		case s.Relayed || s.Tick == 0:
		case s.Silence > stuckAfter:
			stuck = true
		default:
			ticking, played = true, played || s.Players > 0
		}
	}
	return ticking && !stuck || played
}
