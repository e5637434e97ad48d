package systems_test

import (
	"fmt"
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

// A fair has one platform, 12 m across, whose top starts at 0.
type fair struct {
	*servertest.Server
	platform ecs.Entity
	loss     float64
}

func openFair(t *testing.T, hz int, steer func(time.Duration, systems.Platform), walls ...geom.Box) *fair {
	f := &fair{Server: servertest.New(t, servertest.Config{TickRate: hz, CheckDeterminism: true, Setup: func(g *netsys.Game) {
		g.SetLevel(geom.NewBoxes(walls...))
		g.SetRelevance(netsys.Relevance{Radius: 1000})
		platforms := netsys.NewPredictedView[systems.Platform](g)
		g.AddPredictedSystem(netsys.Movement, "steer", func(t netsys.Tick) {
			for _, p := range platforms.All() {
				if t.Time > 4*time.Second {
					steer(t.Time, p)
				}
			}
		})
		systems.AddPlatforms(g, systems.Movement{})
		netsys.Predict(g, func(s netsys.Step, in components.Input, w systems.Walker) {
			systems.Movement{}.Walk(s.Dt, s.Level, in, w)
		})
	}})}
	var p systems.Platform
	f.platform, p = ecs.NewView[systems.Platform](f.World()).Spawn()
	p.Body.Position.Y, p.Solid.Half = -0.25, geom.Vec3{X: 6, Y: 0.25, Z: 6}
	return f
}

func (f *fair) board(x float32, rtt time.Duration) *servertest.Client {
	c := f.Join(servertest.ClientConfig{Link: servertest.Link{RTT: rtt, Loss: f.loss}})
	e, w := ecs.NewView[systems.Walker](f.World()).Spawn()
	w.Body.Position = geom.Vec3{X: x, Y: 0.1}
	ecs.NewComponent[components.Rider](f.World()).Set(e, components.Rider{})
	f.Player(c).Control(e)
	return c
}

// footing is where a player's feet are on the platform's top, in its own space.
func (f *fair) footing(w *ecs.World, c *servertest.Client) geom.Vec3 {
	bodies := ecs.NewComponent[components.Transform](w)
	platform := bodies.Get(f.platform)
	return (-platform.Yaw).Yaw().Rotate(bodies.Get(c.Controlled()).Position.Sub(platform.Position)).Sub(geom.Vec3{Y: 0.25})
}

// backAndForth is 1 for three seconds, and then -1.
func backAndForth(now time.Duration) float32 { return float32(1 - 2*(now/(3*time.Second)%2)) }

var rides = map[string]func(time.Duration, systems.Platform){
	"a lift":         func(now time.Duration, p systems.Platform) { p.Velocity.Linear.Y = 2.3 * backAndForth(now) },
	"a ferry":        func(now time.Duration, p systems.Platform) { p.Velocity.Linear.X = 7 * backAndForth(now) },
	"a turning deck": func(_ time.Duration, p systems.Platform) { p.Spin.Angular.Y = 0.7 },
}

func TestARiderStaysOnItsPlatformInEveryPicture(t *testing.T) {
	for name, steer := range rides {
		for _, hz := range []int{20, 60} {
			for _, rtt := range []time.Duration{20 * time.Millisecond, 100 * time.Millisecond, 200 * time.Millisecond} {
				t.Run(fmt.Sprint(name, " ", hz, " Hz ", rtt), func(t *testing.T) {
					f := openFair(t, hz, steer)
					ann, bob := f.board(1, rtt), f.board(-3, rtt)
					f.Run(4*time.Second - f.Now())
					before, stands := ann.Stats().Corrections+bob.Stats().Corrections, f.footing(f.World(), bob)
					var height, slip, walked float32
					for _, viewer := range []*servertest.Client{ann, bob} {
						viewer.OnFrame(func() {
							at, still := f.footing(viewer.World(), ann), f.footing(viewer.World(), bob)
							height, slip = max(height, at.Y, -at.Y, still.Y, -still.Y), max(slip, still.Distance(stands))
							walked = max(walked, at.Distance(geom.Vec3{X: 1}))
						})
					}
					for i := range 200 { // Ann walks in circles, and Bob stands still.
						client.SetInput(ann.Client, components.Input{Forward: 50, Yaw: geom.Degrees(18 * float32(i))})
						f.Run(100 * time.Millisecond)
					}
					assert.Less(t, height, float32(0.02))
					assert.Less(t, slip, float32(0.05))
					assert.Greater(t, walked, float32(1))
					assert.Equal(t, before, ann.Stats().Corrections+bob.Stats().Corrections)
					t.Logf("the feet were at most %.4f off the top, and the one who stood slipped by %.4f", height, slip)
				})
			}
		}
	}
}

func TestAnotherRiderIsDrawnOnItsPlatformThroughLoss(t *testing.T) {
	f := openFair(t, 20, rides["a ferry"])
	bob := f.board(-3, 0)
	f.loss = 0.3
	ann := f.board(1, 100*time.Millisecond)
	f.Run(4*time.Second - f.Now())
	var slip float32
	ann.OnFrame(func() { slip = max(slip, f.footing(ann.World(), bob).Distance(f.footing(f.World(), bob))) })
	f.Run(20 * time.Second)
	assert.Less(t, slip, float32(0.05))
}

func TestARiderWhoJumpsComesDownOnTheSameSpot(t *testing.T) {
	for name, steer := range rides {
		f := openFair(t, 60, steer)
		ann := f.board(3, 100*time.Millisecond)
		f.Run(4500*time.Millisecond - f.Now())
		from, highest := f.footing(f.World(), ann), float32(0)
		ann.OnFrame(func() { highest = max(highest, f.footing(ann.World(), ann).Y) })
		client.SetInput(ann.Client, components.Input{Buttons: components.Jump})
		f.Run(100 * time.Millisecond)
		client.SetInput(ann.Client, components.Input{})
		f.Run(time.Second)
		assert.InDelta(t, 1.06, highest, 0.03, name)
		assert.InDelta(t, 0, f.footing(f.World(), ann).Distance(from), 0.02, name)
	}
}

func TestAWallSweepsARiderOffItsPlatform(t *testing.T) {
	wall, floor := geom.Box{Min: geom.Vec3{X: 5, Y: 0.1, Z: -9}, Max: geom.Vec3{X: 6, Y: 3, Z: 9}}, geom.BoxAround(geom.Vec3{Y: -3}, geom.Vec3{X: 99, Y: 1, Z: 99})
	f := openFair(t, 20, func(_ time.Duration, p systems.Platform) { p.Velocity.Linear.X = 5 }, wall, floor)
	ann := f.board(0, 100*time.Millisecond)
	f.Run(9 * time.Second)
	feet := ecs.NewComponent[components.Transform](f.World()).Get(ann.Controlled()).Position
	assert.InDelta(t, 0, feet.Distance(geom.Vec3{X: 4.6, Y: -2}), 0.01)
	assert.Zero(t, ecs.NewComponent[components.Rider](f.World()).Get(ann.Controlled()).Platform)
}

func TestSolidRidersAreCarriedSideBySide(t *testing.T) {
	for name, steer := range rides {
		f := openFair(t, 20, steer)
		riders := []*servertest.Client{f.board(2, 0), f.board(3.2, 0)}
		f.Run(4*time.Second - f.Now())
		var stands []geom.Vec3
		for _, c := range riders {
			ecs.NewComponent[components.Solid](f.World()).Set(c.Controlled(), components.Solid{Half: geom.Vec3{X: 0.4, Y: 1.8, Z: 0.4}})
			stands = append(stands, f.footing(f.World(), c))
		}
		f.Run(5 * time.Second)
		for i, c := range riders {
			assert.InDelta(t, 0, f.footing(f.World(), c).Distance(stands[i]), 0.05, name)
		}
	}
}
