package fleet

import (
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/server"
)

func TestAMalformedURLIsExplainedWithoutItsPassword(t *testing.T) {
	for url, fault := range map[string]string{
		"4711@localhost:6379":                          "does not begin with redis://",
		"http://:4711@localhost":                       "does not begin with redis://",
		"redis://:4711@":                               "has no host",
		"redis://:4711":                                "has no host",
		"redis://:4711%zz@localhost":                   "cannot be read",
		"redis://user:4711/x@localhost":                "write / ? #",
		"redis://user:4711#x@localhost":                "write / ? #",
		"redis://user:4711?x@localhost":                "write / ? #",
		"redis://:4711@localhost:port":                 "cannot be read",
		"redis://localhost/4711x":                      "database is not a number",
		"redis://localhost?password=4711x":             "unknown option",
		"redis://localhost?db=1;x=4711":                "options cannot be read",
		"redis://:4711@localhost?read_timeout=-1":      "read_timeout must be above 0",
		"redis://:4711@localhost?pipeline_pool_size=2": "pipeline_pool_size would have no effect",
	} {
		err := CheckURL(url)
		require.ErrorContains(t, err, fault, url)
		assert.NotContains(t, err.Error(), "4711")
	}
	for _, url := range []string{"redis://localhost", "rediss://user:p%2Fw@localhost:6380/2", "redis://:p@w@[::1]", "unix:///run/redis.sock"} {
		assert.NoError(t, CheckURL(url))
	}
}

func TestARedisThatRefusesOrIsAbsentStopsTheStart(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	try := func(url string) string {
		_, err := Connect(t.Context(), Config{URL: url, Logger: slog.New(slog.DiscardHandler)})
		require.ErrorContains(t, err, "cannot use the Redis at "+r.Options().Addr)
		assert.NotContains(t, err.Error(), redistest.Password)
		return err.Error()
	}
	assert.Contains(t, try(strings.Replace(r.URL(), "@", "x@", 1)), "WRONGPASS")
	assert.Contains(t, try("redis://"+r.Options().Addr), "NOAUTH")
	assert.Contains(t, try(r.URL()+"/99"), "out of range")
	r.Kill()
	assert.Contains(t, try(r.URL()), "dial tcp")
}

func TestARedisClusterStopsTheStart(t *testing.T) {
	t.Parallel()
	_, err := Connect(t.Context(), Config{URL: redistest.StartCluster(t).URL(), Logger: slog.New(slog.DiscardHandler)})
	assert.ErrorContains(t, err, "Redis Cluster is not supported")
}

func TestACertificateThatNoAuthoritySignedStopsTheStart(t *testing.T) {
	t.Parallel()
	url := strings.TrimSuffix(redistest.StartTLS(t).URL(), "?skip_verify=true")
	_, err := Connect(t.Context(), Config{URL: url, Logger: slog.New(slog.DiscardHandler)})
	assert.ErrorContains(t, err, "failed to verify certificate")
}

type tunedURL string

func (u tunedURL) URL() string { return string(u) }

func TestOptionsInTheURLAreHonoured(t *testing.T) {
	t.Parallel()
	r := redistest.Start(t)
	tuned := tunedURL(r.URL() + "?read_timeout=2s&dial_timeout=3&pool_size=3&protocol=3&max_retries=2&max_conn_age=1m&client_name=eu1")
	host, other := startNode(t, tuned, server.Config{}), startNode(t, tuned, server.Config{})
	o := host.fleet.redis.Options()
	assert.Equal(t, []time.Duration{2 * time.Second, 3 * time.Second, time.Minute, commandTimeout}, []time.Duration{o.ReadTimeout, o.DialTimeout, o.ConnMaxLifetime, o.WriteTimeout})
	assert.Equal(t, []int{3, 3, 2}, []int{o.PoolSize, o.Protocol, o.MaxRetries})
	assert.Contains(t, r.ClientList(t.Context()).Val(), "name=eu1")

	require.NoError(t, host.StartSession(t.Context(), "cup", nil))
	other.play("cup", "Ada")
	other.watchCup().sees(1)
	other.lists(listed{"cup", host.addr(), 1, 1})
}

func TestAnErrorThatQuotesThePasswordIsSanitized(t *testing.T) {
	c := connection{Client: redis.NewClient(&redis.Options{Password: "sesame"})}
	defer func() { _ = c.Close() }()
	assert.Equal(t, "bad (hidden)", c.describe(errors.New("bad sesame")))
	assert.Equal(t, "ERR unknown command 'AUTH'", c.describe(errors.New("ERR unknown command 'AUTH', with args beginning with: 'ses")))
}
