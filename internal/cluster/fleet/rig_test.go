package fleet

import (
	"cmp"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/cluster/extension"
	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/internal/testkit/redistest"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server"
)

const (
	testLease = 2 * time.Second
	testDelay = 300 * time.Millisecond
	// patience only turns a hang into a failure.
	patience = 30 * time.Second
)

type drifter struct{ Body *components.Transform }

// finish ends a game of drifters with that score for each player, and is told to all as an event.
type finish struct{ Score int32 }

// drifters moves each player's entity by itself, so that every tick has news.
func drifters(g *netsys.Game) {
	netsys.Replicate[components.Transform](g)
	view, orders, finished := ecs.NewView[drifter](g.World()), netsys.NewMessage[finish](g), netsys.NewEvent[finish](g)
	g.OnJoin(func(p *netsys.Player) {
		e, _ := view.Spawn()
		p.Control(e)
	})
	g.AddSystem(netsys.Gameplay, "drift", func(t netsys.Tick) {
		for _, d := range view.All() {
			d.Body.Position.X += t.Dt
		}
		for order := range orders.All() {
			scores := map[string]int64{}
			for p := range g.Players() {
				scores[p.Account()] = int64(order.Score)
			}
			finished.Broadcast(order)
			g.End(netsys.Result{Scores: scores})
		}
	})
}

// A node is a server with its part of the fleet.
type node struct {
	*server.Server
	t     *testing.T
	fleet *Fleet
	stop  func()
	log   logtest.Buffer
}

// An address leads to a Redis.
type address interface{ URL() string }

func startNode(t *testing.T, r address, config server.Config) *node {
	t.Helper()
	return startGame(t, r, "drifters", config)
}

func startGame(t *testing.T, r address, g string, config server.Config) *node {
	t.Helper()
	n := &node{t: t}
	config.Listen, config.HTTP, config.SpectatorDelay = cmp.Or(config.Listen, "127.0.0.1:0"), "127.0.0.1:0", cmp.Or(config.SpectatorDelay, testDelay)
	if config.Logger = n.log.Logger(slog.LevelDebug); config.Setup == nil {
		config.Setup = drifters
	}
	var err error
	n.fleet, err = Connect(t.Context(), Config{URL: r.URL(), Game: g, Guests: config.TokenKeys == nil, Logger: config.Logger, lease: testLease})
	require.NoError(t, err)
	n.fleet.Plug(extension.Of(&config))
	n.Server, err = server.Start(config)
	require.NoError(t, err)
	n.stop = sync.OnceFunc(func() {
		assert.NoError(t, n.Close())
		n.fleet.Close()
		assert.NotContains(t, n.log.String(), redistest.Password)
	})
	t.Cleanup(n.stop)
	return n
}

// pair starts a Redis and two servers alike, of which the first hosts "cup".
func pair(t *testing.T, config server.Config) (r *redistest.Redis, host, other *node) {
	t.Helper()
	r = redistest.Start(t)
	host, other = startNode(t, r, config), startNode(t, r, config)
	require.NoError(t, host.StartSession(t.Context(), "cup", nil))
	return r, host, other
}

func (n *node) addr() string { return n.UDPAddr().String() }

func (n *node) request(method, path, body string) (status int, answer string) {
	request, _ := http.NewRequestWithContext(n.t.Context(), method, n.URL()+path, strings.NewReader(body))
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

func fetch[T any](n *node, method, path, body string) (v T) {
	n.t.Helper()
	status, answer := n.request(method, path, body)
	if assert.Equal(n.t, http.StatusOK, status, answer) {
		assert.NoError(n.t, json.Unmarshal([]byte(answer), &v))
	}
	return v
}

// leadsTo is the address in a player's ticket for a session.
func (n *node) leadsTo(session string) string {
	n.t.Helper()
	return fetch[extension.Invitation](n, http.MethodPost, "/join", `{"session": "`+session+`"}`).Addr
}

type listed struct {
	Name, Addr          string
	Players, Spectators int
}

// lists waits until GET /sessions has just these, beside each server's main.
func (n *node) lists(want ...listed) {
	n.t.Helper()
	require.EventuallyWithT(n.t, func(c *assert.CollectT) {
		var got []listed
		for _, s := range fetch[[]listed](n, http.MethodGet, "/sessions", "") {
			if s.Name != extension.Main {
				got = append(got, s)
			}
		}
		assert.ElementsMatch(c, want, got)
	}, patience, 50*time.Millisecond)
}

func (n *node) metric(name string) float64 {
	_, text := n.request(http.MethodGet, "/metrics", "")
	line := regexp.MustCompile(`(?m)^retick_` + name + ` (.*)$`).FindStringSubmatch(text)
	if !assert.NotNil(n.t, line, name) {
		return 0
	}
	value, _ := strconv.ParseFloat(line[1], 64)
	return value
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, patience, 25*time.Millisecond, "gave up waiting until "+what)
}

func (n *node) awaitRedis(up bool) {
	n.t.Helper()
	until(n.t, "the heartbeat has noticed", func() bool { return n.fleet.up.Load() == up })
}

// A visitor is a client that runs its own frames.
type visitor struct {
	t        *testing.T
	mu       sync.Mutex
	client   *client.Client
	finishes []finish
}

func (n *node) dial(config client.Config) (*client.Client, error) {
	config.Setup = drifters
	return client.Dial(n.t.Context(), n.URL(), config)
}

func (n *node) play(session, name string) *visitor {
	n.t.Helper()
	c, err := n.dial(client.Config{Session: session, Name: name})
	require.NoError(n.t, err)
	return visit(n.t, c)
}

func (n *node) watchCup() *visitor {
	n.t.Helper()
	c, err := n.dial(client.Config{Session: "cup", Spectate: true})
	require.NoError(n.t, err)
	return visit(n.t, c)
}

func visit(t *testing.T, c *client.Client) *visitor {
	v := &visitor{t: t, client: c}
	var running sync.WaitGroup
	running.Go(func() {
		for pause(t.Context(), 20*time.Millisecond) {
			v.mu.Lock()
			c.Update()
			for event := range client.Events[finish](c) {
				v.finishes = append(v.finishes, event)
			}
			v.mu.Unlock()
		}
	})
	t.Cleanup(func() {
		running.Wait()
		assert.Zero(t, c.Stats().ChecksumMismatches)
		assert.NoError(t, c.Close())
	})
	return v
}

func read[T any](v *visitor, get func(*client.Client) T) T {
	v.mu.Lock()
	defer v.mu.Unlock()
	return get(v.client)
}

func (v *visitor) stats() client.Stats { return read(v, (*client.Client).Stats) }

// goesOn waits for more snapshots over the connection that it began with.
func (v *visitor) goesOn() {
	v.t.Helper()
	seen := v.stats().Snapshots
	until(v.t, "more snapshots come", func() bool {
		return v.stats().Snapshots > seen+5 && read(v, (*client.Client).Status) == client.Playing
	})
	assert.Zero(v.t, v.stats().Reconnects)
}

func (v *visitor) sees(drifters int) {
	v.t.Helper()
	until(v.t, "the players are seen", func() bool {
		return read(v, func(c *client.Client) int { return ecs.NewView[drifter](c.World()).Len() }) == drifters
	})
}

func (v *visitor) closedFor() *client.Refusal {
	v.t.Helper()
	until(v.t, "the client is closed", func() bool { return read(v, (*client.Client).Status) == client.Closed })
	return refusalOf(v.t, read(v, (*client.Client).Err))
}

func refusalOf(t *testing.T, err error) (refusal *client.Refusal) {
	t.Helper()
	require.ErrorAs(t, err, &refusal)
	return refusal
}
