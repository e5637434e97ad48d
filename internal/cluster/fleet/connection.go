package fleet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// startTimeout is how long a server that starts keeps trying, for a Redis that starts with it.
const startTimeout = 3 * time.Second

// A connection is a client that fails fast. Its callers retry, each in its own way.
type connection struct {
	*redis.Client
	local atomic.Pointer[net.TCPAddr]
}

// The library has one logger for the process, which would write a line of its own format for each failed dial.
var silenceLibrary = sync.OnceFunc(logging.Disable)

func connect(ctx context.Context, config Config) (*connection, error) {
	o, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	silenceLibrary()
	c, dial := &connection{}, redis.NewDialer(o)
	o.Dialer = func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err == nil {
			local, _ := conn.LocalAddr().(*net.TCPAddr)
			c.local.Store(local)
		}
		return conn, err
	}
	c.Client = redis.NewClient(o)
	c.AddHook(staleRetry{c.Client})
	if err := c.awaitAnswer(ctx, config.Game); err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("cannot use the Redis at %s: %s", o.Addr, c.describe(err))
	}
	return c, nil
}

// awaitAnswer asks for keys of two slots, which a Redis Cluster refuses. INFO would tell too, but an ACL often forbids it.
func (c *connection) awaitAnswer(ctx context.Context, game string) error {
	for deadline := time.Now().Add(startTimeout); ; {
		err := c.Exists(ctx, "retick:"+game+":{a}", "retick:"+game+":{b}").Err()
		if redis.HasErrorPrefix(err, "CROSSSLOT") || redis.IsClusterDownError(err) {
			return errors.New("it is in cluster mode, and Redis Cluster is not supported; use one primary, with or without replicas")
		}
		_, refused := errors.AsType[redis.Error](err)
		if err == nil || refused && !redis.IsLoadingError(err) || time.Now().After(deadline) || !pause(ctx, startTimeout/6) {
			return err
		}
	}
}

// describe makes an error fit for a log. A Redis that does not know a command quotes its arguments.
func (c *connection) describe(err error) string {
	text := err.Error()
	if password := c.Options().Password; password != "" {
		text, _, _ = strings.Cut(strings.ReplaceAll(text, password, "(hidden)"), ", with args beginning with")
	}
	return fmt.Sprintf("%.300s", text)
}

// ownHost is this machine's address on the way to Redis, which is the likeliest that other machines can reach.
func (c *connection) ownHost() string {
	if local := c.local.Load(); local != nil {
		return local.IP.String()
	}
	return "127.0.0.1"
}
