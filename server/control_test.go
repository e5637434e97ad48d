package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/netsys"
)

func TestBackendStartsAndEndsASession(t *testing.T) {
	r := newRig(t, Config{OperatorKey: testOperatorKey, Params: map[string]string{"map": "yard", "mode": "duel"}})
	status, answer := r.request(http.MethodPost, "/sessions", "\ufeff"+`{"name":"cup","params":{"map":"docks"}}`)
	require.Equal(t, http.StatusCreated, status)
	assert.JSONEq(t, fmt.Sprintf(`{"name":"cup","addr":%q}`, r.UDPAddr()), answer)

	params := ""
	c, err := client.Dial(t.Context(), r.URL(), client.Config{Session: "cup", Setup: func(g *netsys.Game) {
		walkers(g)
		params = g.Param("map") + " " + g.Param("mode")
	}})
	require.NoError(t, err)
	defer func() { _ = c.Close() }()
	r.clients = append(r.clients, c)
	assert.Equal(t, "docks duel", params)

	status, _ = r.request(http.MethodDelete, "/sessions/cup", `{"reason":"called off"}`)
	assert.Equal(t, http.StatusNoContent, status)
	assert.Equal(t, map[string]int{"main": 0}, r.players())
	assert.Equal(t, &client.Refusal{Reason: client.Ended, Detail: "called off"}, r.closedFor(c))
}

func TestBadControlRequestIsRefusedWithItsCause(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, Config{MaxSessions: 2, RecordDir: filepath.Join(dir, "matches")})
	for _, c := range []struct {
		route, body, want string
		status            int
	}{
		{"POST /sessions", `{"name":"../out"}`, "session's name", http.StatusBadRequest},
		{"POST /sessions", `{"name":"..\\out"}`, "session's name", http.StatusBadRequest},
		{"POST /sessions", `{"parms":{}}`, "parms", http.StatusBadRequest},
		{"POST /sessions", `{"params":{"rounds":3}}`, "number", http.StatusBadRequest},
		{"POST /sessions", `{} {}`, "more after", http.StatusBadRequest},
		{"POST /sessions", `{"params":{"a":"` + strings.Repeat("a", 1000) + `"}}`, "shorten them", http.StatusBadRequest},
		{"POST /sessions", strings.Repeat(" ", maxBody+1), "over the limit", http.StatusRequestEntityTooLarge},
		{"POST /sessions", `{"name":"main"}`, "already", http.StatusConflict},
		{"POST /sessions", ``, `"name"`, http.StatusCreated},
		{"POST /sessions", ``, "limit of 2", http.StatusServiceUnavailable},
		{"DELETE /sessions/none", ``, "no session", http.StatusNotFound},
		{"POST /sessions/main/kick", ``, "either", http.StatusBadRequest},
		{"POST /sessions/main/kick", `{"account":"nobody"}`, "no such player", http.StatusNotFound},
		{"GET /debug/pprof/cmdline", ``, "no such profile", http.StatusNotFound},
		{"GET /debug/pprof/profile?seconds=61", ``, "from 1 to 60", http.StatusBadRequest},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		status, answer := r.request(method, path, c.body)
		assert.Equal(t, c.status, status, answer)
		assert.Contains(t, answer, c.want)
	}
	beside, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, beside, 1)
}

func TestHugeBodyIsRefusedBeforeItIsSent(t *testing.T) {
	r := newRig(t, Config{})
	for _, path := range []string{"/sessions", "/join"} {
		conn, err := net.Dial("tcp", r.HTTPAddr().String())
		require.NoError(t, err)
		_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000000\r\n\r\n", path)
		require.NoError(t, err)
		line, err := bufio.NewReader(conn).ReadString('\n')
		require.NoError(t, err)
		assert.Contains(t, line, "413", path)
		require.NoError(t, conn.Close())
	}
}

func TestOperatorKicksOnePlayer(t *testing.T) {
	r := newRig(t, Config{})
	bystander, culprit := r.join("", ""), r.join("", "")
	roster := fetch[[]rosterEntry](r, http.MethodGet, "/sessions/main/players", "")
	require.Len(t, roster, 2)
	status, _ := r.request(http.MethodPost, "/sessions/main/kick", fmt.Sprintf(`{"account":%q,"reason":"cheating"}`, roster[1].Account))
	assert.Equal(t, http.StatusNoContent, status)
	assert.Equal(t, &client.Refusal{Reason: client.Kicked, Detail: "cheating"}, r.closedFor(culprit))
	r.stillPlays(bystander)
}

func TestProfilesAreServed(t *testing.T) {
	r := newRig(t, Config{})
	for path, want := range map[string]string{"": "heap", "goroutine?debug=1": "(*tickLoop).run", "profile?seconds=1": "\x1f\x8b"} {
		status, answer := r.request(http.MethodGet, "/debug/pprof/"+path, "")
		assert.Equal(t, http.StatusOK, status)
		assert.Contains(t, answer, want)
	}
}

type whistle struct{ Score uint8 }

// refereed is a game that ends when a whistle is posted.
func refereed(g *netsys.Game) {
	walkers(g)
	whistles := netsys.NewMessage[whistle](g)
	g.AddSystem(netsys.Gameplay, "referee", func(netsys.Tick) {
		for w := range whistles.All() {
			g.End(netsys.Result{Scores: map[string]int64{"ada": int64(w.Score)}})
		}
	})
}

func TestPostedMessageEndsTheMatchAndTheHookGetsItsResult(t *testing.T) {
	outcomes, release := make(chan SessionResult, 2), make(chan struct{})
	r := newRig(t, Config{Setup: refereed, RecordDir: t.TempDir(), OnResult: func(_ context.Context, o SessionResult) error {
		outcomes <- o
		<-release
		return nil
	}})
	require.NoError(t, r.StartSession(t.Context(), "cup", map[string]string{"map": "docks"}))
	player, bystander := r.join("cup", ""), r.join("", "")
	assert.ErrorContains(t, r.Post("cup", "text"), "not a message")
	require.NoError(t, r.Post("cup", whistle{Score: 3}))
	assert.Equal(t, client.Ended, r.closedFor(player).Reason)
	r.until("the hook is called", func() bool { return len(outcomes) > 0 })
	r.stillPlays(bystander)
	assert.ErrorIs(t, r.Post("cup", whistle{}), ErrNoSession)
	close(release)
	require.NoError(t, r.Close())

	require.Len(t, outcomes, 1, "main has no result")
	got := <-outcomes
	assert.FileExists(t, got.Recording)
	assert.Equal(t, SessionResult{
		Session: "cup", Params: map[string]string{"map": "docks"}, Recording: got.Recording,
		Result: netsys.Result{Scores: map[string]int64{"ada": 3}},
	}, got)
}

func TestResultGoesToTheLogIfItsHookFails(t *testing.T) {
	r := newRig(t, Config{Setup: refereed, OnResult: func(_ context.Context, o SessionResult) error {
		if o.Session == "cup" {
			panic("no database")
		}
		return errors.New("no backend")
	}})
	require.NoError(t, r.StartSession(t.Context(), "cup", nil))
	require.NoError(t, errors.Join(r.Post("cup", whistle{Score: 1}), r.Post("main", whistle{Score: 2})))
	r.until("both are logged", func() bool { return strings.Count(r.log.String(), "the result hook failed") == 2 })
	assert.Regexp(t, `no database.*scores=map\[ada:1\]`, r.log.String())
	assert.Regexp(t, `no backend.*scores=map\[ada:2\]`, r.log.String())
	assert.Equal(t, 2.0, r.metric("retick_result_failures_total"))
	r.stillPlays(r.join("", ""))
}
