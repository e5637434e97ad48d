package fleet

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/internal/testkit/redistest"
)

func TestAMalformedURLIsExplainedWithoutItsPassword(t *testing.T) {
	for url, fault := range map[string]string{
		"4711@localhost:6379":              "does not begin with redis://",
		"http://:4711@localhost":           "does not begin with redis://",
		"redis://:4711@":                   "has no host",
		"redis://:4711":                    "has no host",
		"redis://:4711%zz@localhost":       "cannot be read",
		"redis://user:4711/x@localhost":    "write / ? #",
		"redis://user:4711#x@localhost":    "write / ? #",
		"redis://user:4711?x@localhost":    "write / ? #",
		"redis://:4711@localhost:port":     "cannot be read",
		"redis://localhost/4711x":          "database is not a number",
		"redis://localhost?password=4711x": "unknown option",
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

func TestAnErrorThatQuotesThePasswordIsSanitized(t *testing.T) {
	c := connection{Client: redis.NewClient(&redis.Options{Password: "sesame"})}
	defer func() { _ = c.Close() }()
	assert.Equal(t, "bad (hidden)", c.describe(errors.New("bad sesame")))
	assert.Equal(t, "ERR unknown command 'AUTH'", c.describe(errors.New("ERR unknown command 'AUTH', with args beginning with: 'ses")))
}
