package server

import (
	"context"
	"time"

	"github.com/retick/retick/internal/transport/link"
	"github.com/retick/retick/internal/transport/udp"
)

// A loop is what a tickLoop and a relayLoop have in common: waiting, sending, and deciding when to end. It
// belongs to the match's goroutine.
type loop struct {
	*match
	config   *Config
	stopping context.Context
	sessions *sessionTable
	sockets  *sockets
	metrics  *metrics

	timer  *time.Timer
	batch  link.Batch
	sender *udp.Sender
	// occupied is when the session last had someone in it.
	occupied time.Duration
}

// sleepUntil reports false if the server is stopping. Each session has a timer of its own because the
// socket's ticker cannot be woken early for a new session, and would be one more goroutine to wait for.
func (l *loop) sleepUntil(deadline time.Duration) bool {
	l.timer.Reset(deadline - l.clock.now())
	select {
	case <-l.timer.C:
		return l.stopping.Err() == nil
	case <-l.stopping.Done():
		return false
	}
}

func (l *loop) send() {
	l.sender.Send(&l.batch)
	l.sockets.browsers.Send(&l.batch)
}

// announce lets players in after the first tick, in which the game's start hooks had their chance to fail.
func (l *loop) announce(now time.Duration) {
	if !l.hasStarted() {
		l.occupied = now
		l.log.Info("session started")
		l.metrics.census.enter(l.match)
		close(l.started)
	}
}

// calledOff returns a link.Refusal if something outside the game ends the session. The words for one that has been
// idle too long go before that length of time. Such a session is closed to joins on return.
func (l *loop) calledOff(now time.Duration, present int, idle string) error {
	if why := l.dismissed.Load(); why != nil {
		return *why
	}
	if present > 0 {
		l.occupied = now
		return nil
	}
	switch since := now - l.config.SessionIdle; {
	case l.sessions.isDraining():
		return draining()
	case l.name != mainSession && l.occupied < since && l.sessions.removeIfUnasked(l.match, since):
		return link.Refusal{Reason: link.Ended, Detail: idle + " " + l.config.SessionIdle.String()}
	}
	return nil
}

func (l *loop) sayGoodbye(why link.Refusal) {
	if l.core != nil {
		l.batch.Reset() // a tick that failed may have left some updates
		l.core.Close(why, &l.batch)
		l.send()
		l.metrics.countSent(&l.batch)
	}
}
