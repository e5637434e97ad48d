package fleet

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/cluster/relay"
)

const (
	// The outbox is common to all sessions. A message that does not fit is dropped, which relays see as a gap.
	maxQueued      = 4096
	maxQueuedBytes = 32 << 20
	// maxBatch is how many messages share a round trip.
	maxBatch = 256
	// maxUnread is how many messages wait for a relay. Beyond that they wait in Redis, which has a limit of its own.
	maxUnread = 16
	// relayPatience is how many leases a relay keeps its spectators waiting for Redis.
	relayPatience = 12
)

type outbox struct {
	queue chan streamMessage
	bytes atomic.Int64
}

type streamMessage struct {
	stream string
	body   []byte
}

// Publish queues a message for relays, and never waits.
func (f *Fleet) Publish(stream string, message []byte) {
	o, size := &f.outbox, int64(len(message))
	if o.bytes.Add(size) <= maxQueuedBytes && size <= relay.MaxMessage {
		select {
		case o.queue <- streamMessage{stream, message}:
			return
		default:
		}
	}
	o.bytes.Add(-size)
	f.metrics.unsent.Inc()
}

// sendOutbox goes on until the outbox is empty, since the last messages say why their sessions ended.
func (f *Fleet) sendOutbox() {
	for f.running.Err() == nil || len(f.outbox.queue) > 0 {
		select {
		case first := <-f.outbox.queue:
			batch := []streamMessage{first}
			for len(batch) < maxBatch && len(f.outbox.queue) > 0 {
				batch = append(batch, <-f.outbox.queue)
			}
			f.sendBatch(batch)
		case <-f.running.Done():
		}
	}
}

func (f *Fleet) sendBatch(batch []streamMessage) {
	ctx, pipe, size := context.Background(), f.redis.Pipeline(), 0
	for _, m := range batch {
		pipe.Publish(ctx, f.prefix+"stream:"+m.stream, m.body)
		size += len(m.body)
	}
	defer f.outbox.bytes.Add(-int64(size))
	if !f.up.Load() {
		f.metrics.unsent.Add(float64(len(batch)))
	} else if _, err := pipe.Exec(ctx); err != nil {
		f.failed(err)
		f.metrics.unsent.Add(float64(len(batch)))
		if f.running.Err() != nil {
			f.up.Store(false) // no heartbeat is left to do so, and each batch would wait in vain
		}
	} else {
		f.metrics.sent.Add(float64(len(batch)))
		f.metrics.sentBytes.Add(float64(size))
	}
}

// Watch subscribes to another server's session.
func (f *Fleet) Watch(ctx context.Context, name string, start bool) (relay.Source, <-chan []byte, error) {
	reply, err := f.route(ctx, letter{Kind: watchKind, Guest: extension.Guest{Session: name}, Start: start})
	if err != nil {
		return relay.Source{}, nil, err
	}
	if reply.Source == nil {
		return relay.Source{}, nil, f.malformedReply()
	}
	subscribed, err := f.subscribe(ctx, f.prefix+"stream:"+reply.Source.Stream)
	if err != nil {
		f.failed(err)
		return relay.Source{}, nil, cutOff()
	}
	messages := make(chan []byte, maxUnread)
	f.workers.Go(func() {
		defer close(messages)
		ctx, lost := context.WithCancel(ctx)
		var listening sync.WaitGroup
		listening.Go(func() { f.listen(ctx, subscribed, func(message string) { pass(ctx, message, messages) }) })
		f.renew(ctx, name, reply)
		lost()
		listening.Wait()
	})
	return *reply.Source, messages, nil
}

func pass(ctx context.Context, message string, to chan<- []byte) {
	select {
	// One byte too many is enough for the relay to drop it.
	case to <- []byte(message[:min(len(message), relay.MaxMessage+1)]):
	case <-ctx.Done():
	}
}

// renew tells the host that a relay still listens, and returns when the context ends or the session is lost. It
// asks the server that it began with, whoever owns the name by now.
func (f *Fleet) renew(ctx context.Context, name string, first letter) {
	// reachable is since when Redis has worked, and so since when the host's silence is the host's own.
	heard, reachable := time.Now(), time.Now()
	for pause(ctx, f.config.lease/5) {
		reply, err := letter{}, errOutage
		if f.up.Load() {
			reply, err = f.ask(ctx, first.From, letter{Kind: renewKind, Guest: extension.Guest{Session: name}})
		}
		switch {
		case err == nil && reply.Source != nil && reply.Source.Stream == first.Source.Stream:
			heard, reachable = time.Now(), time.Now()
			f.names.sight(name, first.URL)
		case errors.Is(err, errOutage):
			reachable = time.Now()
		case !errors.Is(err, errAgain):
			// The stream's own last message is on its way, and says more.
			pause(ctx, f.config.lease/5)
			return
		}
		if time.Since(reachable) > f.config.lease || time.Since(heard) > relayPatience*f.config.lease {
			return
		}
	}
}
