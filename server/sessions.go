package server

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/session"
)

type sessionSummary struct {
	Name       string `json:"name"`
	Tick       int64  `json:"tick"`
	Players    int    `json:"players"`
	Spectators int    `json:"spectators"`
	// Addr is its host's, in a fleet.
	Addr string `json:"addr,omitempty"`
}

type sessionDetail struct {
	sessionSummary
	MaxPlayers int               `json:"max_players"`
	Stats      map[string]uint64 `json:"stats"`
	// ServerDrops is for the whole port: a datagram that is dropped belongs to no session yet.
	ServerDrops map[string]uint64 `json:"server_drops"`
}

func summarize(name string, status session.Status) sessionSummary {
	return sessionSummary{Name: name, Tick: status.Tick, Players: status.Players, Spectators: status.Spectators}
}

func (s *Server) serveSessions(w http.ResponseWriter, r *http.Request) {
	loads := []extension.Load{host{s}.Load(requestHost(r))}
	if fleet := s.plugs().Fleet; fleet == nil {
		loads[0].Addr = ""
	} else if s.ready.Load() {
		loads = append(loads, fleet.Others()...)
	}
	writeJSON(w, http.StatusOK, listSessions(loads))
}

// listSessions counts the spectators at relays with the session that they watch.
func listSessions(loads []extension.Load) []sessionSummary {
	list, relayed := []sessionSummary{}, map[string]int{}
	for _, load := range loads {
		for _, s := range load.Sessions {
			if s.Relayed {
				relayed[s.Name] += s.Spectators
			} else {
				list = append(list, sessionSummary{Name: s.Name, Tick: s.Tick, Players: s.Players, Spectators: s.Spectators, Addr: load.Addr})
			}
		}
	}
	slices.SortFunc(list, func(a, b sessionSummary) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Addr, b.Addr)) })
	for i := range list {
		list[i].Spectators += relayed[list[i].Name]
		delete(relayed, list[i].Name)
	}
	return list
}

// withSession finds the session that a route's path names.
func (s *Server) withSession(next func(http.ResponseWriter, *http.Request, *match)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		m := s.lobby.find(r.PathValue("name"))
		if m == nil {
			refuse(w, http.StatusNotFound, "no session", "no session of that name is running; GET /sessions lists them")
			return
		}
		next(w, r, m)
	}
}

func (s *Server) serveSession(w http.ResponseWriter, _ *http.Request, m *match) {
	status := m.core.Status()
	writeJSON(w, http.StatusOK, sessionDetail{
		sessionSummary: summarize(m.name, status), MaxPlayers: status.MaxPlayers,
		Stats: nameStats(status.Stats), ServerDrops: s.dropped(),
	})
}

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
