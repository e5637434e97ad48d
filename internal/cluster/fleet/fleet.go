package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/retick/retick/internal/cluster/extension"
)

// Config describes one server's part.
type Config struct {
	// URL may hold a password, and is never logged.
	URL string
	// Game keeps the keys of different games apart.
	Game string
	// Guests says that the server takes them. They have a leaderboard apart from a backend's accounts.
	Guests bool
	Logger *slog.Logger

	// lease is the constant of that name, unless a test shortens it.
	lease time.Duration
}

// lease is how long a server and its names outlast its last heartbeat. Every other wait is a part of it.
const lease = 5 * time.Second

// A Fleet is an extension.Fleet and a leaderboard.Board.
type Fleet struct {
	config Config
	redis  *connection
	log    *slog.Logger
	id     string
	// prefix begins the keys of this kind of server. It is set with host, by Attach.
	prefix string
	host   extension.Host

	// up says that the last heartbeat went through. While it is unset, no request waits for Redis.
	up atomic.Bool
	// unsubscribed counts the subscriptions that are lost and not yet made again.
	unsubscribed atomic.Int64
	// news hurries the next heartbeat.
	news chan struct{}

	names     names
	questions questions
	outbox    outbox
	listing   cached[[]extension.Load]
	board     board
	metrics   metrics

	running context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
}

// Connect fails unless Redis answers, so that a wrong address or password shows at once.
func Connect(ctx context.Context, config Config) (*Fleet, error) {
	config.lease = cmp.Or(config.lease, lease)
	conn, err := connect(ctx, config)
	if err != nil {
		return nil, err
	}
	f := &Fleet{
		config: config, redis: conn, id: rand.Text(), log: config.Logger.With("redis", conn.Options().Addr), news: make(chan struct{}, 1),
		names:     names{held: map[string]bool{}, sightings: map[string]sighting{}},
		questions: questions{answering: make(chan struct{}, maxAnswering), waiting: map[string]chan letter{}},
		outbox:    outbox{queue: make(chan streamMessage, maxQueued)},
	}
	f.board.init(config)
	f.metrics.init(func() bool { return f.up.Load() && f.unsubscribed.Load() == 0 })
	f.running, f.stop = context.WithCancel(context.Background())
	return f, nil
}

// Plug has a server that is yet to start use the fleet.
func (f *Fleet) Plug(points *extension.Points) {
	points.Fleet, points.Board, points.Metrics = f, f, append(points.Metrics, f.metrics.all...)
}

// Attach returns once the other servers can find and ask this one.
func (f *Fleet) Attach(host extension.Host, kind string) error {
	// Channels are common to all of a Redis's databases, so the number is a part of the kind.
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %s", f.redis.Options().DB, kind))
	f.host, f.prefix = host, fmt.Sprintf("retick:%s:%x:", f.config.Game, sum[:6])
	inbox, err := f.subscribe(f.running, f.prefix+"inbox:"+f.id)
	if err == nil {
		f.workers.Go(func() { f.listen(f.running, inbox, f.receive) })
		err = f.beat(host.Load(f.redis.ownHost()), true)
	}
	if err != nil {
		return fmt.Errorf("cannot use the Redis at %s: %s", f.redis.Options().Addr, f.redis.describe(err))
	}
	f.up.Store(true)
	f.workers.Go(f.keepListed)
	f.workers.Go(f.sendOutbox)
	f.workers.Go(f.sendResults)
	f.log.Info("joined the fleet", "keys", f.prefix+"*", "addr", host.Load(f.redis.ownHost()).Addr)
	return nil
}

// Close follows the server's. It sends what is queued if Redis takes it, and frees this server's names at once.
func (f *Fleet) Close() {
	f.stop()
	f.workers.Wait()
	if f.host != nil && f.up.Load() {
		_ = f.redis.Del(context.Background(), f.prefix+"server:"+f.id).Err() // it expires anyway
	}
	_ = f.redis.Close()
}

// failed counts an error of Redis's, and has the heartbeat find out whether it is an outage.
func (f *Fleet) failed(err error) {
	f.metrics.errors.Inc()
	f.log.Debug("a command failed", "error", f.redis.describe(err))
	f.hurry()
}

func (f *Fleet) hurry() {
	select {
	case f.news <- struct{}{}:
	default:
	}
}

// run calls a script. Each takes the prefix and this server's id first, and makes its keys from those.
func (f *Fleet) run(ctx context.Context, script *redis.Script, args ...any) *redis.Cmd {
	return script.Run(ctx, f.redis, nil, append([]any{f.prefix, f.id, f.config.lease.Milliseconds()}, args...)...)
}

// pause reports false if the context ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
