package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

// controlPatience is how long a request waits for a session, which may be stuck in the game's code.
const controlPatience = 15 * time.Second

// routeOperation adds the routes for the backend and the operator.
func (s *Server) routeOperation(mux *http.ServeMux) {
	mux.HandleFunc("GET /readyz", s.serveReady)
	mux.HandleFunc("GET /address", s.serveAddress)
	mux.HandleFunc("GET /metrics", s.metricsHandler())
	mux.HandleFunc("GET /debug/pprof/{name...}", operatorOnly(s.serveProfile))
	mux.HandleFunc("POST /sessions", operatorOnly(s.serveStart))
	mux.HandleFunc("DELETE /sessions/{name}", operatorOnly(s.serveEnd))
	mux.HandleFunc("GET /sessions/{name}/players", operatorOnly(s.withSession(serveRoster)))
	mux.HandleFunc("POST /sessions/{name}/kick", operatorOnly(s.withSession(serveKick)))
}

// publicAddr is the UDP address for clients that reach HTTP as this request did.
func (s *Server) publicAddr(r *http.Request) string { return s.addrAt(requestHost(r)) }

func (s *Server) serveAddress(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, http.StatusOK, map[string]string{"addr": s.publicAddr(r)})
}

func (s *Server) serveStart(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Name   string            `json:"name"`
		Params map[string]string `json:"params"`
	}
	if !readBody(w, r, &request, `{"name": "cup", "params": {"rounds": "3"}}`) {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), controlPatience)
	defer cancel()
	name := cmp.Or(request.Name, rand.Text())
	if err := s.StartSession(ctx, name, request.Params); err != nil {
		refuseControl(w, err)
		return
	}
	writeJSON(w, http.StatusCreated, map[string]string{"name": name, "addr": s.publicAddr(r)})
}

func (s *Server) serveEnd(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Reason string `json:"reason"`
	}
	if !readBody(w, r, &request, `{"reason": "the match was called off"}`) {
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), controlPatience)
	defer cancel()
	if err := s.EndSession(ctx, r.PathValue("name"), request.Reason); err != nil {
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
	case errors.Is(err, context.DeadlineExceeded):
		refuse(w, http.StatusGatewayTimeout, link.TimedOut.String(), "the session has not answered in %v", controlPatience)
	default:
		refuseOpen(w, err)
	}
}
