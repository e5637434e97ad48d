package server

import (
	"net/http"
	"sync/atomic"

	"github.com/retick/retick/internal/transport/link"
)

// A limit is a bound at which the server turns something away.
type limit uint8

const (
	limitSessions limit = iota
	limitPlayers
	limitSpectators
	limitTicketLife
	limitConnections
	limitSilence
	limitPosts
	limitSessionWait
	limitHTTPConnections
	limitHTTPBody
	limitTLSHandshake
	limitBrowsers
	limitScrapes
	limitInspector
	limitCount
)

// String is the limit's label in metrics and in the log.
func (l limit) String() string {
	return [limitCount]string{
		"sessions", "players", "spectators", "ticket_life", "connections", "silence", "posts", "session_wait",
		"http_connections", "http_body", "tls_handshake", "browser_connections", "scrapes", "inspector",
	}[l]
}

// limits counts how often each was reached. Whoever reaches one only counts, and leaves the log to the watchdog,
// so that a flood costs no more than an addition.
type limits [limitCount]atomic.Uint64

func (l *limits) reach(which limit) { l[which].Add(1) }

// noteRefusal counts a session's answer to a newcomer, which may be nil.
func (l *limits) noteRefusal(role link.Role, why *link.Refusal) {
	switch {
	case why == nil:
	case why.Reason == link.Expired:
		l.reach(limitTicketLife)
	case why.Reason == link.Full && role == link.Player:
		l.reach(limitPlayers)
	case why.Reason == link.Full:
		l.reach(limitSpectators)
	}
}

func (l *limits) counts() map[string]uint64 {
	counts := map[string]uint64{}
	for which := range limitCount {
		counts[which.String()] = l[which].Load()
	}
	return counts
}

// onStatus counts the answers with which a handler says that it has reached a limit.
func (l *limits) onStatus(status int, which limit, next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { next(statusCounter{w, status, &l[which]}, r) }
}

type statusCounter struct {
	http.ResponseWriter
	status int
	count  *atomic.Uint64
}

func (s statusCounter) WriteHeader(status int) {
	if status == s.status {
		s.count.Add(1)
	}
	s.ResponseWriter.WriteHeader(status)
}

// Unwrap lets a handler set deadlines, and take the connection over for a WebSocket.
func (s statusCounter) Unwrap() http.ResponseWriter { return s.ResponseWriter }
