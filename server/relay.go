package server

import (
	"context"
	"errors"
	"fmt"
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
	// refusalLife is how long a relay that could not start stays listed, for a client's next hello to learn why.
	refusalLife = 3 * time.Second
)

// A relayLoop shows spectators a session that another server hosts.
type relayLoop struct{ loop }

// run is a relay's whole life.
func (l *relayLoop) run() {
	ctx, unsubscribe := context.WithCancel(l.stopping)
	source, messages, err := l.config.points().Fleet.Watch(ctx, l.name, !l.config.keyed())
	if l.err = err; err == nil {
		l.log = l.log.With("relayed", true)
		l.err = contain(func() error { return l.show(source, messages) })
	}
	unsubscribe()
	owesRefusal := l.config.keyed() && !l.hasStarted()
	if !owesRefusal {
		l.sessions.remove(l.match)
	}
	if err == nil {
		l.metrics.census.retire(l.match)
		l.sayGoodbye(l.explainEnd())
	}
	close(l.ended)
	if owesRefusal {
		l.sleepUntil(l.clock.now() + refusalLife)
		l.sessions.remove(l.match)
	}
}

func (l *relayLoop) newMirror(source relay.Source) (*session.Mirror, error) {
	welcome, err := wire.ParseWelcome(source.Welcome)
	if err != nil {
		return nil, fmt.Errorf("reading the terms of the relayed session: %w", err)
	}
	config := l.config.session()
	config.Terms, config.Start = welcome.Terms, welcome.Tick
	mirror, err := session.NewMirror(config, l.sockets.gate)
	if err == nil && mirror.Game().Schema().Hash() != welcome.SchemaHash {
		return nil, link.Refusal{Reason: link.Outdated, Detail: "the session's host runs another build of the game than this server"}
	}
	return mirror, err
}

// show passes each frame on as it comes, so the host's clock is the only one. It returns why it ended.
func (l *relayLoop) show(source relay.Source, messages <-chan []byte) error {
	mirror, err := l.newMirror(source)
	if err != nil {
		return err
	}
	l.core = mirror.Session
	rate := l.core.Config().Rate
	decoder := relay.NewDecoder(l.core.Game().Schema().Clone(), rate)
	for {
		frame, err := l.awaitFrame(decoder, messages)
		if err != nil {
			return err
		}
		now := l.clock.now()
		l.timer.Reset(max(relayQuiet, rate.Period()*3/2))
		l.batch.Reset()
		mirror.Tick(now, frame, decoder.Skew, &l.batch)
		l.send()
		l.metrics.countSent(&l.batch)
		l.ticked.Store(int64(now))
		l.announce(now)
		if err := l.calledOff(now, l.core.Status().Spectators, "nobody watched for"); err != nil {
			return err
		}
	}
}

// awaitFrame returns nil if the timer comes first.
func (l *relayLoop) awaitFrame(decoder *relay.Decoder, messages <-chan []byte) (*stream.Frame, error) {
	for {
		select {
		case <-l.timer.C:
			return nil, nil
		case message, open := <-messages:
			switch {
			case l.stopping.Err() != nil:
				return nil, draining()
			case !open:
				return nil, link.Refusal{Reason: link.Ended, Detail: "the relay has lost the session's host"}
			}
			gaps := decoder.Gaps
			frame, err := decoder.Read(message)
			l.metrics.relayGaps.Add(float64(decoder.Gaps - gaps))
			if errors.Is(err, relay.ErrMalformed) {
				l.metrics.relayMalformed.Inc()
			} else if frame != nil || err != nil {
				return frame, err
			}
		}
	}
}
