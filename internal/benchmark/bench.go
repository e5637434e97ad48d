package benchmark

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/driver"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/netsys"
)

// A Workload is a game with its bots.
type Workload struct {
	Setup   func(*netsys.Game)
	Version string
	Bot     client.Bot
	Players int
	// Props adds replicated entities, a tenth of them moving.
	Props int
	// Spectators watch a Tick, every second one following a player.
	Spectators int
	// Cores is the most that a tick spreads over.
	Cores int
	Seed  uint64
	// Capture saves the bots' part of a Tick, or replays it.
	Capture Capture
	// Progress, if set, is told the share of the run that is done.
	Progress func(done float64)
}

// start makes a session for the workload, on top of the caller's settings.
func (w *Workload) start(config session.Config) (*sim.Sim, error) {
	config.MaxPlayers, config.MaxSpectators, config.Version = w.Players, w.Spectators, w.Version
	config.Setup, config.Cores = WithProps(w.Setup, w.Props), w.Cores
	return sim.New(sim.Config{Session: config, Seed: w.Seed})
}

func (w *Workload) join(s *sim.Sim, config sim.ClientConfig) (*sim.Client, error) {
	config.Data = fmt.Sprint("bot ", len(s.Clients)+1)
	if w.Bot != nil && config.Role == link.Player {
		config.Bot = func(c *driver.Client, seed uint64) func() { return w.Bot((*client.Client)(c), seed) }
	}
	return s.Join(config)
}

// advance reports progress, and fails once the run is interrupted.
func (w *Workload) advance(ctx context.Context, done float64) error {
	if w.Progress != nil {
		w.Progress(done)
	}
	if ctx.Err() != nil {
		return errors.New("interrupted")
	}
	return nil
}

func playing(s *sim.Sim) (count int) {
	for _, c := range s.Clients {
		if c.Status() == replica.Playing {
			count++
		}
	}
	return count
}

// firstFailure is the error of the first client that has one.
func firstFailure(s *sim.Sim) error {
	for i, c := range s.Clients {
		if err := c.Err(); err != nil {
			return fmt.Errorf("bot %d: %w", i+1, err)
		}
	}
	return nil
}

// relevant is the mean number of entities with a position that a player is sent.
func relevant(s *session.Session) float64 {
	players := s.Game().State().Players
	total := 0
	for _, p := range players {
		total += s.Pipeline().Relevance.Count(p)
	}
	return float64(total) / float64(max(len(players), 1))
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
