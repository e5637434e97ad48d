package server

import (
	"fmt"
	"net/http"

	"github.com/retick/retick/internal/web/inspector"
	"github.com/retick/retick/internal/web/page"
)

// routes ties each HTTP route to the part of the server that answers it, and says who may ask.
func (s *Server) routes() http.Handler {
	c, mux, addresses := &s.config, http.NewServeMux(), s.guests.addresses
	operator := operatorOnly(c.OperatorKey)
	operatorIf := func(guarded bool, next http.HandlerFunc) http.HandlerFunc {
		if guarded {
			return operator(next)
		}
		return next
	}
	limits := &s.metrics.limits
	busy := func(which limit, next http.HandlerFunc) http.HandlerFunc {
		return limits.onStatus(http.StatusServiceUnavailable, which, next)
	}
	sessions := sessionRoutes{config: c, table: s.sessions, sockets: s.sockets, addresses: addresses, start: s.StartSession, end: s.EndSession}

	if s.site.page == nil {
		mux.HandleFunc("GET /{$}", serveIndex)
	} else {
		mux.HandleFunc("GET /", s.site.servePage)
	}
	if c.Web.enabled() {
		mux.Handle("GET /retick/", http.StripPrefix("/retick", page.Library()))
		mux.HandleFunc("GET /retick/status", s.site.serveStatus)
		mux.HandleFunc("GET /retick/client.wasm", s.site.client.ServeModule)
		mux.HandleFunc("GET /retick/wasm_exec.js", s.site.client.ServeRuntime)
		mux.HandleFunc("GET /retick/socket", busy(limitBrowsers, s.sockets.browsers.ServeWebSocket))
		mux.HandleFunc("POST /retick/sockets", addresses.serveSockets)
		if c.Web.ExplainShots {
			mux.HandleFunc("POST /retick/shots", serveOwnShots(s.sockets.gate, s.sessions))
		}
	}
	mux.HandleFunc("GET /healthz", probes{s.sessions}.serveHealth)
	mux.HandleFunc("GET /readyz", probes{s.sessions}.serveReady)
	mux.HandleFunc("GET /address", addresses.serveUDP)
	mux.HandleFunc("POST /join", s.guests.serveJoin)

	mux.HandleFunc("GET /sessions", operatorIf(c.keyed(), sessions.serveList))
	mux.HandleFunc("GET /leaderboard", operatorIf(c.keyed(), s.results.serveLeaderboard))
	// Prometheus is seldom on the same machine, and the figures name nobody.
	mux.HandleFunc("GET /metrics", operatorIf(c.OperatorKey != "", busy(limitScrapes, s.metrics.handler())))

	mux.HandleFunc("POST /sessions", operator(sessions.serveStart))
	mux.HandleFunc("DELETE /sessions/{name}", operator(sessions.serveEnd))
	mux.HandleFunc("GET /sessions/{name}", operator(sessions.named(sessions.serveDetail)))
	mux.HandleFunc("GET /sessions/{name}/players", operator(sessions.named(serveRoster)))
	mux.HandleFunc("POST /sessions/{name}/kick", operator(sessions.named(serveKick)))
	mux.HandleFunc("GET /sessions/{name}/shots", operator(sessions.named(serveShots)))
	mux.HandleFunc("GET /sessions/{name}/shots/{id}", operator(sessions.named(serveShot)))
	mux.HandleFunc("GET /debug/pprof/{name...}", operator(profiler{s.stopping}.serve))
	inspect := operator(busy(limitInspector, newInspector(s.sessions, c.RecordDir).ServeHTTP))
	mux.HandleFunc("GET "+inspector.Path, inspect)
	mux.HandleFunc("GET "+inspector.Path+"/", inspect)

	counted := limits.onStatus(http.StatusGatewayTimeout, limitSessionWait, mux.ServeHTTP)
	counted = limits.onStatus(http.StatusRequestEntityTooLarge, limitHTTPBody, counted)
	// Without this, any page that a developer visits could start sessions on their machine.
	return s.site.origins.Protect(counted)
}

// newInspector returns the operator's page, which shows the whole map.
func newInspector(table *sessionTable, recordDir string) http.Handler {
	config := inspector.Config{Sessions: func() (sessions []inspector.Session) {
		for _, m := range table.all() {
			if m.hasStarted() {
				sessions = append(sessions, inspector.Session{Name: m.name, Tap: m.tap})
			}
		}
		return sessions
	}}
	if recordDir != "" {
		config.Recordings = inspector.Folder(recordDir)
	}
	return inspector.New(config)
}

func serveIndex(w http.ResponseWriter, r *http.Request) {
	setContentType(w, "text/plain; charset=utf-8")
	_, _ = fmt.Fprintf(w, `This is a retick game server.

To play, pass http://%[1]s to client.Dial. To watch bots play, run the game's program with
    bots --server http://%[1]s

POST /join         gives a ticket; the body may name the session and the player: {"session": "main", "name": "Ada"}
GET  /sessions     lists the sessions
GET  /leaderboard  lists the best scores of finished sessions
GET  /healthz      says whether the server needs a restart
`, r.Host)
}
