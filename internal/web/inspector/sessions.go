package inspector

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Session is one that is running.
type Session struct {
	Name string
	Tap  *Tap
}

// An identity tells a session from every other of its name, on this server or after a restart.
type identity struct {
	Name    string    `json:"name"`
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Ended   bool      `json:"ended"`
}

type offeredSession struct {
	identity
	source source
}

// sessions lists those that run and then those that have ended. From now on, the running ones report their ends.
func (h *handler) sessions() []offeredSession {
	offered := []offeredSession{}
	running, ended := h.Sessions(), h.ended.all() // in this order, a session that is just ending is in one or both
	for _, s := range running {
		if s.Tap.watcher.Load() == nil {
			s.Tap.watcher.Store(&watcher{identity{Name: s.Name, ID: s.Tap.id, Started: s.Tap.started}, &h.ended})
		}
		if !slices.ContainsFunc(ended, func(e *endedSession) bool { return e.ID == s.Tap.id }) {
			offered = append(offered, offeredSession{s.Tap.watcher.Load().identity, s.Tap})
		}
	}
	for _, s := range ended {
		offered = append(offered, offeredSession{s.identity, s})
	}
	return offered
}

// session finds NAME~ID, or with a name alone the latest session that has it.
func (h *handler) session(path string) (source, error) {
	name, id, exact := strings.Cut(path, "~")
	for _, s := range h.sessions() {
		if s.Name == name && (!exact || s.ID == id) {
			return s.source, nil
		}
	}
	if exact {
		return nil, refusef(http.StatusNotFound, "this session has ended, and the server has restarted or no longer remembers it")
	}
	return nil, refusef(http.StatusNotFound, "no session of that name is running")
}
