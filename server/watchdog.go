package server

import (
	"fmt"
	"maps"
	"runtime/pprof"
	"strings"
	"time"
)

const (
	lookEvery = time.Second
	// sessionLabel marks a match's goroutine, and those that it starts, in profiles.
	sessionLabel = "session"
	// maxStacks is in bytes, since a game may start any number of goroutines.
	maxStacks = 32 << 10
)

// A watchdog logs the trouble that cannot be logged where it happens. A session that is stuck writes nothing, and
// a line for each refusal would be a flood.
type watchdog struct {
	sessions *sessionTable
	sockets  *sockets
	metrics  *metrics
	trouble  troubleLog
	// stalls has the matches that were stalled at the last look, and whether each is in the log.
	stalls map[*match]bool
}

func (s *Server) newWatchdog() *watchdog {
	return &watchdog{sessions: s.sessions, sockets: s.sockets, metrics: s.metrics, trouble: troubleLog{s.config.Logger, map[string]spell{}}}
}

func (w *watchdog) run(stop <-chan struct{}) {
	timer := time.NewTimer(lookEvery)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
			if w.sockets.gate.Len() >= maxConnections { // the gate does not count its refusals
				w.metrics.limits.reach(limitConnections)
			}
			w.reportStalls()
			w.trouble.report(w.sessions.clock.now(), w.counts())
			timer.Reset(lookEvery)
		case <-stop:
			return
		}
	}
}

func (w *watchdog) counts() map[string]uint64 {
	counts := w.metrics.census.count().stats
	maps.Copy(counts, w.sockets.dropped())
	maps.Copy(counts, w.metrics.limits.counts())
	return counts
}

// reportStalls waits for a second look, because after a pause of the whole process every session seems stalled
// until it has had its turn.
func (w *watchdog) reportStalls() {
	stalls := map[*match]bool{}
	for _, m := range w.sessions.stalled() {
		logged, seen := w.stalls[m]
		if stalls[m] = seen; seen && !logged {
			// A relay replaces its own logger as it starts, so that one cannot be read from here.
			w.sessions.config.Logger.Error("session stalled; it takes no new players, and only a restart can end it", "session", m.name,
				"started", m.hasStarted(), "silence", m.silence().Round(time.Second).String(), "stack", stacksOf(m.name))
		}
	}
	for m, logged := range w.stalls {
		if _, still := stalls[m]; logged && !still {
			w.sessions.config.Logger.Info("session is no longer stalled", "session", m.name)
		}
	}
	w.stalls = stalls
}

// stacksOf returns the stacks of a session's goroutines. It reads a profile because runtime.Stack has no labels, and
// would stop every other session while it wrote.
func stacksOf(name string) string {
	var profile, stacks strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // only the write can fail
	label := fmt.Sprintf("%q:%q", sessionLabel, name)
	for stack := range strings.SplitSeq(profile.String(), "\n\n") {
		if _, frames, found := strings.Cut(stack, label); found && stacks.Len() < maxStacks {
			_, frames, _ = strings.Cut(frames, "\n")
			stacks.WriteString(frames + "\n\n")
		}
	}
	return stacks.String()
}
