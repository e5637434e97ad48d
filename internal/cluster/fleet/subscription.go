package fleet

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// A subscription is a connection of its own to one channel.
type subscription struct {
	*redis.PubSub
	channel string
}

// subscribe returns once Redis has confirmed, so no later message is missed.
func (f *Fleet) subscribe(ctx context.Context, channel string) (*subscription, error) {
	s := &subscription{f.redis.Subscribe(ctx), channel}
	err := s.Subscribe(ctx, channel)
	if err == nil {
		_, err = s.ReceiveTimeout(ctx, commandTimeout)
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// listen hands over each message until the context ends, and subscribes again whenever it must.
func (f *Fleet) listen(ctx context.Context, s *subscription, handle func(message string)) {
	for channel := s.channel; ; s, _ = f.subscribe(ctx, channel) {
		if s != nil {
			f.drain(ctx, s, handle)
		}
		if !pause(ctx, f.config.lease/25) {
			return
		}
	}
}

// drain returns when the connection breaks, or is silent even to pings.
func (f *Fleet) drain(ctx context.Context, s *subscription, handle func(message string)) {
	ctx, hangUp := context.WithCancel(ctx)
	var pinging sync.WaitGroup
	defer pinging.Wait()
	defer hangUp()
	pinging.Go(func() {
		defer func() { _ = s.Close() }() // which ends the wait below
		for pause(ctx, commandTimeout) {
			if s.Ping(ctx) != nil {
				return
			}
		}
	})
	for {
		received, err := s.ReceiveTimeout(ctx, 3*commandTimeout)
		if err != nil {
			return
		}
		if message, ok := received.(*redis.Message); ok {
			handle(message.Payload)
		}
	}
}
