package server

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/shots"
)

func serveShots(w http.ResponseWriter, _ *http.Request, m *match) {
	records, stage := m.core.Shots()
	reports := make([]shotreport.Report, len(records))
	for i := range records {
		reports[i] = shotreport.New(stage, &records[i])
	}
	writeJSON(w, http.StatusOK, map[string][]shotreport.Report{"shots": reports})
}

func serveShot(w http.ResponseWriter, r *http.Request, m *match) {
	digits, picture := strings.CutSuffix(r.PathValue("id"), ".svg")
	id, err := strconv.ParseUint(digits, 10, 64)
	records, stage := m.core.Shots()
	i := slices.IndexFunc(records, func(record shots.Record) bool { return record.ID == id })
	switch {
	case err != nil || i < 0:
		refuse(w, http.StatusNotFound, "no shot", "none of the %d shots that the session has kept has that id", len(records))
	case picture:
		setContentType(w, "image/svg+xml")
		// An SVG opened by itself is a page, and this one holds players' text.
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
		_ = shotreport.SVG(w, stage, &records[i]) // only the write can fail, and then nobody is listening
	default:
		writeJSON(w, http.StatusOK, shotreport.New(stage, &records[i]))
	}
}
