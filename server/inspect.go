package server

import (
	"net/http"

	"github.com/retick/retick/internal/web/inspector"
)

// routeInspector mounts the operator's page, which shows the whole map.
func (s *Server) routeInspector(mux *http.ServeMux) {
	config := inspector.Config{Sessions: s.inspectable}
	if s.config.RecordDir != "" {
		config.Recordings = inspector.Folder(s.config.RecordDir)
	}
	guarded := operatorOnly(inspector.New(config).ServeHTTP)
	mux.HandleFunc("GET "+inspector.Path, guarded)
	mux.HandleFunc("GET "+inspector.Path+"/", guarded)
}

func (s *Server) inspectable() (sessions []inspector.Session) {
	for _, m := range s.lobby.all() {
		if m.hasStarted() {
			sessions = append(sessions, inspector.Session{Name: m.name, Tap: m.tap})
		}
	}
	return sessions
}
