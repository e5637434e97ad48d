package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
)

func TestTheInspectorShowsTheSessionsAndTheirRecordings(t *testing.T) {
	r := newRig(t, Config{RecordDir: t.TempDir()})
	r.join("main", "Ada")
	r.until("Ada is in the picture", func() bool { return r.players()["main"] == 1 })
	status, picture := r.request(http.MethodGet, "/inspect/api/sessions/main/picture?player=1", "")
	require.Equal(t, http.StatusOK, status)
	assert.Contains(t, picture, `"name":"Ada"`)
	assert.Contains(t, picture, `"name":"faults"`, "the game's system is timed")

	_, page := r.request(http.MethodGet, "/inspect", "")
	assert.Contains(t, page, "<title>retick inspector</title>")
	sources := fetch[map[string][]struct{ Name string }](r, http.MethodGet, "/inspect/api/sources", "")
	assert.Len(t, sources["sessions"], 1)
	assert.Len(t, sources["recordings"], 1)
}

func TestTheInspectorSaysWhyASessionEnded(t *testing.T) {
	r := newRig(t, Config{})
	first := fetch[map[string][]struct{ ID string }](r, http.MethodGet, "/inspect/api/sources", "")["sessions"][0].ID
	client.SetInput(r.join("main", "panic"), stick{DX: 1})
	r.until("the picture has the cause", func() bool {
		_, picture := r.request(http.MethodGet, "/inspect/api/sessions/main~"+first+"/picture", "")
		return strings.Contains(picture, `"ended":"the game panicked: walked off the map"`)
	})
}

func TestTheInspectorIsRefusedToOtherMachines(t *testing.T) {
	r := newRig(t, Config{})
	for _, path := range []string{"/inspect", "/inspect/", "/inspect/api/sources", "/inspect/api/sessions/main/picture"} {
		// A request made like this has a sender that is not loopback.
		w := httptest.NewRecorder()
		r.http.server.Handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, r.URL()+path, nil))
		assert.Equal(t, http.StatusForbidden, w.Code, path)
	}
}
