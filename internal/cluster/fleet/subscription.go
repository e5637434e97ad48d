package fleet

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/redis/go-redis/v9"
)

// A subscription is a connection of its own to one channel.
type subscription struct {
	*redis.PubSub
	channel string
	// echo is a second channel that nobody else listens to.
	echo string
}

// subscribe returns once Redis has confirmed, so no later message is missed.
func (f *Fleet) subscribe(ctx context.Context, channel string) (*subscription, error) {
	s := &subscription{f.redis.Subscribe(ctx), channel, f.prefix + "echo:" + rand.Text()}
	err := s.Subscribe(ctx, channel, s.echo)
	if err == nil {
		_, err = s.ReceiveTimeout(ctx, f.redis.Options().ReadTimeout)
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// listen hands over each message until the context ends, and subscribes again whenever it must.
func (f *Fleet) listen(ctx context.Context, s *subscription, handle func(message string)) {
	for s != nil {
		f.drain(ctx, s, handle)
		s = f.subscribeAgain(ctx, s.channel)
	}
}

// subscribeAgain returns nil if the context ends first.
func (f *Fleet) subscribeAgain(ctx context.Context, channel string) *subscription {
	defer f.unsubscribed.Add(-1)
	if f.unsubscribed.Add(1) == 1 && f.up.Load() && ctx.Err() == nil {
		f.log.Warn("a subscription is lost, as after a failover; subscribing again")
	}
	for pause(ctx, f.config.lease/25) {
		if s, err := f.subscribe(ctx, channel); err == nil {
			return s
		} else if ctx.Err() == nil && f.up.Load() {
			f.failed(err)
		}
	}
	return nil
}

// drain returns when the connection breaks, or no longer leads to the Redis that takes the commands. After a
// failover the old primary keeps its subscribers and answers their pings, so the test is a message to the echo.
func (f *Fleet) drain(ctx context.Context, s *subscription, handle func(message string)) {
	echoInterval := f.config.lease / 5 // a relay gives up on a host that it has not heard for a lease
	ctx, hangUp := context.WithCancel(ctx)
	var probing sync.WaitGroup
	defer probing.Wait()
	defer hangUp()
	probing.Go(func() {
		defer func() { _ = s.Close() }() // which ends the wait below
		for pause(ctx, echoInterval) {
			if listeners, err := f.redis.Publish(ctx, s.echo, "").Result(); err == nil && listeners == 0 {
				return
			}
		}
	})
	for {
		received, err := s.ReceiveTimeout(ctx, echoInterval+2*f.redis.Options().ReadTimeout)
		if err != nil {
			return
		}
		if message, ok := received.(*redis.Message); ok && message.Channel == s.channel {
			handle(message.Payload)
		}
	}
}
