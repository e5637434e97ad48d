package server

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
	// waitLife is how long a spectator's wait for a relay is remembered, which is until after its next hello.
	waitLife = 3 * time.Second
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
	l.sessions.remove(l.match)
	if err == nil {
		l.metrics.census.retire(l.match)
		l.sayGoodbye(l.explainEnd())
	}
	close(l.ended)
}

func (l *relayLoop) newMirror(source relay.Source) (*session.Mirror, error) {
	welcome, err := wire.ParseWelcome(source.Welcome)
	if err != nil {
		return nil, fmt.Errorf("reading the terms of the relayed session: %w", err)
	}
	config := l.config.session()
	config.Terms, config.Start = welcome.Terms, welcome.Tick
	mirror, err := session.NewMirror(config, l.sockets.gate)
	if err != nil {
		return nil, err
	}
	if mirror.Game().Schema().Hash() != welcome.SchemaHash {
		return nil, link.Refusal{Reason: link.Outdated, Detail: "the session's host runs another build of the game than this server"}
	}
	mirror.SetLevelHash(welcome.LevelHash)
	return mirror, nil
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

// relayWaits remembers which relay each spectator with a backend's ticket waits for. If that cannot start, only
// those who waited are refused, and anyone later has the fleet asked again. The gate's ration of handshakes bounds
// it, and it belongs to the goroutine that answers hellos.
type relayWaits struct {
	waits  map[waiter]relayWait
	pruned time.Duration
}

type waiter struct{ session, account string }

type relayWait struct {
	relay *match
	until time.Duration
}

func (w *relayWaits) add(now time.Duration, hello link.Hello, m *match) {
	if w.waits == nil {
		w.waits = map[waiter]relayWait{}
	}
	if now-w.pruned > waitLife {
		w.pruned = now
		maps.DeleteFunc(w.waits, func(_ waiter, wait relayWait) bool { return now > wait.until })
	}
	w.waits[waiter{hello.Session, hello.Account}] = relayWait{m, now + waitLife}
}

// takeFailure ends a spectator's wait, and returns why its relay could not start, if that is so.
func (w *relayWaits) takeFailure(now time.Duration, hello link.Hello) error {
	who := waiter{hello.Session, hello.Account}
	wait, waited := w.waits[who]
	delete(w.waits, who)
	if !waited || now > wait.until || wait.relay.hasStarted() || !isClosed(wait.relay.ended) {
		return nil
	}
	return wait.relay.err
}
