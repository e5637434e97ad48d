package server

import (
	"encoding/json"
	"net/http"

	"github.com/retick/retick/internal/recording/shotreport"
)

// maxOwnShots bounds the work of one request.
const maxOwnShots = 8

// serveOwnShots explains a player's shots to that player, who proves who it is with its ticket. It is HTTP
// and not a part of the updates, so that it costs nothing to those who do not ask.
func (s *Server) serveOwnShots(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Token  []byte `json:"token"`
		Secret []byte `json:"secret"`
		After  uint64 `json:"after"`
	}
	if json.NewDecoder(http.MaxBytesReader(w, r.Body, maxJoinBody)).Decode(&request) != nil {
		refuse(w, http.StatusBadRequest, "bad request", `the body must be JSON with the "token" and "secret" of a ticket, and the id of a shot as "after"`)
		return
	}
	claims, ok := s.gate.Identify(request.Token, request.Secret)
	if !ok {
		refuse(w, http.StatusForbidden, "forbidden", "the ticket is not one of this server's")
		return
	}
	reports := []shotreport.Report{}
	if m := s.lobby.find(claims.Session); m != nil {
		records, stage := m.core.OwnShots(claims.Account, request.After, maxOwnShots)
		for i := range records {
			reports = append(reports, shotreport.New(stage, &records[i]))
		}
	}
	writeJSON(w, http.StatusOK, map[string][]shotreport.Report{"shots": reports})
}
