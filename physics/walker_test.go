package physics_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

// A yard has a floor, a wall from 10 m on along X, and one player 100 ms away who looks that way.
type yard struct {
	*servertest.Server
	ann *servertest.Client
}

var east = geom.Degrees(-90)

// inEachYard also requires that nothing is corrected once the test has called start.
func inEachYard(t *testing.T, test func(t *testing.T, y *yard, start func(feet geom.Vec3))) {
	for _, hz := range []int{20, 60} {
		t.Run(fmt.Sprint(hz, " Hz"), func(t *testing.T) {
			y := &yard{Server: servertest.New(t, servertest.Config{TickRate: hz, CheckDeterminism: true, Setup: func(g *netsys.Game) {
				g.SetLevel(geom.NewBoxes(geom.BoxAround(vec(0, -1, 0), vec(99, 1, 99)), geom.BoxAround(vec(11, 0, 0), vec(1, 9, 99))))
				bodies := physics.Add(g, physics.Config{})
				netsys.Replicate[components.Flags](g)
				netsys.PredictAll[physics.Body](g)
				netsys.Predict(g, func(s netsys.Step, in components.Input, w systems.Walker) {
					systems.Movement{}.Walk(s.Dt, bodies.Level(s), in, w)
				})
			}})}
			y.ann = y.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond}})
			var before uint64
			test(t, y, func(feet geom.Vec3) {
				e, w := ecs.NewView[systems.Walker](y.World()).Spawn()
				w.Body.Position = feet
				ecs.NewComponent[physics.Walker](y.World()).Set(e, physics.Walker{})
				ecs.NewComponent[components.Rider](y.World()).Set(e, components.Rider{})
				y.Player(y.ann).Control(e)
				y.Run(2 * time.Second)
				before = y.ann.Stats().Rollbacks
			})
			assert.Equal(t, before, y.ann.Stats().Rollbacks)
		})
	}
}

func (y *yard) put(body physics.Body, at geom.Vec3) (ecs.Entity, physics.Rigid) {
	e, r := ecs.NewView[physics.Rigid](y.World()).Spawn()
	*r.Body, r.Transform.Position = body, at
	return e, r
}

func (y *yard) at(e ecs.Entity) geom.Vec3 {
	return ecs.NewComponent[components.Transform](y.World()).Get(e).Position
}

func (y *yard) feet() geom.Vec3 { return y.at(y.ann.Controlled()) }

func (y *yard) play(in components.Input, d time.Duration) {
	client.SetInput(y.ann.Client, in)
	y.Run(d)
}

func TestAWalkerPushesACrateUpToAWall(t *testing.T) {
	inEachYard(t, func(t *testing.T, y *yard, start func(geom.Vec3)) {
		crate, _ := y.put(physics.Box(vec(0.6, 0.4, 0.6), 100), vec(3, 0.4, 0))
		start(vec(0, 0.1, 0))
		y.ann.OnFrame(func() { require.Greater(t, y.at(crate).X-y.feet().X, float32(0.97), "it never goes into the crate") })
		y.play(components.Input{Forward: 100, Yaw: east}, 5*time.Second)
		assert.InDelta(t, 0, y.at(crate).Distance(vec(9.4, 0.4, 0)), 0.05)
		assert.InDelta(t, 0, y.feet().Distance(vec(8.4, 0, 0)), 0.03)
	})
}

func TestAWalkerCannotPushWhatIsTooHeavy(t *testing.T) {
	inEachYard(t, func(t *testing.T, y *yard, start func(geom.Vec3)) {
		crate, _ := y.put(physics.Box(vec(1, 1, 1), 5000), vec(3, 1, 0))
		start(vec(0, 0.1, 0))
		y.play(components.Input{Forward: 100, Yaw: east}, 3*time.Second)
		assert.InDelta(t, 3, y.at(crate).X, 0.01)
		assert.InDelta(t, 1.6, y.feet().X, 0.02)
	})
}

func TestAWalkerKicksABall(t *testing.T) {
	inEachYard(t, func(t *testing.T, y *yard, start func(geom.Vec3)) {
		body := physics.Sphere(0.11, 0.4)
		body.Restitution = 0.7
		ball, _ := y.put(body, vec(2, 0.11, 0))
		start(vec(0, 0.1, 0))
		y.play(components.Input{Forward: 100, Yaw: east}, 400*time.Millisecond)
		y.play(components.Input{}, 500*time.Millisecond)
		assert.Greater(t, y.at(ball).X, y.feet().X+2)
		assert.InDelta(t, 0, y.feet().Y, 0.003)
	})
}

func TestAWalkerStandsOnABodyJumpsAndStepsOff(t *testing.T) {
	for name, body := range map[string]physics.Body{"a crate": physics.Box(vec(0.6, 0.5, 0.6), 10), "a ball": physics.Sphere(0.5, 200)} {
		t.Run(name, func(t *testing.T) {
			inEachYard(t, func(t *testing.T, y *yard, start func(geom.Vec3)) {
				e, _ := y.put(body, vec(0, 0.5, 0))
				start(vec(0.2, 2, 0))
				y.Run(3 * time.Second)
				assert.InDelta(t, 0, y.feet().Distance(vec(0.2, 1, 0)), 0.005)
				assert.True(t, ecs.NewComponent[physics.Body](y.World()).Get(e).Asleep())
				y.play(components.Input{Buttons: components.Jump}, 100*time.Millisecond)
				y.play(components.Input{}, 300*time.Millisecond)
				assert.Greater(t, y.feet().Y, float32(1.8))
				y.Run(time.Second)
				assert.InDelta(t, 1, y.feet().Y, 0.005)
				riders := ecs.NewComponent[components.Rider](y.World())
				y.play(components.Input{Forward: 100}, time.Second)
				assert.Zero(t, riders.Get(y.ann.Controlled()).Platform)
				assert.InDelta(t, 0, y.feet().Y, 0.003)
			})
		})
	}
}

func TestAWalkerRidesABodyThatRisesAndTurns(t *testing.T) {
	inEachYard(t, func(t *testing.T, y *yard, start func(geom.Vec3)) {
		body := physics.Box(vec(3, 0.25, 3), 0)
		body.Kinematic = true
		deck, r := y.put(body, vec(0, 0.25, 0))
		r.Velocity.Linear, r.Spin.Angular = vec(-1, 1, 0), vec(0, 0.5, 0)
		start(vec(1, 1.5, 0))
		footing := func(w *ecs.World) geom.Vec3 {
			r, _ := ecs.NewView[physics.Rigid](w).Get(deck)
			return r.Rotation.Value.Inverse().Rotate(ecs.NewComponent[components.Transform](w).Get(y.ann.Controlled()).Position.Sub(r.Transform.Position))
		}
		stood := footing(y.World())
		y.ann.OnFrame(func() {
			require.InDelta(t, 0.25, footing(y.ann.World()).Y, 0.02)
			require.Less(t, footing(y.ann.World()).Distance(stood), float32(0.05))
		})
		y.Run(10 * time.Second)
		assert.Equal(t, deck, ecs.NewComponent[components.Rider](y.World()).Get(y.ann.Controlled()).Platform)
	})
}

func TestAWalkerTipsASeesaw(t *testing.T) {
	inEachYard(t, func(t *testing.T, y *yard, start func(geom.Vec3)) {
		pivot := physics.Box(vec(0.2, 0.25, 2), 0)
		pivot.Kinematic = true
		y.put(pivot, vec(0, 0.25, 0))
		y.put(physics.Box(vec(3, 0.05, 1), 60), vec(0, 0.55, 0))
		start(vec(0, 0.7, 0))
		y.play(components.Input{Forward: 30, Yaw: east}, 1200*time.Millisecond)
		y.play(components.Input{}, 3*time.Second)
		assert.InDelta(t, 0.27, y.feet().Y, 0.1)
	})
}

func TestABodyShovesAWalkerAndBouncesOffItsHead(t *testing.T) {
	inEachYard(t, func(t *testing.T, y *yard, start func(geom.Vec3)) {
		ram, ball := physics.Box(vec(0.5, 1, 2), 0), physics.Sphere(0.2, 1)
		ram.Kinematic, ball.Restitution = true, 0.5
		pusher, r := y.put(ram, vec(-8, 1, 0))
		r.Velocity.Linear.X = 2
		dropped, _ := y.put(ball, vec(0, 25, 0))
		start(vec(0, 0.1, 0))
		y.ann.OnFrame(func() { require.True(t, y.at(dropped).Y > 1.9 || y.feet().X > 0.2) })
		y.Run(4 * time.Second)
		assert.InDelta(t, 0.9, y.feet().X-y.at(pusher).X, 0.02)
	})
}

func TestASleepingStackCostsNoBytes(t *testing.T) {
	bytesOf := func(boxes int) uint64 {
		s := servertest.New(t, servertest.Config{TickRate: 60, Setup: func(g *netsys.Game) {
			g.SetLevel(slab)
			physics.Add(g, physics.Config{})
			netsys.PredictAll[physics.Body](g)
		}})
		ann := s.Join(servertest.ClientConfig{})
		for i := range boxes {
			(&yard{Server: s}).put(physics.Box(vec(0.5, 0.5, 0.5), 1), vec(0, 0.5+1.1*float32(i), 0))
		}
		s.Run(10 * time.Second)
		before := ann.Stats()
		s.Run(10 * time.Second)
		assert.Equal(t, boxes, ann.Stats().PredictedEntities)
		assert.Equal(t, before.Rollbacks, ann.Stats().Rollbacks)
		return ann.Stats().BytesDown - before.BytesDown
	}
	assert.Equal(t, bytesOf(0), bytesOf(5))
}

func TestAClientPredictsATumblingHeapExactly(t *testing.T) {
	s := servertest.New(t, servertest.Config{TickRate: 60, SnapshotEvery: 2, Setup: func(g *netsys.Game) {
		g.SetLevel(room(2))
		physics.Add(g, physics.Config{})
		netsys.PredictAll[physics.Body](g)
	}})
	ann := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 200 * time.Millisecond, Loss: 0.1}})
	l := &lab{bodies: ecs.NewView[physics.Rigid](s.World())}
	l.fill(12, 2, 1, func(r physics.Rigid, random *geom.Rand) {
		r.Body.Restitution, r.Velocity.Linear = 0.7, anyDirection(random).Scale(6)
	})
	s.Run(time.Second)
	before := ann.Stats()
	s.Run(10 * time.Second)
	assert.Equal(t, 12, before.PredictedEntities)
	assert.Equal(t, before.Rollbacks, ann.Stats().Rollbacks)
}
