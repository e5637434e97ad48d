package server

import (
	"errors"
	"log/slog"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/udp"
	"github.com/retick/retick/internal/web/inspector"
)

// A match is a session with the goroutine that ticks it.
type match struct {
	server *Server
	name   string
	route  uint64
	log    *slog.Logger
	// relayed marks one that only shows another server's session to spectators.
	relayed bool
	// asked is when someone last asked to join. The lobby's lock guards it.
	asked time.Duration
	// params are the server's, with those of whoever started the session.
	params map[string]string
	// dismissed is set to end the session from outside, and ticked is when its last tick ended.
	dismissed atomic.Pointer[link.Refusal]
	ticked    atomic.Int64

	// Other goroutines may use these once started is closed, and err once ended is. The outlet may be nil.
	core           *session.Session
	tap            *inspector.Tap
	outlet         *relay.Outlet
	schemaHash     uint64
	err            error
	started, ended chan struct{}

	timer    *time.Timer
	batch    link.Batch
	sender   *udp.Sender
	warnings warnings
	tape     tape
	meter    meter
	// occupied is when the session last had a player.
	occupied time.Duration
	// names are the guests', by account.
	names map[string]string
}

func newMatch(s *Server, name string, route uint64) *match {
	return &match{
		server: s, name: name, route: route, log: s.config.Logger.With("session", name),
		started: make(chan struct{}), ended: make(chan struct{}),
		timer: time.NewTimer(0), sender: s.socket.NewSender(), names: map[string]string{},
	}
}

func (m *match) hasStarted() bool {
	select {
	case <-m.started:
		return true
	default:
		return false
	}
}

// run is the match's whole life.
func (m *match) run(delay time.Duration) {
	defer close(m.ended)
	defer m.timer.Stop()
	m.err = contain(func() error { return m.play(delay) })
	m.server.lobby.remove(m)
	why := m.explainEnd()
	m.server.metrics.census.retire(m)
	m.server.metrics.ended.WithLabelValues(why.Reason.String()).Inc()
	m.sayGoodbye(why)
	if m.outlet != nil {
		m.outlet.Close(why)
	}
	m.finishRecording()
	m.handOverResult()
	if ended := m.server.plugs().Ended; ended != nil {
		ended(m.name)
	}
}

func (m *match) sayGoodbye(why link.Refusal) {
	if m.core != nil {
		m.batch.Reset() // a tick that failed may have left some updates
		m.core.Close(why, &m.batch)
		m.send()
	}
}

// play returns why it ended: a link.Refusal, unless the game failed.
func (m *match) play(delay time.Duration) (err error) {
	s := m.server
	if !m.sleepUntil(s.now() + delay) {
		return draining()
	}
	start := firstDeadline(s.now(), time.Second/time.Duration(s.config.TickRate), m.route-1)
	config := s.config.session()
	config.Params, config.Clock = m.params, s.now
	if m.core, err = session.New(config, s.gate, start); err != nil {
		return err
	}
	m.tap, m.schemaHash = inspector.NewTap(m.core, m.ended), m.core.Game().Schema().Hash()
	m.openOutlet()
	if err := m.startRecording(); err != nil {
		return err
	}
	for m.sleepUntil(m.core.Deadline()) {
		now := m.tick()
		status := m.core.Status()
		m.measure(now)
		m.tap.AfterTick()
		m.announce(now)
		m.checkRecording()
		m.warnings.check(m.log, now, status.Stats)
		if m.name == mainSession { // where a new game is tried; the others would only repeat it
			m.warnings.checkSteps(m.log, now, m.core.Game())
		}
		m.noteNames()
		owed := m.feedRelays()
		if _, over := m.core.Outcome(); over && !owed {
			return link.Refusal{Reason: link.Ended, Detail: "the match is over"}
		}
		if err := m.calledOff(status.Players); err != nil {
			return err
		}
		if m.abandoned(now, status.Players) {
			return link.Refusal{Reason: link.Ended, Detail: "the session was empty for " + s.config.SessionIdle.String()}
		}
	}
	return draining()
}

// tick runs one and sends its packets, and returns when it began.
func (m *match) tick() time.Duration {
	s, plugs := m.server, m.server.plugs()
	if plugs.BeforeTick != nil {
		plugs.BeforeTick(m.name)
	}
	due, began := m.core.Deadline(), s.now()
	m.batch.Reset()
	m.core.Tick(began, &m.batch)
	if plugs.BeforeSend != nil {
		plugs.BeforeSend(m.name)
	}
	sealed := s.now()
	m.send()
	plugs.Ticked(extension.Tick{
		Session: m.name, Late: began - due, Period: time.Second / time.Duration(s.config.TickRate),
		Work: sealed - began, Send: s.now() - sealed, Batch: &m.batch,
	})
	return began
}

func (m *match) send() {
	m.sender.Send(&m.batch)
	m.server.browsers.hub.Send(&m.batch)
}

// firstDeadline staggers sessions: the nth ticks 0, 1/2, 1/4, 3/4, 1/8… of the way through the period,
// which is an even spread however many there come to be.
func firstDeadline(now, period time.Duration, n uint64) time.Duration {
	phase := period * time.Duration(bits.Reverse16(uint16(n))) >> 16
	return now + (period+phase-now%period)%period
}

// sleepUntil reports false if the server is stopping. Each session has a timer of its own because the
// socket's ticker cannot be woken early for a new session, and would be one more goroutine to wait for.
func (m *match) sleepUntil(deadline time.Duration) bool {
	m.timer.Reset(deadline - m.server.now())
	select {
	case <-m.timer.C:
		return m.server.stopping.Err() == nil
	case <-m.server.stopping.Done():
		return false
	}
}

// announce lets players in after the first tick, in which the game's start hooks had their chance to fail.
func (m *match) announce(now time.Duration) {
	if !m.hasStarted() {
		m.occupied = now
		m.log.Info("session started")
		m.server.metrics.census.enter(m)
		close(m.started)
	}
}

// abandoned reports whether the session has been empty for too long, and if so has closed it to joins.
func (m *match) abandoned(now time.Duration, players int) bool {
	if players > 0 {
		m.occupied = now
	}
	since := now - m.server.config.SessionIdle
	return m.name != mainSession && m.occupied < since && m.server.lobby.removeIfUnasked(m, since)
}

// explainEnd logs why the session is over, and returns what its clients may know of that.
func (m *match) explainEnd() link.Refusal {
	if why, orderly := errors.AsType[link.Refusal](m.err); orderly {
		m.log.Info("session ended", "reason", why.Detail)
		return why
	}
	// If the server's very first session cannot start, Start returns the error, and once is enough.
	if m.route > 1 || m.hasStarted() {
		logFailure(m.log, m.err)
	}
	return gameFailed()
}
