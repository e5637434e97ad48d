// Package game is the rules, which the server and its clients share: run about and collect coins.
package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Version must change with move, so that the server refuses a client that would predict otherwise.
const Version = "1"

const edge, speed, reach = 10, 6, 0.8 // in metres and seconds; the field runs from -edge to edge

// Input is what a player asks for in one tick.
type Input struct {
	X, Y float32 `net:"min=-1,max=1"`
}

// Body is where an entity is. Like Score and Coin, it is a component.
type Body struct {
	At geom.Vec2 `net:"position"`
}

// Score is what a runner has collected.
type Score struct{ Coins int }

// Coin marks what can be collected.
type Coin struct{}

// Cheer is a command: something that a player asks for once.
type Cheer struct{}

// Cheered is an event: something that the server tells its clients once.
type Cheered struct{ Player netsys.PlayerID }

// A view finds and spawns the entities that have all its components.
type runner struct {
	Body  *Body
	Score *Score
}

type coin struct {
	Body *Body
	Coin *Coin
}

// move runs on the player's own machine at once, and on the server when the input gets there.
func move(s netsys.Step, in Input, r runner) {
	to := r.Body.At.Add(geom.Vec2{X: in.X, Y: in.Y}.Normalize().Scale(speed * s.Dt))
	r.Body.At = to.Clamp(geom.Vec2{X: -edge, Y: -edge}, geom.Vec2{X: edge, Y: edge})
}

// Setup declares the game. Its hooks and systems run only on the server.
func Setup(g *netsys.Game) {
	netsys.Replicate[Body](g)
	netsys.Replicate[Score](g)
	netsys.Replicate[Coin](g)
	netsys.Predict(g, move)
	runners, coins := ecs.NewView[runner](g.World()), ecs.NewView[coin](g.World())
	cheers, cheered := netsys.NewCommand[Cheer](g), netsys.NewEvent[Cheered](g)

	g.OnJoin(func(p *netsys.Player) {
		e, _ := runners.Spawn()
		p.Control(e)
	})
	g.AddSystem(netsys.Gameplay, "scatter", func(t netsys.Tick) {
		for range 12 - coins.Len() {
			_, c := coins.Spawn()
			c.Body.At = geom.Vec2{X: t.Rand.Range(-edge, edge), Y: t.Rand.Range(-edge, edge)}
		}
	})
	g.AddSystem(netsys.Gameplay, "collect", func(netsys.Tick) {
		for e, c := range coins.All() {
			for _, r := range runners.All() {
				if r.Body.At.Distance(c.Body.At) < reach {
					r.Score.Coins++
					g.World().Despawn(e)
					break
				}
			}
		}
	})
	g.AddSystem(netsys.Gameplay, "cheer", func(netsys.Tick) {
		for p := range cheers.All() {
			cheered.Broadcast(Cheered{Player: p.ID()})
		}
	})
}
