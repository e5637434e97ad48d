package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/link"
)

// controlPatience is how long a request waits for a session, which may be stuck in the game's code.
const controlPatience = 15 * time.Second

// sessionRoutes answers the requests that list, start and end sessions.
type sessionRoutes struct {
	config    *Config
	table     *sessionTable
	sockets   *sockets
	addresses *addresses
	// start and end are Server.StartSession and Server.EndSession.
	start func(ctx context.Context, name string, params map[string]string) error
	end   func(ctx context.Context, name, reason string) error
}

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

func (s sessionRoutes) serveList(w http.ResponseWriter, r *http.Request) {
	loads := []extension.Load{s.table.load()}
	if fleet := s.config.points().Fleet; fleet != nil {
		loads[0].Addr = s.addresses.udpAt(requestHost(r))
		if s.table.isReady() {
			loads = append(loads, fleet.Others()...)
		}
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

// named finds the session that a route's path names.
func (s sessionRoutes) named(next func(http.ResponseWriter, *http.Request, *match)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		m := s.table.find(r.PathValue("name"))
		if m == nil {
			refuse(w, http.StatusNotFound, "no session", "no session of that name is running; GET /sessions lists them")
			return
		}
		next(w, r, m)
	}
}

func (s sessionRoutes) serveDetail(w http.ResponseWriter, _ *http.Request, m *match) {
	status := m.core.Status()
	writeJSON(w, http.StatusOK, sessionDetail{
		sessionSummary: sessionSummary{Name: m.name, Tick: status.Tick, Players: status.Players, Spectators: status.Spectators},
		MaxPlayers:     status.MaxPlayers, Stats: m.counts(), ServerDrops: s.sockets.dropped(),
	})
}

func (s sessionRoutes) serveStart(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Name   string            `json:"name"`
		Params map[string]string `json:"params"`
	}
	if !readJSON(w, r, &request, `{"name": "cup", "params": {"rounds": "3"}}`) {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.config.controlPatience)
	defer cancel()
	name := cmp.Or(request.Name, rand.Text())
	if err := s.start(ctx, name, request.Params); err != nil {
		refuseControl(w, err)
		return
	}
	writeJSON(w, http.StatusCreated, map[string]string{"name": name, "addr": s.addresses.udpAt(requestHost(r))})
}

func (s sessionRoutes) serveEnd(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Reason string `json:"reason"`
	}
	if !readJSON(w, r, &request, `{"reason": "the match was called off"}`) {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.config.controlPatience)
	defer cancel()
	if err := s.end(ctx, r.PathValue("name"), request.Reason); err != nil {
		refuseControl(w, err)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}

func refuseControl(w http.ResponseWriter, err error) {
	_, bad := errors.AsType[badRequest](err)
	switch {
	case bad:
		refuse(w, http.StatusBadRequest, "bad request", "%v", err)
	case errors.Is(err, ErrNoSession):
		refuse(w, http.StatusNotFound, link.NoSession.String(), "%v", err)
	case errors.Is(err, ErrSessionExists):
		refuse(w, http.StatusConflict, "exists", "%v", err)
	default:
		refuseOpen(w, err)
	}
}

type rosterEntry struct {
	Player        wire.PlayerID `json:"player"`
	Account       string        `json:"account"`
	Connected     bool          `json:"connected"`
	RTTMS         float64       `json:"rtt_ms"`
	Loss          float64       `json:"loss"`
	RateLimit     int           `json:"rate_limit"`
	DatagramLimit int           `json:"datagram_limit"`
}

func serveRoster(w http.ResponseWriter, _ *http.Request, m *match) {
	list := []rosterEntry{}
	for _, slot := range m.core.Roster() {
		list = append(list, rosterEntry{
			Player: slot.Player, Account: slot.Account, Connected: slot.Connected,
			RTTMS: float64(slot.RTT) / float64(time.Millisecond), Loss: slot.Loss, RateLimit: slot.RateLimit, DatagramLimit: slot.DatagramLimit,
		})
	}
	writeJSON(w, http.StatusOK, list)
}

func serveKick(w http.ResponseWriter, r *http.Request, m *match) {
	var request struct {
		Player  wire.PlayerID `json:"player"`
		Account string        `json:"account"`
		Reason  string        `json:"reason"`
	}
	if !readJSON(w, r, &request, `{"account": "user-1815", "reason": "cheating"}`) {
		return
	}
	if (request.Player == 0) == (request.Account == "") {
		refuse(w, http.StatusBadRequest, "bad request", `the body must have either an "account" or the number of a "player"`)
		return
	}
	roster := m.core.Roster()
	i := slices.IndexFunc(roster, func(slot session.PlayerInfo) bool {
		return slot.Player == request.Player || request.Account != "" && slot.Account == request.Account
	})
	if i < 0 || !m.core.Kick(roster[i].Player, cmp.Or(request.Reason, "the operator removed this player")) {
		refuse(w, http.StatusNotFound, "no player", "the session has no such player; GET /sessions/%s/players lists them", m.name)
		return
	}
	m.log.Info("the operator kicked a player", "player", roster[i].Player, "account", roster[i].Account, "reason", request.Reason)
	w.WriteHeader(http.StatusNoContent)
}
