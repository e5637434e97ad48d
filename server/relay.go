package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/tick/stream"
	"github.com/retick/retick/internal/transport/link"
)

const (
	// relayQuiet is how long a relay goes without a frame before it tells its spectators that it is still there.
	relayQuiet = 250 * time.Millisecond
	// verdictLife is how long a relay that could not start stays listed, for a client's next hello to learn why.
	verdictLife = 3 * time.Second
)

// reserveRelay returns the match that shows another server's session, and starts it if there is none.
func (l *lobby) reserveRelay(name string) (*match, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	m, config := l.relays[name], &l.server.config
	switch {
	case l.draining:
		return nil, draining()
	case config.MaxSpectators < 0:
		return nil, link.Refusal{Reason: link.Full, Detail: "the server takes no spectators"}
	case m == nil && len(l.relays) >= config.MaxSessions:
		return nil, noRoom{link.Refusal{Reason: link.Full, Detail: fmt.Sprintf("the server relays its limit of %d sessions", len(l.relays))}}
	case m == nil:
		l.lastRoute++
		m = newMatch(l.server, name, l.lastRoute)
		m.relayed = true
		l.relays[name], l.byRoute[m.route] = m, m
		l.running.Go(m.runRelay)
	}
	m.asked = l.server.now()
	return m, nil
}

func (l *lobby) allRelays() []*match {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return slices.Collect(maps.Values(l.relays))
}

// relayFor finds the relay for a spectator's hello, given the session of that name that runs here, if any. A
// backend's ticket comes with no request before it, so its hello starts the relay and goes unanswered meanwhile.
func (l *lobby) relayFor(hello link.Hello, hosted *match) (*match, *link.Refusal) {
	l.mu.RLock()
	m := l.relays[hello.Session]
	l.mu.RUnlock()
	switch {
	case m != nil && m.hasStarted() && (hosted == nil || m.core.Holds(hello)):
		return m, nil
	case hosted != nil || hello.Expired || !l.server.keyed() || !l.server.ready.Load():
		return hosted, nil
	}
	m, err := l.reserveRelay(hello.Session)
	if err == nil {
		select {
		case <-m.ended:
			err = m.err
		default:
			return nil, &link.Refusal{Reason: link.Undecided}
		}
	}
	if why, orderly := errors.AsType[link.Refusal](err); orderly {
		return nil, &why
	}
	return nil, nil
}

// runRelay is a relay's whole life.
func (m *match) runRelay() {
	s := m.server
	defer m.timer.Stop()
	ctx, unsubscribe := context.WithCancel(s.stopping)
	source, messages, err := s.plugs().Fleet.Watch(ctx, m.name, !s.keyed())
	if m.err = err; err == nil {
		m.log = m.log.With("relayed", true)
		m.err = contain(func() error { return m.show(source, messages) })
	}
	unsubscribe()
	owesVerdict := s.keyed() && !m.hasStarted()
	if !owesVerdict {
		s.lobby.remove(m)
	}
	if err == nil {
		s.metrics.census.retire(m)
		m.sayGoodbye(m.explainEnd())
	}
	close(m.ended)
	if owesVerdict {
		m.sleepUntil(s.now() + verdictLife)
		s.lobby.remove(m)
	}
}

func (m *match) newMirror(source relay.Source) (*session.Mirror, error) {
	welcome, err := wire.ParseWelcome(source.Welcome)
	if err != nil {
		return nil, fmt.Errorf("reading the terms of the relayed session: %w", err)
	}
	config := m.server.config.session()
	config.Terms, config.Start = welcome.Terms, welcome.Tick
	mirror, err := session.NewMirror(config, m.server.gate)
	if err == nil && mirror.Game().Schema().Hash() != welcome.SchemaHash {
		return nil, link.Refusal{Reason: link.Outdated, Detail: "the session's host runs another build of the game than this server"}
	}
	return mirror, err
}

// show passes each frame on as it comes, so the host's clock is the only one. It returns why it ended.
func (m *match) show(source relay.Source, messages <-chan []byte) error {
	s := m.server
	mirror, err := m.newMirror(source)
	if err != nil {
		return err
	}
	m.core = mirror.Session
	rate := m.core.Config().Rate
	decoder := relay.NewDecoder(m.core.Game().Schema().Clone(), rate)
	for {
		frame, err := m.awaitFrame(decoder, messages)
		if err != nil {
			return err
		}
		now := s.now()
		m.timer.Reset(max(relayQuiet, rate.Period()*3/2))
		m.batch.Reset()
		mirror.Tick(now, frame, decoder.Skew, &m.batch)
		m.send()
		m.countSent()
		m.ticked.Store(int64(now))
		m.announce(now)
		spectators := m.core.Status().Spectators
		if err := m.calledOff(spectators); err != nil {
			return err
		}
		if m.abandoned(now, spectators) {
			return link.Refusal{Reason: link.Ended, Detail: "nobody watched for " + s.config.SessionIdle.String()}
		}
	}
}

// awaitFrame returns nil if the timer comes first.
func (m *match) awaitFrame(decoder *relay.Decoder, messages <-chan []byte) (*stream.Frame, error) {
	s := m.server
	for {
		select {
		case <-m.timer.C:
			return nil, nil
		case message, open := <-messages:
			switch {
			case s.stopping.Err() != nil:
				return nil, draining()
			case !open:
				return nil, link.Refusal{Reason: link.Ended, Detail: "the relay has lost the session's host"}
			}
			gaps := decoder.Gaps
			frame, err := decoder.Read(message)
			s.metrics.relayGaps.Add(float64(decoder.Gaps - gaps))
			if errors.Is(err, relay.ErrMalformed) {
				s.metrics.relayMalformed.Inc()
			} else if frame != nil || err != nil {
				return frame, err
			}
		}
	}
}

// openOutlet costs nothing until another server asks for the stream.
func (m *match) openOutlet() {
	if s := m.server; s.routed(m.name) && s.config.MaxSpectators >= 0 {
		m.outlet = relay.NewOutlet(m.core, s.plugs().Fleet.Publish)
	}
}

// feedRelays reports whether they have yet to see the end of a game that is over.
func (m *match) feedRelays() (owed bool) {
	if m.outlet == nil {
		return false
	}
	if !m.outlet.AfterTick() {
		m.server.metrics.relaySkipped.Inc()
	}
	return m.outlet.Owes()
}
