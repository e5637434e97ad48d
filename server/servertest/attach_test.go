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
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// declareCarts has a cart that its driver steers at 10 m/s, and people who walk and look around.
func declareCarts(g *netsys.Game) {
	netsys.Replicate[discBody](g)
	netsys.Replicate[discMotion](g)
	netsys.Replicate[engine](g)
	netsys.Replicate[car](g)
	netsys.Replicate[components.Attachment](g)
	g.SetRelevance(netsys.Relevance{Radius: 2000})
	netsys.Predict(g, func(s netsys.Step, in pedals, d struct {
		Body   *discBody
		Motion *discMotion
		Cart   *car `ecs:"optional"`
	}) {
		d.Body.Heading += geom.Radians(geom.Mul(0.5*float32(in.Y), s.Dt))
		wish := geom.Direction(d.Body.Heading, 0).Scale(10 * float32(in.X))
		d.Motion.Velocity = d.Motion.Velocity.Add(geom.Vec2{X: wish.X, Y: wish.Z}.Sub(d.Motion.Velocity).Limit(20 * s.Dt))
		d.Body.At = d.Body.At.AddScaled(d.Motion.Velocity, s.Dt)
	})
}

var seatOffset = geom.Vec3{X: 0.6, Z: 1.2}

func offSeat(w *ecs.World, passenger, cart ecs.Entity) float32 {
	body := part[discBody](w, cart)
	return body.At.XZ().Add(body.Heading.Yaw().Rotate(seatOffset)).Distance(discAt(w, passenger).XZ())
}

func TestAPassengerIsDrawnOnItsSeatByEveryone(t *testing.T) {
	for name, predict := range map[string]func(*netsys.Game){
		"own entities predicted": func(*netsys.Game) {},
		"carts predicted":        netsys.PredictAll[car],
		"all predicted":          netsys.PredictAll[discBody],
	} {
		t.Run(name, func(t *testing.T) {
			onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) {
				config.Setup, config.SpectatorDelay = func(g *netsys.Game) { declareCarts(g); predict(g) }, 100*ms
				s := servertest.New(t, config)
				enter := func(x, y float32) (*servertest.Client, ecs.Entity) {
					c := s.Join(servertest.ClientConfig{Link: over})
					e, d := ecs.NewView[driver2D](s.World()).Spawn()
					d.Body.At = geom.Vec2{X: x, Y: y}
					s.Player(c).Control(e)
					return c, e
				}
				ann, cart := enter(0, 0)
				bob, passenger := enter(2, -10)
				cat, _ := enter(20, 0)
				give(s.World(), cart, car{})
				viewers := []*servertest.Client{ann, bob, cat, s.Join(servertest.ClientConfig{Link: over, Spectate: true})}
				s.Run(time.Second)
				var paths []*[]geom.Vec2
				for _, c := range viewers {
					paths = append(paths, watchDisc(c, passenger))
				}

				// It jumps aboard as the cart goes by, and looks around.
				client.SetInput(ann.Client, pedals{X: 1})
				s.RunUntil(5*time.Second, func() bool { return discAt(s.World(), cart).Y < -10 })
				give(s.World(), passenger, components.Attachment{Parent: cart, Offset: seatOffset})
				client.SetInput(ann.Client, pedals{X: 1, Y: 1})
				client.SetInput(bob.Client, pedals{Y: -1})
				s.Run(1500 * ms)
				before := bob.Stats()
				var worst float32
				for range 180 {
					s.Run(time.Second / 60)
					for _, c := range viewers {
						worst = max(worst, offSeat(c.World(), passenger, cart))
					}
				}
				assert.Less(t, worst, float32(0.01))
				assert.Less(t, offSeat(s.World(), passenger, cart), float32(0.01))
				assert.InDelta(t, 10, part[discMotion](s.World(), passenger).Velocity.Length(), 0.1)
				assert.InDelta(t, -2.2, part[discBody](s.World(), passenger).Heading.Radians(), 0.15, "its inputs still count")
				assert.Equal(t, before.Corrections, bob.Stats().Corrections)

				strip[components.Attachment](s.World(), passenger)
				s.Run(3 * time.Second)
				var longest float32
				for i, c := range viewers {
					longest = max(longest, longestStep(*paths[i]))
					assert.Less(t, longestStep(*paths[i]), float32(2.5*10/60), "viewer %d", i)
					assert.Less(t, discAt(c.World(), passenger).Distance(discAt(s.World(), passenger)), float32(0.01))
					assert.Zero(t, c.Stats().UnexplainedCorrections)
				}
				t.Logf("at most %.4f from the seat; the longest step was %.3f", worst, longest)
			})
		})
	}
}

func TestAChainOfAttachmentsIsPlacedInOneTick(t *testing.T) {
	r := newRink(t, servertest.Config{CheckDeterminism: true}, servertest.Link{RTT: 100 * ms})
	flag, pole, ann := put[pillar](r, 0, 0), put[pillar](r, 0, 0), r.drive(0, 10)
	give(r.World(), flag, components.Attachment{Parent: pole, Offset: geom.Vec3{X: 1}})
	give(r.World(), pole, components.Attachment{Parent: ann.Controlled(), Offset: geom.Vec3{X: 2}, Turns: true, Rotation: geom.Degrees(90).Yaw()})
	client.SetInput(ann.Client, pedals{X: 1})
	r.Run(2 * time.Second)
	for _, w := range []*ecs.World{r.World(), ann.World()} {
		assert.InDelta(t, 0, discAt(w, flag).Distance(discAt(w, ann.Controlled()).Add(geom.Vec2{X: 2, Y: -1})), 0.002)
		assert.InDelta(t, 90, part[discBody](w, pole).Heading.Degrees(), 0.02)
	}
}

func TestAnAttachmentToNothingOrInACircleLeavesTheEntityFree(t *testing.T) {
	r := newRink(t, servertest.Config{}, servertest.Link{RTT: 100 * ms})
	a, b, self, orphan, gone := put[ball](r, 10, 0), put[pillar](r, 20, 0), put[pillar](r, 30, 0), put[pillar](r, 40, 0), put[ball](r, 50, 0)
	for child, parent := range map[ecs.Entity]ecs.Entity{a: b, b: a, self: self, orphan: gone} {
		give(r.World(), child, components.Attachment{Parent: parent, Offset: geom.Vec3{X: 1}})
	}
	r.World().Despawn(gone)
	ann := r.drive(0, 0)
	for i, e := range []ecs.Entity{a, b, self, orphan} {
		assert.Equal(t, geom.Vec2{X: 10 * float32(i+1)}, discAt(r.World(), e))
		assert.Equal(t, discAt(r.World(), e), discAt(ann.World(), e))
	}
	assert.Zero(t, part[components.Attachment](r.World(), orphan).Parent)
}

func TestAnAttachmentMustBeReplicated(t *testing.T) {
	m := newMeadow(t, servertest.Config{})
	give(m.World(), m.place(geom.Vec3{}, 0), components.Attachment{})
	require.PanicsWithError(t, "an entity has an Attachment, which clients must know of to draw it; add netsys.Replicate[components.Attachment](g)",
		func() { m.Sim().RunTicks(1) })
}

// A crane holds the ball while its driver holds Dash.
func declareCrane(g *netsys.Game) {
	cars := netsys.NewPredictedView[driver2D](g)
	loads := netsys.NewPredictedView[struct {
		Body *discBody
		Held *components.Attachment
	}](g)
	g.AddPredictedSystem(netsys.Gameplay, "crane", func(netsys.Tick) {
		for e := range cars.All() {
			in, ok := netsys.InputOf[pedals](g, e)
			for _, load := range loads.All() {
				if *load.Held = (components.Attachment{}); ok && in.Dash {
					*load.Held = components.Attachment{Parent: e, Offset: geom.Vec3{X: 2}}
				}
			}
		}
	})
}

func TestPredictedCodePicksUpAtOnceAndWithNoJump(t *testing.T) {
	for _, hz := range []int{20, 60} {
		r := newRink(t, servertest.Config{TickRate: hz, Setup: declareCrane}, servertest.Link{RTT: 400 * ms})
		load := put[ball](r, 3.2, 0)
		give(r.World(), load, components.Attachment{})
		ann := r.drive(0, 0)
		path := watchDisc(ann, load)
		ann.OnFrame(func() { client.SetInput(ann.Client, pedals{Dash: true}) })
		r.Run(180 * ms)
		assert.Less(t, discAt(ann.World(), load).X, float32(2.8))
		assert.Zero(t, part[components.Attachment](r.World(), load).Parent)
		r.Run(2 * time.Second)
		assert.Equal(t, geom.Vec2{X: 2}, discAt(ann.World(), load))
		assert.Less(t, longestStep(*path), float32(1.2/4), "%d Hz", hz)
		assert.Zero(t, ann.Stats().Corrections)
	}
}
