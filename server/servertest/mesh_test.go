package servertest_test

import (
	"fmt"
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
	"github.com/retick/retick/systems"
)

// ridge is level ground with a ridge across it. Its sides rise by 3 m in 4 m, from z = -10 and z = -26, to a crest 6 m high.
func ridge() *geom.Mesh {
	var triangles []geom.Triangle
	at := func(x, z int) geom.Vec3 {
		return rangeAt(float32(x), 0.75*float32(max(min(-10-z, z+26), 0)), float32(z))
	}
	for x := -30; x < 30; x += 2 {
		for z := -60; z < 20; z += 2 {
			triangles = append(triangles, geom.Triangle{at(x, z), at(x+2, z), at(x+2, z+2)}, geom.Triangle{at(x, z), at(x+2, z+2), at(x, z+2)})
		}
	}
	return geom.NewMesh(triangles...)
}

var ridgeNormal = geom.Vec3{Y: 0.8, Z: 0.6}

type ridgeWalker struct{}

// openRidge starts a game whose players walk, and start at the places in turn.
func openRidge(t *testing.T, hz int, places []geom.Vec3, more func(*netsys.Game, *geom.Mesh)) *servertest.Server {
	level := ridge()
	return servertest.New(t, servertest.Config{TickRate: hz, Setup: func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		netsys.Replicate[components.Velocity](g)
		netsys.Replicate[components.Flags](g)
		netsys.Replicate[ridgeWalker](g)
		g.SetLevel(level)
		figure := netsys.NewHitboxes(g, netsys.Part{Name: "body", Shape: geom.Sphere(rangeEye, 0.5)})
		netsys.Predict(g, func(s netsys.Step, in components.Input, w systems.Walker) {
			systems.Movement{}.Walk(s.Dt, s.Level, in, w)
		})
		g.OnJoin(func(p *netsys.Player) {
			e, w := ecs.NewView[systems.Walker](g.World()).Spawn()
			w.Body.Position = places[p.ID()-1]
			ecs.NewComponent[components.Hitboxes](g.World()).Set(e, figure)
			ecs.NewComponent[ridgeWalker](g.World()).Set(e, ridgeWalker{})
			p.Control(e)
		})
		more(g, level)
	}})
}

var ridgeLink = servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond}}

func TestWalkerCrossesAMeshAtFullSpeedAsPredicted(t *testing.T) {
	for _, hz := range []int{20, 60} {
		for _, shared := range []bool{false, true} {
			t.Run(fmt.Sprintf("%d Hz shared %t", hz, shared), func(t *testing.T) {
				s := openRidge(t, hz, []geom.Vec3{{Z: -5}}, func(g *netsys.Game, _ *geom.Mesh) {
					if shared {
						netsys.PredictAll[ridgeWalker](g)
					}
				})
				c := s.Join(ridgeLink)
				s.Run(2 * time.Second)
				corrections := 0
				c.OnFrame(func() { corrections += len(slices.Collect(c.Corrections())) })

				client.SetInput(c.Client, components.Input{Forward: 100, Yaw: geom.Degrees(30)})
				s.Run(5 * time.Second)
				client.SetInput(c.Client, components.Input{})
				s.Run(time.Second)

				w, _ := ecs.NewView[systems.Walker](s.World()).Get(c.Controlled())
				assert.InDelta(t, 0, w.Body.Position.Distance(rangeAt(-15, 0, -31)), 0.4)
				assert.Zero(t, corrections)
			})
		}
	}
}

func TestMeshHidesWhatIsBehindIt(t *testing.T) {
	s := openRidge(t, 20, []geom.Vec3{{}, {Y: 6, Z: -18}, {Z: -36}}, func(g *netsys.Game, level *geom.Mesh) {
		g.SetVisibility(systems.LineOfSight(g, systems.Sight{Level: level}))
	})
	near, onTop, far := s.Join(ridgeLink), s.Join(ridgeLink), s.Join(ridgeLink)
	s.Run(time.Second)
	assert.True(t, near.World().Alive(onTop.Controlled()))
	assert.True(t, onTop.World().Alive(far.Controlled()))
	assert.False(t, near.World().Alive(far.Controlled()))
}

func TestShotsMeetAMeshWhereTheClientsRayDoes(t *testing.T) {
	var shots []netsys.Shot
	var swept netsys.Hit
	s := openRidge(t, 20, []geom.Vec3{{}, {Y: 6, Z: -18}, {Z: -36}}, func(g *netsys.Game, _ *geom.Mesh) {
		rifle := netsys.NewWeapon(g, netsys.WeaponRules{Name: "rifle", Range: 100})
		netsys.Predict(g, func(s netsys.Step, in rangeInput, _ systems.Walker) {
			if in.Fire > 0 {
				rifle.Fire(s, rangeEye, in.Aim)
			}
		})
		g.AddSystem(netsys.Gameplay, "shots", func(netsys.Tick) {
			for shot := range rifle.Shots() {
				shots = append(shots, shot)
				swept, _ = shot.Past.Sweep(rangeEye, geom.Vec3{Z: -100}, 0.3)
			}
		})
	})
	shooter, onTop, _ := s.Join(ridgeLink), s.Join(ridgeLink), s.Join(ridgeLink)
	s.Run(2 * time.Second)

	for i, aim := range []geom.Vec3{{Z: -1}, rangeAt(0, 6, -18).Normalize()} {
		drawn, met := shooter.Ray(rangeEye, aim.Scale(100))
		client.SetInput(shooter.Client, rangeInput{Fire: 1, Aim: aim})
		client.SetInput(shooter.Client, rangeInput{Aim: aim})
		s.Run(time.Second)
		require.True(t, met)
		require.Len(t, shots, i+1)
		assert.Equal(t, drawn.Entity, shots[i].Hit.Entity)
		assert.InDelta(t, drawn.Distance, shots[i].Hit.Distance, 0.01)
	}
	assert.Equal(t, netsys.MetLevel, shots[0].Outcome)
	assert.InDelta(t, 10+1/0.75, shots[0].Hit.Distance, 0.01)
	assert.Equal(t, ridgeNormal, shots[0].Hit.Normal)
	assert.Equal(t, onTop.Controlled(), shots[1].Hit.Entity)
	assert.InDelta(t, 10+0.7/0.75-0.3, swept.Distance, 0.001, "a sphere is taken as the box around it")
	assert.Equal(t, ridgeNormal, swept.Normal)
}

func TestProjectilesStopAtAMesh(t *testing.T) {
	for _, radius := range []float32{0, 0.3} {
		var impacts []systems.Impact
		s := openRidge(t, 20, []geom.Vec3{{}}, func(g *netsys.Game, _ *geom.Mesh) {
			launcher := systems.NewLauncher(g, 0, netsys.WeaponRules{Name: "rocket", Range: 60, Speed: 20, Radius: radius})
			netsys.Predict(g, func(s netsys.Step, in rangeInput, _ systems.Walker) {
				if in.Fire > 0 {
					launcher.Fire(s, rangeEye, in.Aim)
				}
			})
			g.AddSystem(netsys.Gameplay, "impacts", func(netsys.Tick) { impacts = slices.AppendSeq(impacts, launcher.Impacts()) })
		})
		shooter := s.Join(ridgeLink)
		s.Run(2 * time.Second)
		var farthest float32
		shooter.OnFrame(func() {
			for _, rocket := range ecs.NewView[rangeFlying](shooter.World()).All() {
				farthest = max(farthest, -rocket.Body.Position.Z)
			}
		})

		client.SetInput(shooter.Client, rangeInput{Fire: 1, Aim: geom.Vec3{Z: -1}})
		client.SetInput(shooter.Client, rangeInput{Aim: geom.Vec3{Z: -1}})
		s.Run(2 * time.Second)
		require.Len(t, impacts, 1)
		assert.InDelta(t, 10+(1-radius)/0.75-radius, -impacts[0].Hit.Point.Z, 0.01)
		assert.Equal(t, ridgeNormal, impacts[0].Hit.Normal)
		assert.InDelta(t, -impacts[0].Hit.Point.Z, farthest, 1.5, "the shooter's own stops there too")
	}
}
