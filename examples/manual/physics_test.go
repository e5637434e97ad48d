package manual

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

type Knock struct{ Speed float32 }

func declareBowling(g *netsys.Game) {
	g.SetLevel(geom.NewBoxes(geom.BoxAround(geom.Vec3{Y: -1}, geom.Vec3{X: 50, Y: 1, Z: 50})))
	world := physics.Add(g, physics.Config{})
	netsys.PredictAll[physics.Body](g)

	bodies := netsys.NewPredictedView[physics.Rigid](g)
	g.OnStart(func(netsys.Tick) {
		_, ball := bodies.Spawn()
		*ball.Body = physics.Sphere(0.3, 5)
		ball.Body.Restitution, ball.Body.RollingResistance = 0.5, 0.05
		ball.Transform.Position = geom.Vec3{Y: 2, Z: -3}
	})

	const wind = 40
	g.AddPredictedSystem(netsys.Movement, "fan", func(t netsys.Tick) {
		for _, r := range bodies.All() {
			if at := r.Transform.Position; at.Z < -6 && at.Z > -7 {
				r.ApplyImpulse(geom.Vec3{X: wind * t.Dt}, at)
			}
		}
	})

	knocks := netsys.NewCue[Knock](g)
	g.AddPredictedSystem(netsys.Collision, "knocks", func(netsys.Tick) {
		for c := range world.Contacts() {
			if c.Speed > 1 {
				knocks.Play(c.A, Knock{Speed: c.Speed})
			}
		}
	})

	netsys.Replicate[components.Flags](g)
	netsys.PredictAll[physics.Walker](g)
	netsys.Predict(g, func(s netsys.Step, in components.Input, w systems.Walker) {
		systems.Movement{}.Walk(s.Dt, world.Level(s), in, w)
	})
	g.OnJoin(func(p *netsys.Player) {
		e, _ := ecs.NewView[systems.Walker](g.World()).Spawn()
		ecs.NewComponent[physics.Walker](g.World()).Set(e, physics.Walker{Mass: 70})
		p.Control(e)
	})
}

func TestAWalkerKicksABallIntoTheWind(t *testing.T) {
	s := servertest.New(t, servertest.Config{TickRate: 60, CheckDeterminism: true, Setup: declareBowling})
	ann := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 100 * time.Millisecond}})
	s.Run(3 * time.Second)
	before, knocks := ann.Stats().Corrections, 0
	ann.OnFrame(func() {
		for range client.Cues[Knock](ann.Client) {
			knocks++
		}
	})

	client.SetInput(ann.Client, components.Input{Forward: 100})
	s.Run(600 * time.Millisecond)
	client.SetInput(ann.Client, components.Input{})
	s.Run(3 * time.Second)
	assert.Positive(t, knocks)
	assert.Equal(t, before, ann.Stats().Corrections)
	balls := 0
	for _, ball := range ecs.NewView[physics.Rigid](ann.World()).All() {
		balls++
		assert.Greater(t, ball.Transform.Position.X, float32(0.5))
	}
	assert.Equal(t, 1, balls)
}
