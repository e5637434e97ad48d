package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

// A quarry is a meadow with solids, in which the fog of war hides every stone numbered hiddenStone.
type quarry struct {
	*meadow
	giant components.Hitboxes
}

const hiddenStone = 13

var (
	crateHalf  = geom.Vec3{X: 1, Y: 1, Z: 1}
	bridgeHalf = geom.Vec3{X: 100, Y: 0.5, Z: 4}
	// aside is out of the radius and the view of a player at the origin, whom a bridge there reaches.
	aside = geom.Vec3{X: 98, Y: -0.5}
)

func newQuarry(t *testing.T) *quarry {
	q := &quarry{}
	q.meadow = newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[components.Solid](g)
		netsys.Replicate[components.Flags](g)
		netsys.Predict(g, func(s netsys.Step, in components.Input, w systems.Walker) {
			systems.Movement{}.Walk(s.Dt, s.Level, in, w)
		})
		q.giant = netsys.NewHitboxes(g, netsys.Part{Name: "body", Shape: geom.Sphere(geom.Vec3{}, 60)})
		g.SetVisibility(func(_ *netsys.Player, e ecs.Entity) bool {
			l := part[label](g.World(), e)
			return l == nil || l.Number != hiddenStone
		})
	}})
	return q
}

func (q *quarry) solid(at, half geom.Vec3, number uint32) ecs.Entity {
	e := q.place(at, number)
	give(q.World(), e, components.Solid{Half: half})
	return e
}

// stand gives a player a stock walker to control, and lets it land.
func (q *quarry) stand(c *servertest.Client, at geom.Vec3) ecs.Entity {
	e, w := ecs.NewView[systems.Walker](q.World()).Spawn()
	w.Body.Position = at
	q.Player(c).Control(e)
	q.Run(2 * time.Second)
	return e
}

// sends reports whether an entity is relevant to a player as of the last tick.
func (q *quarry) sends(c *servertest.Client, e ecs.Entity) bool {
	return q.Sim().Session.Pipeline().Relevance.Sees((*game.Player)(q.Player(c)), e)
}

// inEveryPhase runs a test at each tick of the period at which a player is evaluated.
func inEveryPhase(t *testing.T, test func(q *quarry, c *servertest.Client)) {
	for phase := range 5 {
		q := newQuarry(t)
		c := q.enter(servertest.Link{})
		q.RunTicks(phase)
		test(q, c)
	}
}

func TestLargeEntityIsRelevantByItsExtent(t *testing.T) {
	q := newQuarry(t)
	giant := q.place(aside, 0)
	give(q.World(), giant, q.giant)
	entities := map[string]struct {
		ecs.Entity
		player, spectator bool
	}{
		"a bridge underfoot":      {q.solid(aside, bridgeHalf, 0), true, true},
		"a giant":                 {giant, true, true},
		"a wall with an end seen": {q.solid(geom.Vec3{X: 190, Z: -100}, bridgeHalf, 0), true, true},
		"a wall seen in between":  {q.solid(geom.Vec3{X: 60, Z: 50}, geom.Vec3{X: 1, Y: 1, Z: 400}, 0), true, true},
		"a wall behind":           {q.solid(geom.Vec3{Z: 60}, bridgeHalf, 0), false, false},
		"a wall too far ahead":    {q.solid(geom.Vec3{Z: -160}, bridgeHalf, 0), false, false},
		"a crate just beyond":     {q.solid(geom.Vec3{Z: 50.5}, crateHalf, 0), false, false},
		"a hidden bridge":         {q.solid(aside, bridgeHalf, hiddenStone), false, true},
	}
	c := q.enter(servertest.Link{})
	spectator := q.Connect(servertest.ClientConfig{Spectate: true})
	q.RunUntil(time.Minute, func() bool { return spectator.Status() == client.Playing })
	spectator.Follow(c.Player())
	q.Run(time.Second)
	require.Equal(t, c.Controlled(), spectator.Followed())
	for name, e := range entities {
		assert.Equal(t, e.player, c.World().Alive(e.Entity), name)
		assert.Equal(t, e.spectator, spectator.World().Alive(e.Entity), "%s, for a spectator", name)
	}
}

func TestSolidThatAppearsOrGrowsUnderAPlayerIsSentAtOnce(t *testing.T) {
	inEveryPhase(t, func(q *quarry, c *servertest.Client) {
		grown, gained := q.solid(aside, crateHalf, 0), q.place(aside, 0)
		q.RunTicks(5)
		require.False(t, q.sends(c, grown) || q.sends(c, gained))

		give(q.World(), grown, components.Solid{Half: bridgeHalf})
		give(q.World(), gained, components.Solid{Half: bridgeHalf})
		spawned, hidden := q.solid(aside, bridgeHalf, 0), q.solid(aside, bridgeHalf, hiddenStone)
		q.RunTicks(1)
		assert.Equal(t, []bool{true, true, true, false},
			[]bool{q.sends(c, grown), q.sends(c, gained), q.sends(c, spawned), q.sends(c, hidden)})

		give(q.World(), grown, components.Solid{Half: crateHalf})
		strip[components.Solid](q.World(), gained)
		q.RunTicks(5)
		assert.False(t, q.sends(c, grown) || q.sends(c, gained), "they go by their centres again")
	})
}

func TestSolidsAroundTheControlledEntityAreSentWhereverThePlayerLooksFrom(t *testing.T) {
	inEveryPhase(t, func(q *quarry, c *servertest.Client) {
		sent := []ecs.Entity{q.solid(geom.Vec3{X: 20}, crateHalf, 0), q.solid(aside, bridgeHalf, 0)}
		unsent := []ecs.Entity{q.solid(geom.Vec3{X: 30}, crateHalf, 0), q.solid(geom.Vec3{X: 2}, crateHalf, hiddenStone)}
		stone, gained, yonder := q.place(geom.Vec3{X: 2}, 0), q.place(geom.Vec3{X: 2}, 0), q.solid(geom.Vec3{Z: 500}, crateHalf, 0)
		q.Player(c).SetViewpoint(q.place(geom.Vec3{X: 1000}, 0))
		q.RunTicks(5)
		give(q.World(), gained, components.Solid{Half: crateHalf})
		sent = append(sent, gained, q.solid(geom.Vec3{X: -5}, crateHalf, 0))
		q.RunTicks(1)
		for i, e := range sent {
			assert.True(t, q.sends(c, e), i)
		}
		for i, e := range append(unsent, stone, yonder) {
			assert.False(t, q.sends(c, e), i)
		}

		moveTo(q.World(), c.Controlled(), geom.Vec3{Z: 495})
		q.RunTicks(1)
		assert.True(t, q.sends(c, yonder), "after a teleport")
		assert.False(t, q.sends(c, sent[0]))
	})
}

func TestEventAboutAShortLivedSolidGoesByItsExtent(t *testing.T) {
	q := newQuarry(t)
	near, away := q.enter(servertest.Link{}), q.enter(servertest.Link{})
	q.Player(away).SetViewpoint(q.place(geom.Vec3{X: 1000}, 0))
	heardNear, heardAway := readNotices(near), readNotices(away)
	q.Do(func(netsys.Tick) {
		for serial, e := range []ecs.Entity{
			q.solid(aside, bridgeHalf, 0), q.solid(geom.Vec3{X: 5}, crateHalf, 0), q.solid(geom.Vec3{X: 40}, crateHalf, 0),
			q.solid(aside, crateHalf, 0), q.solid(aside, bridgeHalf, hiddenStone),
		} {
			q.notices.SendAbout(e, notice{Serial: uint32(serial)})
			q.World().Despawn(e)
		}
	})
	q.Run(time.Second)
	assert.Equal(t, upTo(3), *heardNear)
	assert.Equal(t, upTo(2), *heardAway)
}

func TestWalkerOnASolidIsPredictedExactly(t *testing.T) {
	for name, c := range map[string]struct {
		at, half geom.Vec3
		away     bool
	}{
		"at the end of a bridge":       {aside, bridgeHalf, false},
		"looking from elsewhere":       {geom.Vec3{Y: -1}, crateHalf, true},
		"on a top that is sent higher": {geom.Vec3{Y: -1.004}, geom.Vec3{X: 1, Y: 0.996, Z: 1}, false},
	} {
		q := newQuarry(t)
		player := q.enter(servertest.Link{RTT: 200 * ms})
		q.solid(c.at, c.half, 0)
		if c.away {
			q.Player(player).SetViewpoint(q.place(geom.Vec3{X: 1000}, 0))
		}
		e := q.stand(player, geom.Vec3{Y: 0.1})
		player.OnFrame(func() { require.InDelta(t, spot(q.World(), e).Y, spot(player.World(), e).Y, 1e-4, name) })
		q.Run(time.Second)
		assert.InDelta(t, 0, spot(player.World(), e).Y, 0.01, name)
	}
}

func TestLiftCarriesAPlayerUpOverABadLink(t *testing.T) {
	q := newQuarry(t)
	c := q.enter(servertest.Link{RTT: 150 * ms, Loss: 0.2})
	lift := q.solid(geom.Vec3{Y: -1}, crateHalf, 0)
	e := q.stand(c, geom.Vec3{Y: 0.1})
	unexplained := c.Stats().UnexplainedCorrections
	give(q.World(), lift, components.Velocity{Linear: geom.Vec3{Y: 4}})
	q.Run(10 * time.Second)
	strip[components.Velocity](q.World(), lift)
	q.Run(2 * time.Second)

	top := spot(q.World(), lift).Y + 1
	assert.InDelta(t, top, spot(q.World(), e).Y, 0.002)
	assert.InDelta(t, top, spot(c.World(), e).Y, 0.002)
	assert.Equal(t, unexplained, c.Stats().UnexplainedCorrections)
}
