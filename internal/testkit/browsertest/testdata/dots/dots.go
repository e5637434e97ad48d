// Package dots is a game unlike the arena: flat, with thousands of idle entities and every kind of field.
package dots

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Count is the number of idle dots.
const Count = 5000

type Place struct {
	At geom.Vec2 `net:"position"`
}

type Stick struct {
	DX int8 `net:"min=-1,max=1"`
}

// Sample is a command that comes back as an event.
type Sample struct {
	On    bool
	Small int8
	Big   int64
	Wide  uint32
	Fine  float64 `net:"step=0.001"`
	Turn  geom.Angle
	Spin  geom.Quat
	Who   ecs.Entity
	Text  string `net:"max=6"`
	Grid  [2][2]struct{ N uint8 }
}

type dot struct{ Place *Place }

func Setup(g *netsys.Game) {
	g.SetLevel(geom.NewMesh(geom.Triangle{{X: 1, Y: 2, Z: 3}, {X: 4, Y: 5, Z: 6}, {X: 7, Y: 8, Z: -0.5}}))
	netsys.Replicate[Place](g)
	netsys.Predict(g, func(s netsys.Step, in Stick, d dot) { d.Place.At.X += geom.Mul(s.Dt, float32(in.DX)) })
	asked, echoed := netsys.NewCommand[Sample](g), netsys.NewEvent[Sample](g)
	dots := ecs.NewView[dot](g.World())
	g.OnStart(func(netsys.Tick) {
		for i := range Count {
			_, d := dots.Spawn()
			d.Place.At = geom.Vec2{X: float32(i%100) / 4, Y: float32(i/100) / 4}
		}
	})
	g.OnJoin(func(p *netsys.Player) {
		e, _ := dots.Spawn()
		p.Control(e)
	})
	g.AddSystem(netsys.Gameplay, "echo", func(netsys.Tick) {
		for _, sample := range asked.All() {
			echoed.Broadcast(sample)
		}
	})
}
