package server

import (
	"maps"
	"sync"

	"github.com/retick/retick/internal/session"
)

// A census adds up what the sessions count, those that have ended too.
type census struct {
	// A match moves from live to past in one step, so that no scrape sees a counter fall.
	mu   sync.Mutex
	live map[*match]bool
	past map[string]uint64
}

func (c *census) enter(m *match) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.live[m] = true
}

func (c *census) retire(m *match) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.live[m] {
		delete(c.live, m)
		addStats(c.past, m.core.Status().Stats)
	}
}

type headcount struct {
	sessions, relays, stalled, players, spectators int
	stats                                          map[string]uint64
}

func (c *census) count() headcount {
	c.mu.Lock()
	defer c.mu.Unlock()
	h := headcount{stats: maps.Clone(c.past)}
	for m := range c.live {
		status := m.core.Status()
		h.players, h.spectators = h.players+status.Players, h.spectators+status.Spectators
		h.sessions, h.relays = h.sessions+oneIf(!m.relayed), h.relays+oneIf(m.relayed)
		h.stalled += oneIf(m.stalled())
		addStats(h.stats, status.Stats)
	}
	return h
}

func addStats(totals map[string]uint64, stats session.Stats) {
	for name, n := range nameStats(stats) {
		totals[name] += n
	}
}

// nameStats gives the counts the names that they have in metrics and in JSON.
func nameStats(s session.Stats) map[string]uint64 {
	return map[string]uint64{
		"missed_ticks": s.MissedTicks, "dropped_packets": s.DroppedPackets, "held_ticks": s.HeldTicks,
		"inputs_lost": s.InputsLost, "inputs_invalid": s.InputsInvalid, "inputs_excess": s.InputsExcess,
		"commands": s.Commands, "commands_invalid": s.CommandsInvalid, "commands_throttled": s.CommandsThrottled, "kicks": s.Kicks,
		"false_claims": s.FalseClaims, "resyncs": s.Resyncs, "due": s.Due, "deferred": s.Deferred,
		"over_budget": s.OverBudget, "cleaned": s.Cleaned, "recordings_stopped": s.RecordingsStopped,
		"shots": s.Shots, "shots_clamped": s.ShotsClamped, "shots_refused": s.ShotsRefused, "false_origins": s.FalseOrigins,
	}
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
