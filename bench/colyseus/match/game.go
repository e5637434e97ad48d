//go:build linux

package main

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// The same game is in server.js and clients.js.
const (
	tickRate = 20
	// speed is in metres a second. A client turns by a radian a second, so it is also the radius of the circle.
	speed = 5
)

type input struct{ Heading geom.Angle }

type body struct {
	At geom.Vec2 `net:"position"`
}

type runner struct{ Body *body }

func move(s netsys.Step, in input, r runner) {
	sin, cos := in.Heading.SinCos()
	r.Body.At = r.Body.At.Add(geom.Vec2{X: cos, Y: sin}.Scale(speed * s.Dt))
}

func setup(g *netsys.Game) {
	netsys.Replicate[body](g)
	netsys.Predict(g, move)
	g.SetRelevance(netsys.Relevance{Radius: 1000}) // all see all
	runners := ecs.NewView[runner](g.World())
	g.OnJoin(func(p *netsys.Player) {
		n := runners.Len()
		e, r := runners.Spawn()
		r.Body.At = geom.Vec2{X: float32(n % 32 * 4), Y: float32(n / 32 * 4)}
		p.Control(e)
	})
}
