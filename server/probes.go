package server

import (
	"io"
	"net/http"
	"slices"
)

// probes answers load balancers and supervisors. Anyone may ask, so no answer names a session.
type probes struct{ sessions *sessionTable }

// serveHealth fails when a restart is due. Only that frees a stalled session, but it can wait while it would cut
// other matches short.
func (p probes) serveHealth(w http.ResponseWriter, _ *http.Request) {
	played := func(m *match) bool { return m.hasStarted() && !m.stalled() && m.core.Status().Players > 0 }
	if len(p.sessions.stalled()) > 0 && !slices.ContainsFunc(p.sessions.all(), played) {
		refuse(w, http.StatusServiceUnavailable, "stalled", "a session has stopped responding, and no other has players; restart the server")
		return
	}
	serveOK(w)
}

// serveReady fails when newcomers should go to another server.
func (p probes) serveReady(w http.ResponseWriter, _ *http.Request) {
	switch main := p.sessions.named(mainSession); {
	case p.sessions.isDraining():
		refuseOpen(w, draining())
	case main != nil && main.stalled():
		refuse(w, http.StatusServiceUnavailable, "stalled", "the main session has stopped responding; the server's log says where")
	case !p.sessions.isReady():
		refuse(w, http.StatusServiceUnavailable, "starting", "the first session has not run yet")
	default:
		serveOK(w)
	}
}

func serveOK(w http.ResponseWriter) {
	setContentType(w, "text/plain; charset=utf-8")
	_, _ = io.WriteString(w, "ok\n")
}
