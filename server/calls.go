package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
)

const maxCallTimeout = 10 * time.Minute

// callPatience is how much longer a server that stops waits for its sessions.
func (c *Config) callPatience() time.Duration {
	if len(c.Handlers) == 0 {
		return 0
	}
	return c.CallTimeout
}

// callMetrics are labelled by the request's type, of which a program has a fixed number.
type callMetrics struct {
	asked, failed *prometheus.CounterVec
	seconds       *prometheus.HistogramVec
}

func newCallMetrics(add promauto.Factory) callMetrics {
	return callMetrics{
		asked: add.NewCounterVec(prometheus.CounterOpts{Name: "calls_total", Help: "Calls that games asked of the backend."}, []string{"call"}),
		failed: add.NewCounterVec(prometheus.CounterOpts{
			Name: "call_failures_total", Help: "Calls that were answered with an error.",
		}, []string{"call", "reason"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "call_seconds", Help: "Time until a handler returned or the call timed out.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 8),
		}, []string{"call"}),
	}
}

// calls takes one session's calls to the backend, and counts and logs how they come out.
type calls struct {
	backend *backend
	metrics *callMetrics
	match   *match
	kinds   []callKind
	// outstanding is what a session that has ended waits for.
	outstanding sync.WaitGroup
	// unread is set once the game will see no more answers. The log is then the only place for a failure, so it has each.
	unread atomic.Bool
}

type callKind struct {
	name    string
	handler *game.Handler
	// quietUntil holds the log to a line a second while a backend is down.
	quietUntil atomic.Int64
}

func (c *calls) attach(m *match, handlers []netsys.Handler) error {
	types := m.core.Game().Rules().Calls
	matched, err := game.MatchHandlers(types, handlers)
	if err != nil {
		return err
	}
	c.match, c.kinds = m, make([]callKind, len(types))
	for i, t := range types {
		c.kinds[i].name, c.kinds[i].handler = t.Request.String(), matched[i]
		// A series that first appears at 1 shows no increase, and would raise no alert.
		c.metrics.asked.WithLabelValues(c.kinds[i].name)
		c.metrics.seconds.WithLabelValues(c.kinds[i].name)
		for status := game.CallFailed; status < game.CallInterrupted; status++ {
			c.metrics.failed.WithLabelValues(c.kinds[i].name, status.String())
		}
	}
	m.core.SetBackend(c.start)
	return nil
}

func (c *calls) start(call game.Call) {
	kind, began := &c.kinds[call.Type], time.Now()
	c.metrics.asked.WithLabelValues(kind.name).Inc()
	switch {
	case call.Status != game.CallOpen:
		c.note(call, call.Reply)
	case kind.handler == nil:
		c.reply(call, call.Outcome(game.CallUnhandled))
	default:
		c.outstanding.Add(1)
		c.backend.start(call, func(ctx context.Context) game.Reply { return c.run(ctx, call) }, func(reply game.Reply) {
			defer c.outstanding.Done()
			c.metrics.seconds.WithLabelValues(kind.name).Observe(time.Since(began).Seconds())
			c.reply(call, reply)
		})
	}
}

func (c *calls) run(ctx context.Context, call game.Call) (reply game.Reply) {
	kind := &c.kinds[call.Type]
	err := contain(func() error {
		reply = kind.handler.Run(ctx, call)
		return nil
	})
	if err == nil {
		return reply
	}
	var cause any = err
	if panicked, ok := errors.AsType[*crash](err); ok {
		if cause = panicked.cause; kind.mayLog(c.match.clock) {
			c.match.log.Error("a handler panicked", "call", kind.name, "panic", fmt.Sprint(cause), "stack", string(panicked.stack))
		}
	}
	return call.Failure(fmt.Sprint("the handler panicked: ", cause))
}

func (c *calls) reply(call game.Call, reply game.Reply) {
	c.match.core.Reply(reply)
	c.note(call, reply)
}

func (c *calls) note(call game.Call, reply game.Reply) {
	if reply.Status == game.CallSucceeded {
		return
	}
	kind := &c.kinds[call.Type]
	if c.metrics.failed.WithLabelValues(kind.name, reply.Status.String()).Inc(); c.unread.Load() || kind.mayLog(c.match.clock) {
		c.match.log.Error("a call failed", "call", kind.name, "key", call.Key, "reason", reply.Status.String(), "error", string(reply.Body))
	}
}

func (k *callKind) mayLog(c clock) bool {
	now, until := c.now(), k.quietUntil.Load()
	return int64(now) >= until && k.quietUntil.CompareAndSwap(until, int64(now+time.Second))
}
