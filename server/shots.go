package server

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/transport/link"
)

// maxOwnShots bounds the work of one request.
const maxOwnShots = 8

func serveShots(w http.ResponseWriter, _ *http.Request, m *match) {
	records, scenery := m.core.Shots()
	writeShots(w, records, scenery)
}

func writeShots(w http.ResponseWriter, records []shots.Record, scenery shots.Scenery) {
	reports := make([]shotreport.Report, len(records))
	for i := range records {
		reports[i] = shotreport.New(scenery, &records[i])
	}
	writeJSON(w, http.StatusOK, map[string][]shotreport.Report{"shots": reports})
}

func serveShot(w http.ResponseWriter, r *http.Request, m *match) {
	digits, picture := strings.CutSuffix(r.PathValue("id"), ".svg")
	id, err := strconv.ParseUint(digits, 10, 64)
	records, scenery := m.core.Shots()
	i := slices.IndexFunc(records, func(record shots.Record) bool { return record.ID == id })
	switch {
	case err != nil || i < 0:
		refuse(w, http.StatusNotFound, "no shot", "none of the %d shots that the session has kept has that id", len(records))
	case picture:
		setContentType(w, "image/svg+xml")
		// An SVG opened by itself is a page, and this one holds players' text.
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		_ = shotreport.SVG(w, scenery, &records[i]) // only the write can fail, and then nobody is listening
	default:
		writeJSON(w, http.StatusOK, shotreport.New(scenery, &records[i]))
	}
}

// serveOwnShots explains a player's shots to that player, who proves who it is with its ticket. It is HTTP
// and not a part of the updates, so that it costs nothing to those who do not ask.
func serveOwnShots(gate *link.Gate, sessions *sessionTable) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Token  []byte `json:"token"`
			Secret []byte `json:"secret"`
			After  uint64 `json:"after"`
		}
		if !readJSON(w, r, &request, `{"token": "…", "secret": "…", "after": 0}`) {
			return
		}
		claims, ok := gate.Identify(request.Token, request.Secret)
		if !ok {
			refuse(w, http.StatusForbidden, "forbidden", "the ticket is not one of this server's")
			return
		}
		var records []shots.Record
		var scenery shots.Scenery
		if m := sessions.find(claims.Session); m != nil {
			records, scenery = m.core.OwnShots(claims.Account, request.After, maxOwnShots)
		}
		writeShots(w, records, scenery)
	}
}
