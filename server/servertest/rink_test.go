package servertest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// The rink is the game of the tests of shared prediction. Each player drives a disc, and discs bounce off each other.

const (
	topSpeed   = 15
	discRadius = 1
)

type pedals struct {
	X, Y int8  `net:"min=-1,max=1"`
	Dash bool  `net:"or,release"`
	Plan uint8 `net:"private"`
}

type (
	discBody struct {
		At      geom.Vec2  `net:"position"`
		Heading geom.Angle `net:"yaw"`
	}
	discMotion struct {
		Velocity geom.Vec2 `net:"velocity"`
	}
	engine struct {
		Fuel   float32
		Dashes uint16
		Wait   uint8
	}
	// Clients predict every car and ball, the pucks nearby, and no pillar.
	car    struct{}
	ball   struct{}
	puck   struct{}
	pillar struct{}

	whoosh struct{ Number uint16 }
	thud   struct{ Speed float32 }

	disc struct {
		Body   *discBody
		Motion *discMotion
		_      *components.Attachment `ecs:"without"`
	}
	driver2D struct {
		Body   *discBody
		Motion *discMotion
		Engine *engine
	}
)

func declareRink(g *netsys.Game) {
	netsys.Replicate[discBody](g)
	netsys.Replicate[discMotion](g)
	netsys.Replicate[engine](g)
	netsys.Replicate[car](g)
	netsys.Replicate[ball](g)
	netsys.Replicate[puck](g)
	netsys.Replicate[pillar](g)
	netsys.Replicate[components.Attachment](g)
	g.SetRelevance(netsys.Relevance{Radius: 2000})
	netsys.PredictAll[car](g)
	netsys.PredictAll[ball](g)
	netsys.PredictWithin[puck](g, 15)
	whooshes, thuds := netsys.NewCue[whoosh](g), netsys.NewCue[thud](g)
	netsys.Predict(g, func(s netsys.Step, in pedals, d driver2D) {
		if wish := (geom.Vec2{X: float32(in.X), Y: float32(in.Y)}); wish != (geom.Vec2{}) {
			d.Motion.Velocity = d.Motion.Velocity.Add(wish.Normalize().Scale(topSpeed).Sub(d.Motion.Velocity).Limit(40 * s.Dt))
			d.Body.Heading += geom.Radians(geom.Mul(2*float32(in.Y), s.Dt))
			d.Engine.Fuel -= s.Dt
		}
		if d.Engine.Wait > 0 {
			d.Engine.Wait--
		} else if in.Dash {
			d.Engine.Dashes, d.Engine.Wait = d.Engine.Dashes+1, uint8(g.TickRate()/4)
			whooshes.Play(s.Entity, whoosh{d.Engine.Dashes})
		}
	})
	discs := netsys.NewPredictedView[disc](g)
	g.AddPredictedSystem(netsys.Movement, "roll", func(t netsys.Tick) {
		for _, d := range discs.All() {
			d.Body.At = d.Body.At.AddScaled(d.Motion.Velocity, t.Dt)
		}
	})
	g.AddPredictedSystem(netsys.Collision, "bounce", func(netsys.Tick) {
		for ea, a := range discs.All() {
			for eb, b := range discs.All() {
				if ea < eb {
					if speed := bounce(a, b); speed > 1 {
						thuds.Play(ea, thud{speed})
					}
				}
			}
		}
	})
}

// bounce parts two discs of one mass, and returns how fast they were closing.
func bounce(a, b disc) (closing float32) {
	apart := b.Body.At.Sub(a.Body.At)
	if apart.LengthSquared() >= 4*discRadius*discRadius {
		return 0
	}
	normal, depth := apart.Normalize(), 2*discRadius-apart.Length()
	a.Body.At, b.Body.At = a.Body.At.AddScaled(normal, -depth/2), b.Body.At.AddScaled(normal, depth/2)
	closing = max(a.Motion.Velocity.Sub(b.Motion.Velocity).Dot(normal), 0)
	a.Motion.Velocity = a.Motion.Velocity.AddScaled(normal, geom.Mul(-0.9, closing))
	b.Motion.Velocity = b.Motion.Velocity.AddScaled(normal, geom.Mul(0.9, closing))
	return closing
}

type rink struct {
	*servertest.Server
	t    testing.TB
	link servertest.Link
}

// newRink starts a session whose clients all have one link. The config's Setup, if any, adds to the game.
func newRink(t testing.TB, config servertest.Config, over servertest.Link, adjustments ...func(*sim.Config)) *rink {
	more := config.Setup
	config.Setup = func(g *netsys.Game) {
		if declareRink(g); more != nil {
			more(g)
		}
	}
	return &rink{servertest.NewAdjusted(t, config, func(c *sim.Config) {
		for _, adjust := range adjustments {
			adjust(c)
		}
	}), t, over}
}

// onEveryLink runs a test at 20 and 60 Hz, over round trips of 20, 100 and 200 ms.
func onEveryLink(t *testing.T, test func(t *testing.T, config servertest.Config, over servertest.Link)) {
	for _, hz := range []int{20, 60} {
		for _, rtt := range []time.Duration{20 * ms, 100 * ms, 200 * ms} {
			t.Run(fmt.Sprintf("%d Hz %v", hz, rtt), func(t *testing.T) { test(t, servertest.Config{TickRate: hz}, servertest.Link{RTT: rtt}) })
		}
	}
}

func inEveryRink(t *testing.T, test func(t *testing.T, r *rink)) {
	onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) { test(t, newRink(t, config, over)) })
}

func put[Kind any](r *rink, x, y float32) ecs.Entity {
	e, d := ecs.NewView[disc](r.World()).Spawn()
	d.Body.At = geom.Vec2{X: x, Y: y}
	give(r.World(), e, *new(Kind))
	return e
}

func (r *rink) park(x, y float32) ecs.Entity {
	e := put[car](r, x, y)
	give(r.World(), e, engine{Fuel: 100})
	return e
}

// drive joins a player in a new car, and lets its clocks settle.
func (r *rink) drive(x, y float32) *servertest.Client {
	c := r.Join(servertest.ClientConfig{Link: r.link})
	r.Player(c).Control(r.park(x, y))
	r.Run(2 * time.Second)
	return c
}

func (r *rink) push(e ecs.Entity, x, y float32) {
	part[discMotion](r.World(), e).Velocity = geom.Vec2{X: x, Y: y}
}

// stop brings everything to rest.
func (r *rink) stop(players ...*servertest.Client) {
	for _, c := range players {
		client.SetInput(c.Client, pedals{})
	}
	r.Run(time.Second)
	for range 20 { // the discs may still be parting
		for e := range ecs.NewView[disc](r.World()).All() {
			r.push(e, 0, 0)
		}
		r.RunTicks(1)
	}
	r.Run(3 * time.Second)
}

// requireSameDiscs compares a client's picture with the server's world, bit for bit.
func (r *rink) requireSameDiscs(c *servertest.Client) {
	r.t.Helper()
	for e, d := range ecs.NewView[disc](r.World()).All() {
		require.Equal(r.t, d.Body, part[discBody](c.World(), e), "entity %v", e)
		require.Equal(r.t, d.Motion, part[discMotion](c.World(), e), "entity %v", e)
		require.Equal(r.t, part[engine](r.World(), e), part[engine](c.World(), e), "entity %v", e)
	}
}

func discAt(w *ecs.World, e ecs.Entity) geom.Vec2 { return part[discBody](w, e).At }

// watch keeps what a function reads from each of a client's frames from now on, beside any earlier watch.
func watch[T any](c *servertest.Client, read func() T) *[]T {
	frames, earlier := new([]T), c.Sim().AfterFrame
	c.Sim().AfterFrame = func() {
		if earlier != nil {
			earlier()
		}
		*frames = append(*frames, read())
	}
	return frames
}

func watchDisc(c *servertest.Client, e ecs.Entity) *[]geom.Vec2 {
	return watch(c, func() geom.Vec2 { return discAt(c.World(), e) })
}

// stepsOf is the least and the most that a path goes along X from one frame to the next.
func stepsOf(path []geom.Vec2) (least, most float32) {
	least, most = path[1].X-path[0].X, path[1].X-path[0].X
	for i := 1; i < len(path); i++ {
		least, most = min(least, path[i].X-path[i-1].X), max(most, path[i].X-path[i-1].X)
	}
	return least, most
}

// longestStep is the farthest that a path goes from one frame to the next.
func longestStep(path []geom.Vec2) (most float32) {
	for i := 1; i < len(path); i++ {
		most = max(most, path[i].Distance(path[i-1]))
	}
	return most
}
