package server

import (
	"container/list"
	"context"
	"sync"
	"time"

	"github.com/retick/retick/internal/game"
)

// maxHandlers bounds the goroutines that run handlers, which one that ignores its context would let pile up.
const maxHandlers = 1024

// A backend runs the handlers of all sessions. A call waits while its key is busy or maxHandlers are running.
type backend struct {
	timeout time.Duration

	mu      sync.Mutex
	running int
	busy    map[string]bool
	// waiting holds jobs in the order of asking. Unless maxHandlers are running, the key of each is busy.
	waiting list.List
}

// A job is one call on its way through the backend.
type job struct {
	key string
	run func(context.Context) game.Reply
	ctx context.Context
	// done takes the reply, unless the job has timed out.
	done func(game.Reply)
}

// start calls done exactly once, within the timeout, and does not wait for that.
func (b *backend) start(call game.Call, run func(context.Context) game.Reply, done func(game.Reply)) {
	ctx, cancel := context.WithTimeout(context.Background(), b.timeout)
	j := &job{key: call.Key, run: run, ctx: ctx}
	b.mu.Lock()
	defer b.mu.Unlock()
	place := b.waiting.PushBack(j)
	beatTimeout := context.AfterFunc(ctx, func() {
		b.mu.Lock()
		b.waiting.Remove(place)
		b.mu.Unlock()
		done(call.Outcome(game.CallTimedOut))
	})
	j.done = func(reply game.Reply) {
		if beatTimeout() {
			done(reply)
		}
		cancel()
	}
	b.launch(place)
}

// launch starts a waiting job if it may run, and reports whether it did. It needs b.mu held.
func (b *backend) launch(place *list.Element) bool {
	j := place.Value.(*job)
	if b.running == maxHandlers || b.busy[j.key] || j.ctx.Err() != nil {
		return false
	}
	b.waiting.Remove(place)
	if b.running++; j.key != "" {
		b.busy[j.key] = true
	}
	go func() {
		defer b.release(j.key)
		j.done(j.run(j.ctx))
	}()
	return true
}

// release follows a handler's return, and not its timeout, since until then it could still undo the next call's work.
func (b *backend) release(key string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running--
	delete(b.busy, key)
	for place := b.waiting.Front(); place != nil && !b.launch(place); {
		place = place.Next()
	}
}
