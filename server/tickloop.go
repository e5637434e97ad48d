package server

import (
	"math/bits"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/relay"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/tick/lockstep"
	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/web/inspector"
)

// A tickLoop runs a session that this server hosts.
type tickLoop struct {
	loop
	results  *results
	calls    *calls
	meter    meter
	recorder recorder
	saver    saver
	warnings warnings
	names    guestNames
	// startSkew is the time that the session lost in starting.
	startSkew time.Duration
}

// run is the match's whole life.
func (l *tickLoop) run() {
	defer close(l.ended)
	if l.err = contain(l.play); l.saver.goesOn(l.err) {
		l.calls.unread.Store(true)
		l.err = l.saver.suspend(l.err)
	} else {
		l.runEndHooks()
		l.saver.discard(l.err)
	}
	l.tap.End(l.err)
	l.sessions.remove(l.match)
	why := l.explainEnd()
	l.metrics.census.retire(l.match)
	l.metrics.ended.WithLabelValues(why.Reason.String()).Inc()
	l.sayGoodbye(why)
	if l.outlet != nil {
		l.outlet.Close(why)
	}
	l.recorder.finish()
	l.calls.outstanding.Wait()
	l.results.handOver(l.match, l.names, l.recorder.path)
	if ended := l.config.points().Ended; ended != nil {
		ended(l.name)
	}
}

// play returns why it ended: a link.Refusal, unless the game failed.
func (l *tickLoop) play() error {
	if !l.sleepUntil(l.clock.now()+l.delay) || l.delay > 0 && l.sessions.isDraining() {
		return draining()
	}
	if err := l.setUp(); err != nil {
		return err
	}
	for l.sleepUntil(l.core.Deadline()) {
		if l.waits() {
			continue
		}
		now := l.tick()
		if err := l.saver.check(); err != nil {
			return err
		}
		status := l.core.Status()
		l.observe(now, status.Stats)
		l.saver.keepUp(now)
		owed := l.streamToRelays()
		if _, over := l.core.Outcome(); over && !owed {
			return link.Refusal{Reason: link.Ended, Detail: "the match is over"}
		}
		if err := l.calledOff(now, status.Players, "the session was empty for"); err != nil {
			return err
		}
	}
	if l.saver.on() && l.sessions.isReady() && l.hasStarted() {
		l.tick() // so that the save holds what clients and Post have delivered since the last
	}
	return draining()
}

func (l *tickLoop) setUp() (err error) {
	start := func() time.Duration { return firstDeadline(l.clock.now(), l.period(), l.route-1) }
	config := l.config.session()
	config.Name, config.Params, config.Clock = l.name, l.params, l.clock.now
	if l.core, err = l.saver.open(config, start); err != nil {
		return err
	}
	l.tap, l.schemaHash = inspector.NewTap(l.core, l.ended), l.core.Game().Schema().Hash()
	if turns := l.core.Pipeline().Lockstep; turns != nil {
		turns.OnDesync = func(d lockstep.Desync) {
			l.log.Warn("a client's simulation left the server's", "player", d.Player, "tick", d.Tick, "client_says", d.Finding)
		}
	}
	if err = l.calls.attach(l.match, l.config.Handlers); err != nil {
		return err
	}
	if l.config.routed(l.name) && l.config.MaxSpectators >= 0 {
		// An outlet costs nothing until another server asks for the stream.
		l.outlet = relay.NewOutlet(l.core, l.config.points().Fleet.Publish)
	}
	return l.recorder.start(l.config.recordings, l.match)
}

func (l *tickLoop) period() time.Duration {
	if l.core != nil { // a resumed session keeps its own rate
		return time.Second / time.Duration(l.core.Game().Terms().Rate.Hz)
	}
	return time.Second / time.Duration(l.config.TickRate)
}

// firstDeadline staggers sessions: the nth ticks 0, 1/2, 1/4, 3/4, 1/8… of the way through the period,
// which is an even spread however many there come to be.
func firstDeadline(now, period time.Duration, n uint64) time.Duration {
	phase := period * time.Duration(bits.Reverse16(uint16(n))) >> 16
	return now + (period+phase-now%period)%period
}

// waits reports whether the session has put its tick off for a late input.
func (l *tickLoop) waits() bool {
	l.batch.Reset()
	now := l.clock.now()
	waits := l.core.Waits(now, &l.batch)
	if l.batch.Len() > 0 {
		l.send()
		l.metrics.countSent(&l.batch)
		l.ticked.Store(int64(now)) // it is not stuck
	}
	return waits
}

// tick runs one and sends its packets, and returns when it began.
func (l *tickLoop) tick() time.Duration {
	points := l.config.points()
	if points.BeforeTick != nil {
		points.BeforeTick(l.name)
	}
	due, began := l.core.Deadline(), l.clock.now()
	l.batch.Reset()
	l.core.Tick(began, &l.batch)
	if points.BeforeSend != nil {
		points.BeforeSend(l.name)
	}
	sealed := l.clock.now()
	l.send()
	points.Ticked(extension.Tick{
		Session: l.name, Late: began - due, Period: l.period(),
		Work: sealed - began, Send: l.clock.now() - sealed, Batch: &l.batch,
	})
	return began
}

// observe shows the tick that began at the given time to everything that watches the session.
func (l *tickLoop) observe(began time.Duration, stats session.Stats) {
	ended := l.clock.now()
	l.ticked.Store(int64(ended))
	l.meter.measure(l.core, &l.batch, began, ended)
	l.countSkipped(l.core.Skew() - time.Duration(stats.WaitedTicks)*l.core.Game().Terms().Rate.Period())
	l.tap.AfterTick()
	l.announce(began)
	l.recorder.check()
	l.warnings.check(l.log, began, stats)
	if l.name == mainSession { // where a new game is tried; the others would only repeat it
		l.warnings.checkGame(l.log, began, l.core.Game())
	}
	if !l.config.keyed() {
		l.names.note(l.core)
	}
}

// startTicks are late by however long Setup and then OnStart took, which holds no player up.
const startTicks = 2

func (l *tickLoop) countSkipped(skew time.Duration) {
	if g := l.core.Game(); g.Now() <= g.Config().Start+startTicks {
		l.startSkew = skew
	}
	l.skipped.Store(uint64((skew - l.startSkew + l.period()/2) / l.period()))
}

// streamToRelays reports whether they have yet to see the end of a game that is over.
func (l *tickLoop) streamToRelays() (owed bool) {
	if l.outlet == nil {
		return false
	}
	if !l.outlet.AfterTick() {
		l.metrics.relaySkipped.Inc()
	}
	return l.outlet.Owes()
}
