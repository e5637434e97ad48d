package server

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/web/inspector"
)

// stalledAfter is how long a session can go without a tick before it counts as stuck in the game's code.
const stalledAfter = 10 * time.Second

// A match is an entry in the table of sessions: a session or a relay, as other goroutines than its own see it.
type match struct {
	name  string
	route uint64
	clock clock
	log   *slog.Logger
	// relayed marks one that only shows another server's session to spectators.
	relayed bool
	// params are the server's, with those of whoever started the session.
	params map[string]string
	// resumes is the save that it starts from, if any, until it has.
	resumes *resumption
	// delay is how long it waits before it starts.
	delay time.Duration
	// asked is when someone last asked to join. The table's lock guards it.
	asked time.Duration
	// dismissed is set to end the session from outside, and ticked is when its last tick ended, or else when it was
	// due to start.
	dismissed atomic.Pointer[link.Refusal]
	ticked    atomic.Int64
	// skipped counts the ticks that it has given up.
	skipped atomic.Uint64

	// These may be used once started is closed, and err once ended is. The outlet may be nil.
	core           *session.Session
	tap            *inspector.Tap
	outlet         *relay.Outlet
	schemaHash     uint64
	err            error
	started, ended chan struct{}
}

func (m *match) hasStarted() bool { return isClosed(m.started) }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (m *match) awaitStart(ctx context.Context) error {
	select {
	case <-m.started:
		return nil
	case <-m.ended:
		return m.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// counts are those of a match that has started, by their names in metrics and in JSON.
func (m *match) counts() map[string]uint64 {
	counts, skipped := nameStats(m.core.Status().Stats), m.skipped.Load()
	counts["skipped_ticks"] = skipped
	counts["missed_ticks"] += skipped
	return counts
}

// silence is the time since the last tick.
func (m *match) silence() time.Duration { return m.clock.now() - time.Duration(m.ticked.Load()) }

// stalled covers a start that never ends, too.
func (m *match) stalled() bool { return m.silence() > stalledAfter }

// explainEnd logs why the session is over, and returns what its clients may know of that.
func (m *match) explainEnd() link.Refusal {
	if why, orderly := errors.AsType[link.Refusal](m.err); orderly {
		what := "session ended"
		if why.Reason == link.Restarted {
			what = "session suspended"
		}
		m.log.Info(what, "reason", why.Detail)
		return why
	}
	// If the server's very first session cannot start, Start returns the error, and once is enough.
	if m.route > 1 || m.hasStarted() {
		logFailure(m.log, m.err)
	}
	return gameFailed()
}
