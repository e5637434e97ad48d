// Package rink is a tiny game with shared prediction: skaters who carry flags, a puck, and posts that never move.
package rink

import (
	"time"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

const (
	// Within is the distance at which a player predicts the puck.
	Within = 8
	// PuckX is where the puck starts. The first skater is at the origin, and each later one 3 m farther along Z.
	PuckX = 3
	Posts = 20

	speed = 6
)

type (
	Skater struct{}
	Puck   struct{ Speed float32 }
	Post   struct{}

	Stick struct {
		DX int8 `net:"min=-1,max=1"`
		// Feint plays a cue that the server does not.
		Feint bool `net:"private"`
	}

	// Knock is a cue: a skater has sent the puck off.
	Knock struct {
		By    ecs.Entity
		Speed float32
	}
	Swish struct{}

	// FaceOff is a command that teleports the puck, and comes back as an event.
	FaceOff struct{ X float32 }
	// Drop is a command that lets go of the flag.
	Drop struct{}
)

type skater struct {
	Body   *components.Transform
	Skater *Skater
}

type puck struct {
	Body *components.Transform
	Puck *Puck
}

type post struct {
	Body *components.Transform
	Post *Post
}

type flag struct {
	Body       *components.Transform
	Attachment *components.Attachment
}

type piece struct {
	Body   *components.Transform
	Puck   *Puck   `ecs:"optional"`
	Skater *Skater `ecs:"optional"`
}

func Setup(g *netsys.Game) {
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Attachment](g)
	netsys.Replicate[Skater](g)
	netsys.Replicate[Puck](g)
	netsys.Replicate[Post](g)
	netsys.PredictAll[Skater](g)
	netsys.PredictWithin[Puck](g, Within)
	g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: 50 * time.Millisecond})
	// With a weapon, the engine adds an input of its own.
	netsys.NewWeapon(g, netsys.WeaponRules{Name: "stick", Range: 1})
	skate(g)
	slide(g)
	referee(g)
	populate(g)
}

func skate(g *netsys.Game) {
	swish, onServer := netsys.NewCue[Swish](g), false
	g.OnStart(func(netsys.Tick) { onServer = true })
	netsys.Predict(g, func(s netsys.Step, in Stick, me skater) {
		if me.Body.Position.X += geom.Mul(s.Dt, speed*float32(in.DX)); in.Feint && !onServer {
			swish.Play(s.Entity, Swish{})
		}
	})
}

func slide(g *netsys.Game) {
	knock := netsys.NewCue[Knock](g)
	pieces := netsys.NewPredictedView[piece](g)
	g.AddPredictedSystem(netsys.Movement, "slide", func(t netsys.Tick) {
		for e, p := range pieces.All() {
			if p.Puck == nil {
				continue
			}
			for by, other := range pieces.All() {
				if other.Skater != nil && p.Puck.Speed == 0 && other.Body.Position.Distance(p.Body.Position) < 1 {
					p.Puck.Speed = 2 * speed
					knock.Play(e, Knock{by, p.Puck.Speed})
				}
			}
			p.Body.Position.X += geom.Mul(t.Dt, p.Puck.Speed)
			p.Puck.Speed = max(p.Puck.Speed-geom.Mul(t.Dt, speed), 0)
		}
	})
}

func referee(g *netsys.Game) {
	asked, called, dropped := netsys.NewCommand[FaceOff](g), netsys.NewEvent[FaceOff](g), netsys.NewCommand[Drop](g)
	pucks, flags := ecs.NewView[puck](g.World()), ecs.NewView[flag](g.World())
	g.AddSystem(netsys.Gameplay, "referee", func(netsys.Tick) {
		for _, faceOff := range asked.All() {
			for e, p := range pucks.All() {
				p.Body.Position.X, p.Puck.Speed = faceOff.X, 0
				g.Teleport(e)
			}
			called.Broadcast(faceOff)
		}
		for p := range dropped.All() {
			for _, f := range flags.All() {
				if f.Attachment.Parent == p.Controlled() {
					f.Attachment.Parent = 0
				}
			}
		}
	})
}

func populate(g *netsys.Game) {
	world := g.World()
	skaters, pucks, posts, flags := ecs.NewView[skater](world), ecs.NewView[puck](world), ecs.NewView[post](world), ecs.NewView[flag](world)
	g.OnStart(func(netsys.Tick) {
		_, p := pucks.Spawn()
		p.Body.Position.X = PuckX
		for i := range Posts {
			_, p := posts.Spawn()
			p.Body.Position = geom.Vec3{X: float32(i/2*3 - 9), Z: float32(i%2*14 - 6)}
		}
	})
	g.OnJoin(func(p *netsys.Player) {
		e, s := skaters.Spawn()
		s.Body.Position.Z = 3 * float32(p.ID()-1)
		p.Control(e)
		_, f := flags.Spawn()
		*f.Attachment = components.Attachment{Parent: e, Offset: geom.Vec3{X: -1, Z: -1}}
	})
}
