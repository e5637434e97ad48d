package fleet

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/redis/go-redis/v9"
)

// A staleRetry sends a command again if the pool gave it a connection that had gone stale. The library checks
// an idle connection only without TLS, and its own retries would also repeat each timeout of a Redis that hangs.
// Every command of a fleet is safe to repeat.
type staleRetry struct{ client *redis.Client }

func (staleRetry) DialHook(next redis.DialHook) redis.DialHook { return next }

func (r staleRetry) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		return r.try(func() error { return next(ctx, cmd) })
	}
}

func (r staleRetry) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		return r.try(func() error { return next(ctx, cmds) })
	}
}

// try stops once a new connection has failed too. The pool drops each stale one as it fails.
func (r staleRetry) try(send func() error) (err error) {
	for range r.client.Options().PoolSize + 1 {
		reused := r.client.PoolStats().IdleConns > 0
		if err = send(); !reused || !isStale(err) {
			break
		}
	}
	return err
}

// isStale reports whether the other end has hung up, or has become a replica.
func isStale(err error) bool {
	if broken, ok := errors.AsType[*net.OpError](err); ok {
		return broken.Op != "dial" && !broken.Timeout()
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || redis.IsReadOnlyError(err)
}
