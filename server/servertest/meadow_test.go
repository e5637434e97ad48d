package servertest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// The meadow is the game that most tests here play. Each player walks an avatar from the origin, and
// whatever has a velocity drifts.

const (
	ms        = time.Millisecond
	walkSpeed = 6
)

type stick struct {
	DX, DZ int8       `net:"min=-1,max=1"`
	Lean   float32    `net:"min=-1,max=1"`
	Wheel  float32    `net:"sum,step=1,min=-10,max=10"`
	Tap    bool       `net:"or"`
	Fire   bool       `net:"trigger"`
	Aim    geom.Angle `net:"aim"`
}

type (
	avatar struct{ Player uint32 }
	label  struct {
		Number uint32
		Weight float32
	}
	leash  struct{ To ecs.Entity }
	secret struct{ Code uint16 }
	notice struct {
		Serial uint32
		About  ecs.Entity
	}
	walker struct {
		Body   *components.Transform
		Avatar *avatar
	}
	stone struct {
		Body  *components.Transform
		Label *label
	}
	drifter struct {
		Body     *components.Transform
		Velocity *components.Velocity
	}
)

// A taken is one step that the server ran.
type taken struct {
	stick
	number netsys.InputNumber
	tick   netsys.TickNumber
}

type meadow struct {
	*servertest.Server
	t       testing.TB
	notices *netsys.Event[notice]
	stones  *ecs.View[stone]
	steps   map[netsys.PlayerID][]taken
	hooks   []string
}

// declareMeadow is the game's set-up. The server's passes a meadow to take notes in, and a client's nil.
func declareMeadow(g *netsys.Game, m *meadow) {
	declareOpenMeadow(g, m)
	netsys.ReplicateToOwner[secret](g)
}

// declareOpenMeadow leaves out what is private.
func declareOpenMeadow(g *netsys.Game, m *meadow) {
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Acceleration](g)
	netsys.Replicate[components.Rotation](g)
	netsys.Replicate[components.Spin](g)
	netsys.Replicate[avatar](g)
	netsys.Replicate[label](g)
	netsys.Replicate[leash](g)
	notices := netsys.NewEvent[notice](g)
	netsys.Predict(g, func(s netsys.Step, in stick, w walker) {
		w.Body.Position = w.Body.Position.AddScaled(geom.Vec3{X: float32(in.DX), Z: float32(in.DZ)}, walkSpeed*s.Dt)
		if id := netsys.PlayerID(w.Avatar.Player); m != nil {
			m.steps[id] = append(m.steps[id], taken{in, s.Number, g.Now().Number})
		}
	})
	walkers, drifters := ecs.NewView[walker](g.World()), ecs.NewView[drifter](g.World())
	g.OnJoin(func(p *netsys.Player) {
		e, w := walkers.Spawn()
		w.Avatar.Player = uint32(p.ID())
		p.Control(e)
	})
	g.AddSystem(netsys.Movement, "drift", func(t netsys.Tick) {
		for _, d := range drifters.All() {
			d.Body.Position = d.Body.Position.AddScaled(d.Velocity.Linear, t.Dt)
		}
	})
	if m == nil {
		return
	}
	m.notices, m.stones = notices, ecs.NewView[stone](g.World())
	note := func(what string) func(*netsys.Player) {
		return func(p *netsys.Player) { m.hooks = append(m.hooks, fmt.Sprint(what, " ", p.ID())) }
	}
	g.OnJoin(note("join"))
	g.OnDisconnect(note("disconnect"))
	g.OnReconnect(note("reconnect"))
	g.OnLeave(note("leave"))
}

// newMeadow starts a session. The config's Setup, if any, adds to the game.
func newMeadow(t testing.TB, config servertest.Config, adjustments ...func(*sim.Config)) *meadow {
	t.Helper()
	m := &meadow{t: t, steps: map[netsys.PlayerID][]taken{}}
	more, notes := config.Setup, m
	config.Setup = func(g *netsys.Game) {
		declareMeadow(g, notes)
		if notes = nil; more != nil {
			more(g)
		}
	}
	m.Server = servertest.NewAdjusted(t, config, func(c *sim.Config) {
		for _, adjust := range adjustments {
			adjust(c)
		}
	})
	return m
}

// enter joins a client, and lets its clocks settle.
func (m *meadow) enter(over servertest.Link) *servertest.Client {
	m.t.Helper()
	c := m.Join(servertest.ClientConfig{Link: over})
	m.Run(time.Second)
	return c
}

// joinCore is Join with the simulator's settings. It calls prepare before the client's first frame.
func (m *meadow) joinCore(config sim.ClientConfig, prepare func(*sim.Client)) {
	m.t.Helper()
	c, err := m.Sim().Join(config)
	require.NoError(m.t, err)
	prepare(c)
	m.RunUntil(time.Minute, func() bool { return c.Status() == replica.Playing })
}

func (m *meadow) place(at geom.Vec3, number uint32) ecs.Entity {
	e, s := m.stones.Spawn()
	s.Body.Position, s.Label.Number = at, number
	return e
}

func (m *meadow) launch(from, velocity geom.Vec3) ecs.Entity {
	e := m.place(from, 0)
	give(m.World(), e, components.Velocity{Linear: velocity})
	return e
}

func (m *meadow) counts() session.Status { return m.Sim().Session.Status() }

func (m *meadow) core() *game.Game { return m.Sim().Session.Game() }

// countSteps is how many of a player's steps had such an input.
func (m *meadow) countSteps(c *servertest.Client, match func(taken) bool) (n int) {
	for _, step := range m.steps[c.Player()] {
		if match(step) {
			n++
		}
	}
	return n
}

// weighUpdates keeps the size of each datagram that the session sends from now on.
func (m *meadow) weighUpdates() *[]int {
	sizes := new([]int)
	m.Sim().OnSend = func(_ *sim.Client, datagram []byte) { *sizes = append(*sizes, len(datagram)) }
	return sizes
}

// cutOneWay loses what is sent through one pipe of a link for a while, and leaves the other as it is.
func (m *meadow) cutOneWay(pipe *netsim.Pipe, rtt, d time.Duration) {
	half := netsim.Link{Up: pipe, Down: &netsim.Pipe{}}
	half.Set(netsim.Config{RTT: rtt, Outages: []netsim.Outage{{Start: m.Now(), Length: d}}})
}

// intercept runs a tick, and takes all that is then on its way to a client off the link.
func (m *meadow) intercept(c *servertest.Client, system func(netsys.Tick)) (datagrams [][]byte) {
	m.Do(system)
	for {
		datagram, _, ok := c.Sim().Link.Down.Receive(m.Now() + time.Hour)
		if !ok {
			return datagrams
		}
		datagrams = append(datagrams, slices.Clone(datagram))
	}
}

// requireSameWorld checks, in a world at rest, that a client draws exactly what is relevant to it.
func (m *meadow) requireSameWorld(c *servertest.Client) {
	m.t.Helper()
	require.Equal(m.t, client.Playing, c.Status(), "%v", c.Err())
	player, seen := (*game.Player)(m.Player(c)), 0
	require.Equal(m.t, player.Controlled(), c.Controlled())
	for _, table := range m.core().State().World.Tables() {
		for _, id := range table.Entities() {
			e := ecs.Entity(id)
			require.Equal(m.t, m.Sim().Session.Pipeline().Relevance.Sees(player, e), c.World().Alive(e), "whether %v is there", e)
			if !m.Sim().Session.Pipeline().Relevance.Sees(player, e) {
				continue
			}
			seen++
			require.Equal(m.t, part[label](m.World(), e), part[label](c.World(), e), "%v", e)
			require.Equal(m.t, part[leash](m.World(), e), part[leash](c.World(), e), "%v", e)
			require.Equal(m.t, part[avatar](m.World(), e), part[avatar](c.World(), e), "%v", e)
			if m.Game().Owner(e) == m.Player(c) {
				require.Equal(m.t, part[secret](m.World(), e), part[secret](c.World(), e), "%v", e)
			} else {
				require.Nil(m.t, part[secret](c.World(), e), "%v", e)
			}
			require.InDelta(m.t, 0, spot(m.World(), e).Distance(spot(c.World(), e)), 0.01, "the place of %v", e)
		}
	}
	require.Equal(m.t, seen, c.World().Len(), "the client has entities that the server has not")
}

func part[C any](w *ecs.World, e ecs.Entity) *C { return ecs.NewComponent[C](w).Get(e) }

func give[C any](w *ecs.World, e ecs.Entity, value C) { ecs.NewComponent[C](w).Set(e, value) }

func strip[C any](w *ecs.World, e ecs.Entity) { ecs.NewComponent[C](w).Remove(e) }

// spot is where an entity is, or the origin if it is nowhere.
func spot(w *ecs.World, e ecs.Entity) geom.Vec3 {
	if body := part[components.Transform](w, e); body != nil {
		return body.Position
	}
	return geom.Vec3{}
}

func moveTo(w *ecs.World, e ecs.Entity, to geom.Vec3) { part[components.Transform](w, e).Position = to }

// film keeps an entity's X from each frame that shows it.
func film(c *servertest.Client, e ecs.Entity) *[]float32 {
	xs := new([]float32)
	c.OnFrame(func() {
		if c.World().Alive(e) {
			*xs = append(*xs, spot(c.World(), e).X)
		}
	})
	return xs
}

// strides is the least and the greatest change from one value to the next.
func strides(xs []float32) (least, most float32) {
	least, most = xs[1]-xs[0], xs[1]-xs[0]
	for i := 2; i < len(xs); i++ {
		least, most = min(least, xs[i]-xs[i-1]), max(most, xs[i]-xs[i-1])
	}
	return least, most
}

// readNotices keeps the serial of each notice that a client is shown.
func readNotices(c *servertest.Client) *[]uint32 {
	serials := new([]uint32)
	c.OnFrame(func() {
		for n := range client.Events[notice](c.Client) {
			*serials = append(*serials, n.Serial)
		}
	})
	return serials
}

func upTo(n int) (serials []uint32) {
	for i := range n {
		serials = append(serials, uint32(i))
	}
	return serials
}

// pacing is a bot that walks to and fro.
func pacing(c *client.Client, seed uint64) func() {
	return func() {
		turn := int8((c.ServerTime()+time.Duration(seed%1000)*ms)/time.Second%2)*2 - 1
		client.SetInput(c, stick{DX: turn})
	}
}

func requireRefusal(t *testing.T, c *servertest.Client, reason client.Reason, says string) {
	t.Helper()
	require.Equal(t, replica.Closed, c.Sim().Status())
	var refusal *client.Refusal
	require.ErrorAs(t, c.Err(), &refusal)
	require.Equal(t, reason, refusal.Reason, "%v", refusal)
	require.Contains(t, refusal.Detail, says)
}
