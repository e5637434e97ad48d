package server

import (
	"cmp"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/testkit/logtest"
	"github.com/retick/retick/netsys"
)

type stick struct {
	DX   int8 `net:"min=-1,max=1"`
	Fire bool
}

type walker struct{ Body *components.Transform }

// walkers is a game in which a player's name can ask for a fault.
func walkers(g *netsys.Game) {
	netsys.Replicate[components.Transform](g)
	gun := netsys.NewWeapon(g, netsys.WeaponRules{Name: "gun", Range: 10})
	netsys.Predict(g, func(s netsys.Step, in stick, w walker) {
		w.Body.Position.X += s.Dt * float32(in.DX)
		if in.Fire {
			gun.Fire(s, geom.Vec3{}, geom.Vec3{X: 1})
		}
	})
	view := ecs.NewView[walker](g.World())
	g.OnJoin(func(p *netsys.Player) {
		e, w := view.Spawn()
		p.Control(e)
		if p.Data() == "far" {
			w.Body.Position.X = 1e30
		}
	})
	g.AddSystem(netsys.Gameplay, "faults", func(netsys.Tick) {
		for p := range g.Players() {
			if w, _ := view.Get(p.Controlled()); p.Data() == "panic" && w.Body.Position.X > 0 {
				panic("walked off the map")
			} else if p.Data() == "mistake" && w.Body.Position.X > 0 {
				game.Fail("a misuse of the engine")
			}
		}
	})
}

const (
	patience = 20 * time.Second
	glance   = 2 * time.Millisecond
)

// A rig is a server on loopback with its clients. All of it must be gone when the test ends.
type rig struct {
	*Server
	t       *testing.T
	clients []*client.Client
	log     logtest.Buffer
}

func local(config Config) Config {
	config.Listen, config.HTTP, config.TickRate = "127.0.0.1:0", "127.0.0.1:0", cmp.Or(config.TickRate, 60)
	if config.Setup == nil {
		config.Setup = walkers
	}
	return config
}

func checkLeaks(t *testing.T) {
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
}

func newRig(t *testing.T, config Config) *rig {
	t.Helper()
	checkLeaks(t)
	r := &rig{t: t}
	config.Logger = r.log.Logger(slog.LevelInfo)
	var err error
	r.Server, err = Start(local(config))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.Close()) })
	return r
}

func (r *rig) join(session, name string) *client.Client {
	r.t.Helper()
	c, err := client.Dial(r.t.Context(), r.URL(), client.Config{Setup: walkers, Session: session, Name: name})
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, c.Close()) })
	r.clients = append(r.clients, c)
	return c
}

// until runs the clients' frames until the condition holds.
func (r *rig) until(what string, holds func() bool) {
	r.t.Helper()
	frames, deadline := time.Tick(glance), time.Now().Add(patience)
	for !holds() {
		require.True(r.t, (<-frames).Before(deadline), "gave up waiting until %s", what)
		for _, c := range r.clients {
			c.Update()
		}
	}
}

func (r *rig) closedFor(c *client.Client) *client.Refusal {
	r.t.Helper()
	r.until("the client is closed", func() bool { return c.Status() == client.Closed })
	var refusal *client.Refusal
	require.ErrorAs(r.t, c.Err(), &refusal)
	return refusal
}

func (r *rig) stillPlays(c *client.Client) {
	r.t.Helper()
	seen := c.Stats().Snapshots
	r.until("more snapshots come", func() bool { return c.Stats().Snapshots > seen+10 && c.Status() == client.Playing })
	assert.Zero(r.t, c.Stats().Reconnects)
}

func (r *rig) request(method, path, body string) (status int, answer string) {
	r.t.Helper()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.URL()+path, strings.NewReader(body))
	require.NoError(r.t, err)
	request.Close = true
	request.SetBasicAuth("", r.config.OperatorKey)
	response, err := http.DefaultClient.Do(request)
	require.NoError(r.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(r.t, err)
	return response.StatusCode, string(text)
}

func fetch[T any](r *rig, method, path, body string) (v T) {
	r.t.Helper()
	status, answer := r.request(method, path, body)
	require.Equal(r.t, http.StatusOK, status, answer)
	require.NoError(r.t, json.Unmarshal([]byte(answer), &v))
	return v
}

func (r *rig) players() map[string]int {
	players := map[string]int{}
	for _, s := range fetch[[]sessionSummary](r, http.MethodGet, "/sessions", "") {
		players[s.Name] = s.Players
	}
	return players
}
