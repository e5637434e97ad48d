package cli

import (
	"errors"
	"time"

	"github.com/retick/retick/internal/recording"
)

// stateFlags are those of serve that concern saved sessions.
type stateFlags struct {
	State     string        `placeholder:"DIR" help:"Save each session into this folder, and resume them at the start. SIGTERM then saves and exits at once."`
	SaveEvery time.Duration `default:"10s" range:"100ms..24h" help:"How often each session is saved with --state, and so the most that a crash loses."`
}

var errResumed = errors.New("the recording is of a session that was resumed from a save. It does not hold the state that the " +
	"session went on from, so it cannot be simulated again; replay info and shots can still read it")

// beginsResumed reports whether a recording's first file starts in the middle of its session.
func beginsResumed(r *recording.Reader) bool {
	if earlier, _ := r.Earlier(); len(earlier) > 0 { // verifying reports any error
		first, file, err := recording.Open(earlier[0])
		if err != nil {
			return false
		}
		_ = file.Close() // it was only read
		r = first
	}
	return r.Previous == "" && r.Start > 0
}
