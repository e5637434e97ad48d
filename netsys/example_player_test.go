package netsys_test

import (
	"fmt"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

var slowLink = servertest.ClientConfig{Link: servertest.Link{RTT: 300 * time.Millisecond}}

// The player sees its step at once. The server runs the same one later, and agrees. See the package's
// example for Setup, which calls netsys.Predict(g, move).
func ExamplePredict() {
	s := servertest.New(noTest{}, servertest.Config{Setup: Setup})
	c := s.Join(slowLink)
	xIn := func(w *ecs.World) float32 {
		return ecs.NewComponent[components.Transform](w).Get(c.Controlled()).Position.X
	}

	client.SetInput(c.Client, Input{DX: 1})
	s.Run(100 * time.Millisecond)
	fmt.Println("moved on the client:", xIn(c.World()) > 0, "and on the server:", xIn(s.World()) > 0)

	client.SetInput(c.Client, Input{})
	s.Run(time.Second)
	fmt.Println("the same place:", xIn(c.World()) == xIn(s.World()), "with corrections:", c.Stats().Corrections)
	// Output:
	// moved on the client: true and on the server: false
	// the same place: true with corrections: 0
}

// Each event comes once and in order, however much is lost.
func ExampleNewEvent() {
	type Countdown struct{ Left uint8 }
	s := servertest.New(noTest{}, servertest.Config{Setup: func(g *netsys.Game) {
		countdown := netsys.NewEvent[Countdown](g)
		g.OnJoin(func(p *netsys.Player) {
			for left := uint8(3); left > 0; left-- {
				countdown.Send(p, Countdown{Left: left})
			}
		})
	}})
	c := s.Connect(servertest.ClientConfig{Link: servertest.Link{Loss: 0.3}})
	c.OnFrame(func() {
		for event := range client.Events[Countdown](c.Client) {
			fmt.Println(event.Left)
		}
	})
	s.Run(5 * time.Second)
	// Output:
	// 3
	// 2
	// 1
}

// What the rule hides is not sent, so no cheat can show it.
func ExampleGame_SetVisibility() {
	type Cloak struct{}
	s := servertest.New(noTest{}, servertest.Config{Setup: func(g *netsys.Game) {
		Setup(g)
		cloaks := ecs.NewComponent[Cloak](g.World())
		g.SetVisibility(func(_ *netsys.Player, e ecs.Entity) bool { return cloaks.Get(e) == nil })
	}})
	ada, bob := s.Join(servertest.ClientConfig{}), s.Join(servertest.ClientConfig{})
	s.Run(time.Second)
	fmt.Println("Bob has Ada:", bob.World().Alive(ada.Controlled()))

	ecs.NewComponent[Cloak](s.World()).Set(ada.Controlled(), Cloak{})
	s.Run(time.Second)
	fmt.Println("Bob has Ada:", bob.World().Alive(ada.Controlled()))
	// Output:
	// Bob has Ada: true
	// Bob has Ada: false
}

// A step lays a mine. Its player has a predicted spawn at once, which later gives way to the server's entity.
func ExampleNewSpawner() {
	type Mine struct{}
	type mine struct {
		Body *components.Transform
		Mine *Mine
	}
	s := servertest.New(noTest{}, servertest.Config{Setup: func(g *netsys.Game) {
		Setup(g)
		netsys.Replicate[Mine](g)
		mines := netsys.NewSpawner(g, func(float32, geom.Level, mine) bool { return true })
		netsys.Predict(g, func(s netsys.Step, in Controls, r runner) {
			if in.Fire {
				mines.Spawn(s).Body.Position = r.Body.Position
			}
		})
	}})
	c := s.Join(slowLink)
	client.SetInput(c.Client, Controls{Fire: true})
	s.Run(20 * time.Millisecond)
	client.SetInput(c.Client, Controls{})
	for _, wait := range []time.Duration{100 * time.Millisecond, time.Second} {
		s.Run(wait)
		fmt.Println("client:", ecs.NewView[mine](c.World()).Len(), "server:", ecs.NewView[mine](s.World()).Len())
	}
	// Output:
	// client: 1 server: 0
	// client: 1 server: 1
}
