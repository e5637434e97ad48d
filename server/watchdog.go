package server

import (
	"fmt"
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

// A watchdog logs the trouble that its victim cannot: a session that is stuck writes nothing.
type watchdog struct {
	sessions *sessionTable
	// stalls has the matches that were stalled at the last look, and whether each is in the log.
	stalls map[*match]bool
}

func (w *watchdog) run(stop <-chan struct{}) {
	timer := time.NewTimer(lookEvery)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
			w.reportStalls()
			timer.Reset(lookEvery)
		case <-stop:
			return
		}
	}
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
