package server

import (
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/retick/retick/internal/transport/link"
)

const maxConnections = 1 << 16

// admission decides which session, if any, takes the holder of a sound ticket.
type admission struct {
	config   *Config
	sessions *sessionTable
	// restarting is as in sockets.
	restarting func() bool
}

// newGate returns a gate that opens the backend's tickets or, without a backend, those of guests.
func (a admission) newGate(guestKey link.Key, clock clock) (*link.Gate, error) {
	config := link.GateConfig{Rand: rand.Reader, MaxPeers: maxConnections, MaxDatagram: a.config.MaxDatagram, Admit: a.admit}
	for _, key := range a.config.TokenKeys {
		config.Keys = append(config.Keys, link.Key(key))
	}
	if a.config.keyed() {
		config.Wall = time.Now // the only clock that a backend shares, and it may be corrected at any time
	} else {
		config.Keys, config.Epoch = []link.Key{guestKey}, clock.epoch
	}
	return link.NewGate(config)
}

// admit is the gate's question about a hello.
func (a admission) admit(hello link.Hello) (welcome []byte, route uint64, refusal *link.Refusal) {
	m := a.sessions.find(hello.Session)
	if hello.Role == link.Spectator && a.config.routed(hello.Session) {
		m, refusal = a.relayFor(hello, m)
	}
	switch {
	case a.restarting():
		return nil, 0, &link.Refusal{Reason: link.Undecided} // the next server will answer
	case refusal != nil:
		return nil, 0, refusal
	case m == nil && a.sessions.isDraining():
		return nil, 0, new(draining())
	case m == nil:
		return nil, 0, new(noSession(hello.Session))
	}
	if why := a.sessions.turnsAway(m); why != nil && !m.core.Holds(hello) {
		return nil, 0, why
	}
	welcome, refusal = m.core.Admit(hello)
	a.sessions.limits.noteRefusal(hello.Role, refusal)
	return welcome, m.route, refusal
}

// relayFor finds the relay for a spectator's hello, given the session of that name that runs here, if any. A
// backend's ticket comes with no request before it, so its hello starts the relay and goes unanswered meanwhile.
func (a admission) relayFor(hello link.Hello, hosted *match) (*match, *link.Refusal) {
	m := a.sessions.relay(hello.Session)
	switch {
	case m != nil && m.hasStarted() && (hosted == nil || m.core.Holds(hello)):
		return m, nil
	case hosted != nil || hello.Expired || !a.config.keyed() || !a.sessions.isReady():
		return hosted, nil
	}
	now, waits := a.sessions.clock.now(), &a.sessions.relayWaits
	err := waits.takeFailure(now, hello)
	if err == nil {
		if m, err = a.sessions.reserveRelay(hello.Session); err == nil {
			waits.add(now, hello, m)
			return nil, &link.Refusal{Reason: link.Undecided}
		}
	}
	if why, orderly := errors.AsType[link.Refusal](err); orderly {
		return nil, &why
	}
	return nil, nil
}

func draining() link.Refusal {
	return link.Refusal{Reason: link.Draining, Detail: "the server is shutting down"}
}

func restarting() link.Refusal {
	return link.Refusal{Reason: link.Restarted, Detail: "the server is restarting"}
}

func unresponsive() link.Refusal {
	return link.Refusal{Reason: link.Failed, Detail: "the session has stopped responding"}
}

func noSession(name string) link.Refusal {
	return link.Refusal{Reason: link.NoSession, Detail: fmt.Sprintf("the session %.64q has ended, or was never started", name)}
}

// noRoom is the refusal of a full server, as opposed to a full session.
type noRoom struct{ error }

func (n noRoom) Unwrap() error { return n.error }
