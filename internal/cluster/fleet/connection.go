package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	// commandTimeout bounds each step of a command: the wait for a connection, dialling, writing and reading.
	commandTimeout = time.Second
	// startTimeout is how long a server that starts keeps trying, for a Redis that starts with it.
	startTimeout = 3 * time.Second
	poolSize     = 8
	// connectionLife retires a connection before a NAT or a load balancer forgets it without a word.
	connectionLife = 30 * time.Second
)

// CheckURL quotes no part of the URL, since a misplaced character can move the password into any of them.
func CheckURL(text string) error {
	_, err := parseURL(text)
	return err
}

func parseURL(text string) (*redis.Options, error) {
	var fault string
	u, err := url.Parse(text)
	switch scheme, _, _ := strings.Cut(strings.ToLower(text), "://"); {
	case scheme != "redis" && scheme != "rediss" && scheme != "unix":
		fault = "it does not begin with redis://, rediss:// or unix://"
	case err != nil || strings.Contains(text, "#") || strings.Contains(u.Path+u.RawQuery, "@"):
		fault = "it cannot be read; in a password, write / ? # % and spaces as %2F %3F %23 %25 and %20"
	case u.Scheme != "unix" && u.Hostname() == "":
		fault = "it has no host"
	default:
		options, err := redis.ParseURL(text)
		if err == nil {
			return options, nil
		}
		fault = "its database is not a number, or it has an unknown option"
	}
	return nil, fmt.Errorf("the Redis URL must look like redis://USER:PASSWORD@HOST:6379/0, but %s", fault)
}

// A connection is a client that fails fast. Its callers retry, each in its own way.
type connection struct {
	*redis.Client
	local atomic.Pointer[net.TCPAddr]
}

// The library has one logger for the process, which would write a line of its own format for each failed dial.
var silenceLibrary = sync.OnceFunc(logging.Disable)

func connect(ctx context.Context, text string) (*connection, error) {
	o, err := parseURL(text)
	if err != nil {
		return nil, err
	}
	silenceLibrary()
	o.DialTimeout, o.ReadTimeout, o.WriteTimeout, o.PoolTimeout = commandTimeout, commandTimeout, commandTimeout, commandTimeout
	o.MaxRetries, o.DialerRetries, o.PoolSize, o.ContextTimeoutEnabled = -1, 1, poolSize, true
	o.Protocol, o.DisableIdentity = 2, true
	o.ConnMaxLifetime, o.PipelinePoolSize = cmp.Or(o.ConnMaxLifetime, connectionLife), -1
	o.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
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
	if err := c.awaitAnswer(ctx); err != nil {
		_ = c.Close()
		return nil, fmt.Errorf("cannot use the Redis at %s: %s", o.Addr, c.describe(err))
	}
	return c, nil
}

func (c *connection) awaitAnswer(ctx context.Context) error {
	for deadline := time.Now().Add(startTimeout); ; {
		err := c.Ping(ctx).Err()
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
