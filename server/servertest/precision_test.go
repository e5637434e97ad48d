package servertest_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestStockStateAndInputArriveIntact(t *testing.T) {
	type soldier struct {
		Body     *components.Transform
		Velocity *components.Velocity
		Health   *components.Health
		Flags    *components.Flags
	}
	var got components.Input
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		netsys.Replicate[components.Velocity](g)
		netsys.Replicate[components.Health](g)
		netsys.Replicate[components.Flags](g)
		netsys.Predict(g, func(_ netsys.Step, in components.Input, _ struct{ Body *components.Transform }) {
			for range g.Players() { // only the server has any
				got = in
			}
		})
		soldiers := ecs.NewView[soldier](g.World())
		g.OnJoin(func(p *netsys.Player) {
			e, row := soldiers.Spawn()
			*row.Body = components.Transform{Position: geom.Vec3{X: 1.234, Y: -2.346, Z: 3}, Yaw: 12345, Pitch: 321}
			row.Health.Points, row.Flags.Bits = math.MaxUint16, 0x8001
			p.Control(e)
		})
	}})
	watcher, player := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{})
	sent := components.Input{Forward: -100, Right: 100, Yaw: 65535, Pitch: 32767, Buttons: 0xFFFF}
	client.SetInput(player.Client, sent)
	s.Run(time.Second)

	assert.Equal(t, sent, got)
	seen, ok := ecs.NewView[soldier](watcher.World()).Get(player.Controlled())
	require.True(t, ok)
	assert.Equal(t, soldier{
		&components.Transform{Position: geom.Vec3{X: 1.23, Y: -2.35, Z: 3}, Yaw: 12345, Pitch: 321},
		&components.Velocity{}, &components.Health{Points: math.MaxUint16}, &components.Flags{Bits: 0x8001},
	}, seen)
	assert.Equal(t, geom.Vec3{X: 1.234, Y: -2.346, Z: 3}, spot(player.World(), player.Controlled()), "the owner's is exact")
}

func TestPositionOutsideTheUsualCubeDoesNotWrap(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{})
	for _, x := range []float32{327.67, -327.68, 327.68, -5000.01} {
		m.Game().SetOwner(m.place(geom.Vec3{X: x}, 0), m.Player(c))
	}
	m.Run(time.Second)
	assert.Equal(t, 5, c.World().Len())
	m.requireSameWorld(c)
}

func TestRotationsArriveWithinAHundredthOfADegree(t *testing.T) {
	rotations := []geom.Quat{
		{W: 1}, {W: -1}, {X: -1}, {W: 0.5, X: 0.5, Y: 0.5, Z: 0.5}, {W: -0.5, X: -0.5, Y: -0.5, Z: -0.5},
		{X: math.Sqrt2 / 2, Z: -math.Sqrt2 / 2}, {W: 0.6, Y: -0.8},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		axis := geom.Vec3{X: random.Float32() - 0.5, Y: random.Float32() - 0.5, Z: random.Float32() - 0.5}
		rotations = append(rotations, geom.AxisAngle(axis.Normalize(), 2*math.Pi*random.Float32()))
	}
	m := newMeadow(t, servertest.Config{})
	var entities []ecs.Entity
	for i, q := range rotations {
		entities = append(entities, m.place(geom.Vec3{}, 0))
		give(m.World(), entities[i], components.Rotation{Value: q})
	}
	c := m.enter(servertest.Link{})

	assert.Equal(t, geom.Quat{W: 1}, part[components.Rotation](c.World(), entities[0]).Value)
	for i, q := range rotations {
		got := part[components.Rotation](c.World(), entities[i]).Value
		for _, axis := range []geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
			assert.Less(t, got.Rotate(axis).Distance(q.Rotate(axis)), float32(0.01*math.Pi/180), "%v", q)
		}
	}
}

func TestComponentThatIsNotFiniteIsSanitizedOnce(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
		m := newMeadow(t, servertest.Config{})
		e, astray := m.place(geom.Vec3{X: 1}, 1), m.place(geom.Vec3{X: 2}, 2)
		c := m.enter(servertest.Link{})
		m.Game().SetOwner(astray, m.Player(c))
		sizes := m.weighUpdates()
		m.Run(time.Second)
		idle := (*sizes)[len(*sizes)-1]

		part[label](m.World(), e).Weight = float32(bad)
		moveTo(m.World(), astray, geom.Vec3{X: float32(bad)})
		m.Run(time.Second)
		assert.Less(t, math.Abs(float64(part[label](c.World(), e).Weight)), 1e9)
		assert.Less(t, math.Abs(float64(spot(c.World(), astray).X)), 1e9)
		assert.EqualValues(t, 2, m.counts().Sanitized)
		assert.InDelta(t, idle, (*sizes)[len(*sizes)-1], 1, "it is not sent again and again")
	}
}

func TestAvatarThatIsNowhereDisturbsNobodyAndRecovers(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		m := newMeadow(t, servertest.Config{})
		m.place(geom.Vec3{X: 1}, 1)
		astray, other := m.enter(servertest.Link{}), m.enter(servertest.Link{})
		moveTo(m.World(), astray.Controlled(), geom.Vec3{X: float32(bad)})
		astray.OnFrame(func() {
			x := float64(spot(astray.World(), astray.Controlled()).X)
			require.False(t, math.IsNaN(x) || math.IsInf(x, 0))
		})
		m.Run(time.Second)
		m.requireSameWorld(other)

		moveTo(m.World(), astray.Controlled(), geom.Vec3{X: 2})
		m.Run(time.Second)
		assert.Equal(t, 3, astray.World().Len())
		m.requireSameWorld(astray)
		m.requireSameWorld(other)
	}
}

func TestInputThatIsNotFiniteIsSanitized(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{})
	for bad, lean := range map[float64]float32{math.NaN(): 0, math.Inf(1): 1, math.Inf(-1): -1} {
		clear(m.steps)
		client.SetInput(c.Client, stick{Lean: float32(bad), Wheel: float32(bad)})
		m.Run(time.Second)
		assert.Equal(t, stick{Lean: lean}, m.steps[c.Player()][19].stick, "the wheel must not spin for ever")
	}
	assert.Zero(t, m.counts().InputsInvalid)
}
