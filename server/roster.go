package server

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
)

type rosterEntry struct {
	Player    wire.PlayerID `json:"player"`
	Account   string        `json:"account"`
	Connected bool          `json:"connected"`
	RTTMS     float64       `json:"rtt_ms"`
	Loss      float64       `json:"loss"`
}

func serveRoster(w http.ResponseWriter, _ *http.Request, m *match) {
	list := []rosterEntry{}
	for _, slot := range m.core.Roster() {
		list = append(list, rosterEntry{
			Player: slot.Player, Account: slot.Account, Connected: slot.Connected,
			RTTMS: float64(slot.RTT) / float64(time.Millisecond), Loss: slot.Loss,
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
