package agones

import (
	"time"

	"github.com/retick/retick/internal/cluster/extension"
)

// The states of a GameServer that matter here.
const (
	reserved  = "Reserved"
	allocated = "Allocated"
)

// A life is what the agent remembers from one pulse to the next.
type life struct {
	*Agent
	pulses int
	// ready is set once Agones has been told, and taken once the server is allocated or in use.
	ready, taken bool
	// mainPlayed says that the present main has had a player, and over that a match has ended since the allocation.
	mainPlayed, over bool
	busy             time.Time
	// counted is the last count that the sidecar took.
	counted int64
	// The pulses before which these calls are not made again.
	nextAllocate, nextCount int

	reads, readies, allocates, counts complaint
}

func (a *Agent) live() {
	l := life{Agent: a, counted: -1}
	l.reads.call, l.readies.call, l.allocates.call, l.counts.call = "gameserver", "ready", "allocate", "counter "+counterName
	for told := false; ; l.pulses++ {
		l.announce()
		l.passed(&l.reads, a.refresh(a.running))
		// The ends are read first, so that no session is missed that ends between the two.
		mainEnded, otherEnded := a.mainEnded.Swap(false), a.otherEnded.Swap(false)
		use := usageOf(a.host.Load("").Sessions)
		l.allocate(use.busy || otherEnded)
		l.count(use.players)
		if why := l.finish(use, mainEnded, otherEnded); why != "" && !told {
			told = true
			a.config.Logger.Info("the server has finished", "reason", why)
			close(a.finished)
		}
		if !a.wait(a.running, 1) {
			return
		}
	}
}

type usage struct {
	players int64
	// busy means that someone is there, or a session has been started for them.
	busy, mainPlayed bool
}

func usageOf(sessions []extension.Session) (u usage) {
	for _, s := range sessions {
		u.players += int64(s.Players)
		u.busy = u.busy || s.Players+s.Spectators > 0 || s.Name != extension.Main && !s.Relayed
		u.mainPlayed = u.mainPlayed || s.Name == extension.Main && s.Players > 0
	}
	return u
}

// announce leaves alone a GameServer that is taken already, which Ready would offer to others again.
func (l *life) announce() {
	if state := l.status.Load().State; !l.ready {
		l.ready = state == allocated || state == reserved || l.passed(&l.readies, l.sidecar.signal(l.running, "/ready"))
	}
}

// allocate keeps a fleet that shrinks from deleting a server that guests found by themselves. Agones promises no
// effect of the call, so it is repeated until the state shows one.
func (l *life) allocate(busy bool) {
	shown := l.status.Load().State == allocated
	if !l.taken && (shown || busy) {
		l.taken, l.busy = true, time.Now()
	}
	if l.taken && l.ready && !shown && l.pulses >= l.nextAllocate && l.passed(&l.allocates, l.sidecar.signal(l.running, "/allocate")) {
		l.nextAllocate = l.pulses + repeatPulses
	}
}

// count sets the counter only when the players change, so one that a matchmaker has raised stays until they come.
func (l *life) count(players int64) {
	if players = l.status.Load().fit(players); players == l.counted || l.pulses < l.nextCount {
		return
	}
	if l.passed(&l.counts, l.sidecar.setPlayers(l.running, players)) {
		l.counted = players
	} else {
		l.nextCount = l.pulses + repeatPulses
	}
}

// finish says why the server is done, or nothing. A main that nobody played is no match: its clock has run since
// the server started, and may run out just after an allocation.
func (l *life) finish(use usage, mainEnded, otherEnded bool) string {
	l.over = l.over || otherEnded || mainEnded && l.mainPlayed
	l.mainPlayed = use.mainPlayed || l.mainPlayed && !mainEnded
	switch {
	case use.busy:
		l.busy = time.Now()
	case l.over:
		return "the match has ended"
	case l.taken && time.Since(l.busy) > l.config.Idle:
		return "nobody has been here for " + l.config.Idle.String()
	}
	return ""
}
