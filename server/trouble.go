package server

import (
	"context"
	"log/slog"
	"time"
)

// calm is how long a count must stand still before its next rise is logged.
const calm = time.Minute

// A symptom is what the log says when a count begins to rise.
type symptom struct {
	// count is a limit, a reason for dropping datagrams, or one of the sessions' counts.
	count string
	// level is Info for what any one client can cause.
	level slog.Level
	text  string
}

var symptoms = []symptom{
	{"skipped_ticks", slog.LevelWarn, "sessions fell behind and gave ticks up; the process was paused, or a tick took too long"},
	{"sessions", slog.LevelWarn, "the server runs its limit of sessions, and refuses new ones"},
	{"connections", slog.LevelWarn, "the server has its limit of connections, and refuses new ones"},
	{"http_connections", slog.LevelWarn, "HTTP has its limit of connections, and hangs up on new ones, probes included"},
	{"browser_connections", slog.LevelWarn, "browsers are refused, because there are too many in all or from one address"},
	{"hello_queue_full", slog.LevelWarn, "hellos come faster than they can be read, so joining is slow"},
	{"rate_limited", slog.LevelWarn, "handshakes are over their rate, so joining is slow"},
	{"send_failed", slog.LevelWarn, "the system would not send some datagrams"},
	{"posts", slog.LevelWarn, "messages are posted to a session faster than it takes them"},
	{"session_wait", slog.LevelWarn, "requests gave up waiting for a session to start or end"},
	{"scrapes", slog.LevelWarn, "scrapes are refused, because too many run at once"},
	{"inspector", slog.LevelInfo, "the inspector is too busy to answer some requests"},
	{"players", slog.LevelInfo, "a full session has refused players"},
	{"spectators", slog.LevelInfo, "a full session has refused spectators"},
	{"ticket_life", slog.LevelInfo, "expired tickets were refused; if they are new, compare the clocks of the server and the backend"},
	{"bad_token", slog.LevelInfo, "hellos had tickets that no key opens; if they are the backend's, compare the token keys"},
	{"oversized", slog.LevelInfo, "datagrams were over the size limit"},
	{"silence", slog.LevelInfo, "players fell silent and were frozen"},
	{"too_slow", slog.LevelInfo, "clients left too many events unacknowledged, and were removed"},
	{"dropped_packets", slog.LevelInfo, "clients sent packets that were malformed or over their rate"},
	{"inputs_excess", slog.LevelInfo, "clients sent more inputs than time allows"},
	{"commands_throttled", slog.LevelInfo, "clients sent commands over their rate, which had to wait"},
	{"http_body", slog.LevelInfo, "requests had bodies over the size limit"},
	{"tls_handshake", slog.LevelInfo, "TLS handshakes failed; the debug level says why"},
}

// A troubleLog writes one line for each spell in which a count rises, however long the spell and steep the rise.
type troubleLog struct {
	log    *slog.Logger
	spells map[string]spell
}

type spell struct {
	count uint64
	ends  time.Duration
}

func (t *troubleLog) report(now time.Duration, counts map[string]uint64) {
	for _, s := range symptoms {
		last, count := t.spells[s.count], counts[s.count]
		if count <= last.count {
			continue
		}
		if now >= last.ends {
			t.log.Log(context.Background(), s.level, s.text, "trouble", s.count, "count", count-last.count)
		}
		t.spells[s.count] = spell{count, now + calm}
	}
}
