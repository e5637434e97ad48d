package servertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

// fogWall stands 3 m in front of the origin, and reaches from far to the left to 20 m to the right.
func fogWall() geom.Box {
	return geom.Box{Min: geom.Vec3{X: -200, Y: -1, Z: -3.2}, Max: geom.Vec3{X: 20, Y: 5, Z: -3}}
}

func newFog(t *testing.T, seed uint64) *meadow {
	return newMeadow(t, servertest.Config{Seed: seed, SpectatorDelay: 100 * ms, Setup: func(g *netsys.Game) {
		g.SetVisibility(systems.LineOfSight(g, systems.Sight{Level: geom.NewBoxes(fogWall())}))
	}})
}

func (m *meadow) teleport(e ecs.Entity, to geom.Vec3) {
	moveTo(m.World(), e, to)
	m.Game().Teleport(e)
}

// decode reads every bit as a cheat would, with none of the client's drawing. It lists all that each
// packet says, and the entities and events apart.
func (w *wiretap) decode(t *testing.T, g *game.Game) (said []string, entities map[uint32]bool, events int) {
	schema, rate := g.Schema().Clone(), g.Terms().Rate
	channel, decoder := reliable.New(reliable.Config{}), snapshot.NewDecoder(schema, rate, snapshot.ForClients(0))
	exacts, exact := wire.NewExactRing(rate, g.Rules().Exact.Words), make([]int32, g.Rules().Exact.Words)
	entities = map[uint32]bool{}
	for _, payload := range w.payloads {
		rest, err := channel.Read(payload)
		require.NoError(t, err)
		for message, ok := channel.Next(); ok; message, ok = channel.Next() {
			said, events = append(said, string(message)), events+1
		}
		r := bitio.NewReader(rest)
		head := wire.ReadUpdateHead(&r, 0, 0)
		require.True(t, exacts.Read(&r, &head, exact))
		exacts.Keep(head.Tick, exact)
		coverage, err := decoder.Read(&r, head.Tick, head.Age)
		require.NoError(t, err)
		tail := wire.ReadUpdateTail(&r, g.Rules().TailParts())
		require.Less(t, r.Left(), 8, "nothing follows the tail")
		said = append(said, fmt.Sprint(head, exact, coverage, tail))
		for _, u := range decoder.Commit(max(head.Tick-rate.Baselines(), history.Tick(0))) {
			said, entities[u.Index] = append(said, fmt.Sprint(u.Index, decoder.Tracks[u.Index].Newest())), true
		}
	}
	return said, entities, events
}

// stalk plays a match in which an enemy stays behind the wall, and returns what the other player was sent.
func stalk(t *testing.T, enemyActs func(m *meadow, enemy *servertest.Client)) (*meadow, *wiretap, ecs.Entity) {
	m := newFog(t, 1)
	enemy := m.enter(servertest.Link{})
	m.teleport(enemy.Controlled(), geom.Vec3{Z: -10})
	m.launch(geom.Vec3{X: 2}, geom.Vec3{Z: 1})
	tap := m.enterTapped(netsim.Config{RTT: 80 * ms}, pacing)
	for range 100 {
		m.Do(func(netsys.Tick) { enemyActs(m, enemy) })
	}
	return m, tap, enemy.Controlled()
}

func TestPacketsHoldNothingOfAHiddenEnemy(t *testing.T) {
	_, idle, _ := stalk(t, func(*meadow, *servertest.Client) {})
	m, busy, hidden := stalk(t, func(m *meadow, enemy *servertest.Client) {
		tick, e := m.Game().Now().Number, enemy.Controlled()
		client.SetInput(enemy.Client, stick{DX: int8(tick/10%2*2 - 1)})
		give(m.World(), e, label{Number: uint32(tick)})
		m.notices.SendAbout(e, notice{About: e})
		if tick%20 == 0 {
			shot := m.place(geom.Vec3{Z: -12}, 0)
			m.notices.SendAbout(shot, notice{About: shot})
			m.teleport(e, geom.Vec3{Z: -20})
		}
	})

	said, entities, events := busy.decode(t, m.core())
	assert.Len(t, entities, 2, "its own, and the stone on its side")
	assert.NotContains(t, entities, hidden.Index())
	assert.Zero(t, events)
	saidIdle, _, _ := idle.decode(t, m.core())
	assert.Greater(t, len(said), 200)
	assert.Equal(t, saidIdle, said, "no decoded value depends on what the enemy did")
}

func TestWiretapFindsAnEnemyInPlainSight(t *testing.T) {
	m, tap, enemy := stalk(t, func(m *meadow, enemy *servertest.Client) {
		moveTo(m.World(), enemy.Controlled(), geom.Vec3{Z: 10})
		m.notices.SendAbout(enemy.Controlled(), notice{})
	})
	_, entities, events := tap.decode(t, m.core())
	assert.Contains(t, entities, enemy.Index())
	assert.Greater(t, events, 80)
}

func TestEventAboutAnEntityGoesToThoseWhoSeeIt(t *testing.T) {
	front, back := geom.Vec3{Z: 5}, geom.Vec3{Z: -15}
	tell := func(m *meadow, e ecs.Entity) { m.notices.SendAbout(e, notice{}) }
	for name, test := range map[string]struct {
		act  func(m *meadow, e ecs.Entity)
		want []int
	}{
		"that stays":             {tell, []int{0, 2}},
		"that is then despawned": {func(m *meadow, e ecs.Entity) { tell(m, e); m.World().Despawn(e) }, []int{0, 2, 3}},
		"that was despawned":     {func(m *meadow, e ecs.Entity) { m.World().Despawn(e); tell(m, e) }, []int{0, 2, 3}},
		"that then teleports":    {func(m *meadow, e ecs.Entity) { tell(m, e); m.teleport(e, back) }, []int{0, 2}},
		"that has teleported":    {func(m *meadow, e ecs.Entity) { m.teleport(e, back); tell(m, e) }, []int{1, 2}},
		"that is new":            {func(m *meadow, _ ecs.Entity) { tell(m, m.place(back, 0)) }, []int{1, 2}},
		"that lasts no tick": {func(m *meadow, _ ecs.Entity) {
			e := m.place(back, 0)
			tell(m, e)
			m.World().Despawn(e)
		}, []int{1, 2, 3}},
		"that never was": {func(m *meadow, _ ecs.Entity) { tell(m, 0) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			// One player on each side, a spectator of all, and one who follows a third player far away.
			m := newFog(t, 1)
			watch := servertest.ClientConfig{Spectate: true}
			clients := []*servertest.Client{m.Join(servertest.ClientConfig{}), m.Join(servertest.ClientConfig{}), m.Join(watch), m.Join(watch)}
			far := m.Join(servertest.ClientConfig{})
			m.teleport(clients[1].Controlled(), geom.Vec3{Z: -10})
			m.teleport(far.Controlled(), geom.Vec3{X: 300})
			clients[3].Follow(far.Player())
			e, heard := m.place(front, 0), map[*servertest.Client]*[]uint32{}
			for _, c := range clients {
				heard[c] = readNotices(c)
			}
			m.Run(500 * ms)
			m.Do(func(netsys.Tick) { test.act(m, e) })
			m.Run(500 * ms)
			assert.Equal(t, test.want, whoOf(clients, func(c *servertest.Client) bool { return len(*heard[c]) > 0 }))
		})
	}
}

func TestEnemyIsDrawnBeforeItComesRoundTheCorner(t *testing.T) {
	met := 0
	for seed := range uint64(24) {
		m, random := newFog(t, seed+1), geom.NewRand(seed)
		c := m.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 200 * ms}})
		enemy := m.place(geom.Vec3{X: random.Range(2, 12), Z: random.Range(-20, -4)}, 0)
		m.teleport(c.Controlled(), geom.Vec3{X: random.Range(2, 10), Z: random.Range(-2.5, 10)})
		m.Run(time.Second + time.Duration(random.IntN(250))*ms)
		require.False(t, c.World().Alive(enemy), "seed %d", seed)

		// The player runs for the corner, or the enemy does, or both.
		if seed%3 != 0 {
			client.SetInput(c.Client, stick{DX: 1})
		}
		if seed%3 != 1 {
			enemy = m.launch(spot(m.World(), enemy), geom.Vec3{X: walkSpeed})
		}
		inRange := func() bool { return spot(m.World(), enemy).Distance(spot(c.World(), c.Controlled())) < 45 }
		m.RunUntil(time.Minute, func() bool {
			// A client draws the enemy in the past, which is at least half a round trip ago.
			at, eye := spot(m.World(), enemy), spot(c.World(), c.Controlled()).Add(geom.Vec3{Y: 1.7})
			if seed%3 != 1 {
				at.X -= 0.1 * walkSpeed
			}
			_, blocked := fogWall().Sweep(eye, at.Add(geom.Vec3{X: 0.4, Y: 1}).Sub(eye), geom.Vec3{})
			return !blocked || !inRange()
		})
		if inRange() {
			met++
			assert.True(t, c.World().Alive(enemy), "seed %d", seed)
		}
	}
	assert.Greater(t, met, 15)
}

func TestLineOfSightShowsTeammatesAndNothingThroughAThinWall(t *testing.T) {
	m := newFog(t, 1)
	c := m.enter(servertest.Link{})
	m.teleport(c.Controlled(), geom.Vec3{Z: -2.6})
	friend, foe, near := m.place(geom.Vec3{Z: -3.6}, 0), m.place(geom.Vec3{X: 1, Z: -3.6}, 0), m.place(geom.Vec3{Z: 4}, 0)
	m.Player(c).SetTeam(1)
	m.Game().SetTeam(friend, 1)
	shown := func() []bool {
		m.Run(time.Second)
		return []bool{c.World().Alive(friend), c.World().Alive(foe), c.World().Alive(near)}
	}
	assert.Equal(t, []bool{true, false, true}, shown())
	m.Player(c).Control(0)
	assert.Equal(t, []bool{true, false, false}, shown(), "with no viewpoint")
}
