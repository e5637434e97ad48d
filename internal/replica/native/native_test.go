package native

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	coins "github.com/retick/retick/examples/coins/game"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

func setUpCoins(g *game.Game) { coins.Setup((*netsys.Game)(g)) }

func serve(t *testing.T) Options {
	t.Helper()
	host, err := server.Start(server.Config{Setup: coins.Setup, MaxPlayers: 200, Listen: "127.0.0.1:0", HTTP: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, host.Close()) })
	g, err := game.New(game.Config{}, setUpCoins)
	require.NoError(t, err)
	return Options{Version: Version, Bindings: flat.NewCatalog(g.Schema()).Hash(), URL: host.URL()}
}

// await updates a client until it plays or has ended.
func await(l *Library, h Handle) (err error) {
	for err = errNotReady; errors.Is(err, errNotReady); time.Sleep(5 * time.Millisecond) {
		err = l.Use(h, func(c *Client) error {
			_, failure := c.Update()
			_, state := c.Flat()
			return errors.Join(failure, state)
		})
	}
	return err
}

func endingOf(t *testing.T, l *Library, options Options) *Failure {
	t.Helper()
	h, err := l.Connect(options)
	require.NoError(t, err)
	defer func() { assert.NoError(t, l.Close(h)) }()
	err = await(l, h)
	require.Error(t, err)
	return FailureOf(err)
}

func TestEachWayOfNotJoiningHasItsCode(t *testing.T) {
	options := serve(t)
	outdated := endingOf(t, &Library{Setup: setUpCoins, Version: "other"}, options)
	assert.Equal(t, Disconnected, outdated.Code)
	assert.Equal(t, "outdated", outdated.Reason)

	panicked := endingOf(t, &Library{Setup: func(*game.Game) { panic("no rules") }}, options)
	assert.Contains(t, panicked.Message, "no rules")

	gone := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer gone.Close()
	options.URL = gone.URL
	assert.Equal(t, "unreachable", endingOf(t, &Library{Setup: setUpCoins}, options).Reason)
}

func TestClosingDoesNotWaitForAServerThatSaysNothing(t *testing.T) {
	asked, closed := make(chan struct{}), make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		close(asked)
		<-closed
	}))
	defer silent.Close()
	defer close(closed)
	l := &Library{Setup: setUpCoins}
	h, err := l.Connect(Options{Version: Version, Bindings: 1, URL: silent.URL})
	require.NoError(t, err)
	<-asked
	c := l.clients[h]
	require.NoError(t, l.Close(h))
	assert.Contains(t, c.ending.Message, "context canceled")
	assert.Equal(t, BadHandle, FailureOf(l.Close(h)).Code)
}

func TestConnectingAndClosingLeavesNoGoroutineOrMemory(t *testing.T) {
	const atOnce = 50
	rounds := atOnce
	if workload.Full() {
		rounds = 1000
	}
	l, options := &Library{Setup: setUpCoins}, serve(t)
	before := goleak.IgnoreCurrent()
	cores := make([]weak.Pointer[replica.Client], rounds)
	var playing sync.WaitGroup
	for first := range atOnce {
		playing.Go(func() {
			for round := first; round < rounds; round += atOnce {
				h, err := l.Connect(options)
				assert.NoError(t, errors.Join(err, await(l, h), l.Use(h, func(c *Client) error {
					cores[round] = weak.Make(c.conn.Client.Core())
					return nil
				}), l.Close(h)))
			}
		})
	}
	playing.Wait()
	assert.NoError(t, goleak.Find(before, goleak.IgnoreAnyFunction("github.com/panjf2000/gnet/v2.(*eventloop).run")))
	assert.Empty(t, l.clients)
	for range 3 { // a Pinner has a finalizer, which keeps its client for one more collection
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	}
	for _, core := range cores {
		require.Nil(t, core.Value())
	}
}
