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
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

type Motion struct {
	Velocity geom.Vec2 `net:"velocity"`
}

type Ball struct{}

type Kicker struct{}

type Kick struct{ Speed float32 }

type mover struct {
	Body   *Body
	Motion *Motion
	Ball   *Ball `ecs:"optional"`
}

func run(_ netsys.Step, in Input, m mover) { m.Motion.Velocity = in.Move.Limit(1).Scale(5) }

func declareKicking(g *netsys.Game) {
	netsys.Replicate[Body](g)
	netsys.Replicate[Motion](g)
	netsys.Replicate[Ball](g)
	netsys.Replicate[Kicker](g)
	netsys.PredictAll[Ball](g)
	netsys.PredictAll[Kicker](g)
	netsys.Predict(g, run)

	movers := netsys.NewPredictedView[mover](g)
	g.AddPredictedSystem(netsys.Movement, "roll", func(t netsys.Tick) {
		for _, m := range movers.All() {
			m.Body.At = m.Body.At.AddScaled(m.Motion.Velocity, t.Dt)
			// Friction that subtracts reaches zero. One that multiplies never would, once its result is rounded.
			m.Motion.Velocity = m.Motion.Velocity.Sub(m.Motion.Velocity.Limit(2 * t.Dt))
		}
	})

	kicks := netsys.NewCue[Kick](g)
	g.AddPredictedSystem(netsys.Collision, "kick", func(netsys.Tick) {
		for e, ball := range movers.All() {
			for _, foot := range movers.All() {
				away := ball.Body.At.Sub(foot.Body.At)
				if ball.Ball != nil && foot.Ball == nil && away.Length() < 1 && away.Dot(ball.Motion.Velocity) <= 0 {
					ball.Motion.Velocity = away.Normalize().Scale(8)
					kicks.Play(e, Kick{Speed: 8})
				}
			}
		}
	})
}

func playKicks(c *client.Client, play func(at ecs.Entity, volume float32)) {
	for e, kick := range client.Cues[Kick](c) {
		play(e, kick.Speed/10)
	}
}

func delayInputs(g *netsys.Game) {
	g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, MaxInputDelay: 50 * time.Millisecond, Smoothing: 200 * time.Millisecond})
}

func TestAKickIsSeenAndHeardBeforeTheServerKnows(t *testing.T) {
	s := servertest.New(t, servertest.Config{TickRate: 60, CheckDeterminism: true, Setup: func(g *netsys.Game) {
		declareKicking(g)
		delayInputs(g)
	}})
	ann, movers := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 400 * time.Millisecond}}), ecs.NewView[mover](s.World())
	kicker, _ := movers.Spawn()
	ball, b := movers.Spawn()
	b.Body.At.X = 1.2
	ecs.NewComponent[Kicker](s.World()).Set(kicker, Kicker{})
	ecs.NewComponent[Ball](s.World()).Set(ball, Ball{})
	s.Player(ann).Control(kicker)
	s.Run(time.Second)
	heard := 0
	ann.OnFrame(func() { playKicks(ann.Client, func(ecs.Entity, float32) { heard++ }) })

	client.SetInput(ann.Client, Input{Move: geom.Vec2{X: 1}})
	s.Run(180 * time.Millisecond)
	assert.Equal(t, 1, heard)
	assert.Positive(t, get[Motion](ann.World(), ball).Velocity.X)
	assert.Zero(t, get[Motion](s.World(), ball).Velocity.X)

	client.SetInput(ann.Client, Input{})
	s.Run(8 * time.Second)
	assert.Equal(t, 1, heard)
	assert.Zero(t, ann.Stats().Corrections)
	assert.Equal(t, &Motion{}, get[Motion](s.World(), ball))
}

func board(w *ecs.World, passenger, cart ecs.Entity) {
	seats := ecs.NewComponent[components.Attachment](w)
	seats.Set(passenger, components.Attachment{Parent: cart, Offset: geom.Vec3{X: 0.5, Y: 1}})
}

func addLift(g *netsys.Game) {
	systems.AddPlatforms(g, systems.Movement{Speed: 8})
	g.OnStart(func(netsys.Tick) {
		_, lift := ecs.NewView[systems.Platform](g.World()).Spawn()
		lift.Solid.Half, lift.Velocity.Linear.Y = geom.Vec3{X: 2, Y: 0.1, Z: 2}, 1
	})
	lifts := netsys.NewPredictedView[systems.Platform](g)
	g.AddPredictedSystem(netsys.Movement, "lifts", func(netsys.Tick) {
		for _, lift := range lifts.All() {
			if y := lift.Body.Position.Y; y > 5 {
				lift.Velocity.Linear.Y = -1
			} else if y < 0 {
				lift.Velocity.Linear.Y = 1
			}
		}
	})
}

func TestALiftCarriesARiderWhoCarriesAPassenger(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		declareWalking(g)
		addLift(g)
		netsys.Replicate[components.Attachment](g)
	}})
	ann := s.Join(servertest.ClientConfig{})
	rider, w := ecs.NewView[systems.Walker](s.World()).Spawn()
	w.Body.Position.Y = 2
	ecs.NewComponent[components.Rider](s.World()).Set(rider, components.Rider{})
	s.Player(ann).Control(rider)
	passenger, _ := ecs.NewView[systems.Walker](s.World()).Spawn()
	board(s.World(), passenger, rider)

	s.Run(8*time.Second - s.Now())
	assert.InDelta(t, 2.3, get[components.Transform](s.World(), rider).Position.Y, 0.2, "it has been up, and is on its way down")
	assert.InDelta(t, 1, get[components.Transform](ann.World(), passenger).Position.Y-get[components.Transform](ann.World(), rider).Position.Y, 0.001)
}
