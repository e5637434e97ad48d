package manual

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type Input struct {
	Move geom.Vec2 `net:"min=-1,max=1"`
	Drop bool      `net:"or"`
}

type bomber struct {
	Body *Body
	Kit  *Kit
}

func walk(s netsys.Step, in Input, b bomber) {
	b.Body.At = b.Body.At.AddScaled(in.Move.Limit(1), 5*s.Dt)
}

type bomb struct {
	Body *Body
	Fuse *Fuse
}

func addBombs(g *netsys.Game) {
	bombs := netsys.NewSpawner(g, func(dt float32, _ geom.Level, predicted bomb) bool {
		predicted.Fuse.Left -= dt
		return predicted.Fuse.Left > 0
	})
	netsys.Predict(g, func(s netsys.Step, in Input, b bomber) {
		if b.Kit.Cooldown > 0 {
			b.Kit.Cooldown--
		} else if in.Drop && b.Kit.Bombs > 0 {
			b.Kit.Bombs, b.Kit.Cooldown = b.Kit.Bombs-1, 10
			dropped := bombs.Spawn(s)
			dropped.Body.At, dropped.Fuse.Left = b.Body.At, 2
		}
	})
}

// tap presses Drop and lets it go before any input is made.
func tap(c *servertest.Client) {
	client.SetInput(c.Client, Input{Drop: true})
	client.SetInput(c.Client, Input{})
}

func TestABombShowsAtOnceAndIsThenTheServers(t *testing.T) {
	s := servertest.New(t, servertest.Config{Setup: Setup})
	ann := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 400 * time.Millisecond}})
	drawn, actual := ecs.NewView[bomb](ann.World()), ecs.NewView[bomb](s.World())

	tap(ann)
	s.Run(150 * time.Millisecond)
	assert.Equal(t, 1, drawn.Len())
	assert.Zero(t, actual.Len())

	s.Run(time.Second)
	assert.Equal(t, 1, drawn.Len())
	for e := range drawn.All() {
		assert.Equal(t, s.Player(ann), s.Game().Owner(e))
	}
}

func TestAnEventFromAStepIsSentByTheServerAlone(t *testing.T) {
	type Click struct{}
	s := servertest.New(t, servertest.Config{Setup: func(g *netsys.Game) {
		Setup(g)
		clicks := netsys.NewEvent[Click](g)
		netsys.Predict(g, func(step netsys.Step, in Input, _ bomber) {
			if in.Drop {
				clicks.SendAbout(step.Entity, Click{})
			}
		})
	}})
	ann, heard := s.Join(servertest.ClientConfig{}), 0
	ann.OnFrame(func() {
		for range client.Events[Click](ann.Client) {
			heard++
		}
	})

	tap(ann)
	s.Run(time.Second)
	assert.Equal(t, 1, heard)
}
