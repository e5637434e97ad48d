package servertest_test

import (
	"slices"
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

func TestRelevantIsWithinTheRadiusOrInView(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	behind, farBehind := m.place(geom.Vec3{Z: 45}, 1), m.place(geom.Vec3{Z: 60}, 2)
	ahead, tooFar := m.place(geom.Vec3{Z: -140}, 3), m.place(geom.Vec3{Z: -170}, 4)
	aside := m.place(geom.Vec3{X: 80, Z: -50}, 5)
	c := m.enter(servertest.Link{})
	shown := func() []ecs.Entity {
		return slices.DeleteFunc([]ecs.Entity{behind, farBehind, ahead, tooFar, aside}, func(e ecs.Entity) bool { return !c.World().Alive(e) })
	}
	assert.Equal(t, []ecs.Entity{behind, ahead}, shown())

	part[components.Transform](m.World(), c.Controlled()).Yaw = geom.Degrees(180)
	m.Run(500 * ms)
	assert.Equal(t, []ecs.Entity{behind, farBehind}, shown())
}

func TestRelevanceIsCheckedEveryFifthTick(t *testing.T) {
	asked := 0
	m := newMeadow(t, servertest.Config{Setup: func(g *netsys.Game) {
		g.SetVisibility(func(p *netsys.Player, e ecs.Entity) bool {
			if e != p.Controlled() {
				asked++
			}
			return true
		})
	}})
	m.place(geom.Vec3{X: 1}, 1)
	m.enter(servertest.Link{})
	asked = 0
	m.RunTicks(50)
	assert.Equal(t, 10, asked)
}

func TestEntityWithNoPositionIsAlwaysRelevant(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	c := m.enter(servertest.Link{})
	e := m.place(geom.Vec3{X: 900}, 1)
	m.Run(500 * ms)
	require.False(t, c.World().Alive(e))

	strip[components.Transform](m.World(), e)
	m.Run(500 * ms)
	assert.Equal(t, &label{Number: 1}, part[label](c.World(), e))
}

func TestFlatGameSuppliesItsOwnPosition(t *testing.T) {
	type place struct {
		At geom.Vec2 `net:"position"`
	}
	type token struct{ Place *place }
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		netsys.Replicate[place](g)
		netsys.Predict(g, func(s netsys.Step, in stick, k token) { k.Place.At.Y += geom.Mul(float32(in.DZ), 10*s.Dt) })
		g.SetRelevance(netsys.Relevance{Radius: 20})
		tokens := ecs.NewView[token](g.World())
		g.OnJoin(func(p *netsys.Player) {
			e, _ := tokens.Spawn()
			p.Control(e)
		})
	}})
	runner, watcher := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{})
	client.SetInput(runner.Client, stick{DZ: 1})
	s.Run(500 * ms)
	var ys []float32
	watcher.OnFrame(func() { ys = append(ys, part[place](watcher.World(), runner.Controlled()).At.Y) })
	s.Run(time.Second)
	least, most := strides(ys)
	assert.InDelta(t, 10.0/60, least, 0.02)
	assert.InDelta(t, 10.0/60, most, 0.02)

	watcher.OnFrame(nil)
	s.Run(2 * time.Second)
	assert.False(t, watcher.World().Alive(runner.Controlled()), "it has run out of the radius")
	assert.Zero(t, runner.Stats().Corrections)
}
