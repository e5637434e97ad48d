package server

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/retick/retick/internal/cluster/leaderboard"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
)

const (
	resultPatience = 10 * time.Second
	// maxResultHooks bounds the calls in progress, which a hook that ignores its context would let pile up.
	maxResultHooks = 1024
	// maxPastNames bounds the names kept of guests who have left, since a session may never end.
	maxPastNames = 4096
)

// A SessionResult is a session that its game has ended with netsys.Game.End.
type SessionResult struct {
	// Session is its name, which a later session may have too.
	Session string
	// Params are those that it was started with.
	Params map[string]string
	// Recording is the path of its file, which is closed. It is empty if there is none.
	Recording string
	// Result is what the game gave.
	Result netsys.Result
}

// results takes each finished session's result to the leaderboard and to Config.OnResult.
type results struct {
	config *Config
	lost   prometheus.Counter
	// running is what a server that stops waits for.
	running *sync.WaitGroup
	// calls counts those of the hook that have not returned.
	calls atomic.Int64
}

// handOver does so even if a drain or an operator cut short the wait for the clients' last acks.
func (r *results) handOver(m *match, names guestNames, recordingPath string) {
	if m.core == nil {
		return
	}
	result, ended := m.core.Result()
	if !ended {
		return
	}
	if r.rank(m, names, result.Scores); r.config.OnResult == nil {
		return
	}
	outcome := SessionResult{Session: m.name, Params: maps.Clone(m.params), Recording: recordingPath, Result: netsys.Result(result)}
	r.running.Go(func() {
		if err := r.callHook(outcome); err != nil {
			r.lost.Inc()
			// The log is then the only place that has it.
			m.log.Error("the result hook failed", "error", err.Error(), "scores", result.Scores, "data", result.Data)
		}
	})
}

func (r *results) callHook(outcome SessionResult) error {
	if r.calls.Add(1) > maxResultHooks {
		r.calls.Add(-1)
		return fmt.Errorf("%d earlier calls have not returned", maxResultHooks)
	}
	ctx, cancel := context.WithTimeout(context.Background(), resultPatience)
	defer cancel()
	outcome.Result.Scores = maps.Clone(outcome.Result.Scores) // the hook's to change, while the log reads the first
	returned := make(chan error, 1)
	go func() {
		defer r.calls.Add(-1)
		returned <- contain(func() error { return r.config.OnResult(ctx, outcome) })
	}()
	select {
	case err := <-returned:
		return err
	case <-ctx.Done():
		return fmt.Errorf("it has not returned in %v", resultPatience)
	}
}

// rank follows the session's last tick.
func (r *results) rank(m *match, names guestNames, scores map[string]int64) {
	if !r.config.keyed() {
		for _, p := range m.core.Game().State().Players {
			names[m.core.Account(p.Account())] = p.Data()
		}
	}
	var rows []leaderboard.Row
	for account, score := range scores {
		if account != "" && len(account) <= link.MaxAccount {
			rows = append(rows, leaderboard.Row{Account: account, Name: names[account], Score: score})
		}
	}
	if len(rows) < len(scores) {
		m.log.Warn("the leaderboard leaves out scores whose keys cannot be accounts", "count", len(scores)-len(rows))
	}
	if len(rows) > 0 {
		r.config.points().Board.Add(rows)
	}
}

func (r *results) serveLeaderboard(w http.ResponseWriter, _ *http.Request) {
	rows, err := r.config.points().Board.Top()
	if err != nil {
		refuse(w, http.StatusServiceUnavailable, "unavailable", "the leaderboard cannot be read just now; ask again later")
		return
	}
	writeJSON(w, http.StatusOK, rows)
}

// guestNames keeps what guests call themselves, by account, for a result that scores one who has left. It stays
// empty with a backend, whose data need not be a name, or fit to show.
type guestNames map[string]string

// note follows each tick.
func (n guestNames) note(core *session.Session) {
	for _, change := range core.Turn().Changes {
		if change.Kind == game.Join && len(n) < maxPastNames {
			n[core.Account(change.Account)] = change.Data
		}
	}
}
