// Package sampler is a game for the tests of other languages. It has every kind of field and of news, and names that those languages
// dislike.
package sampler

import (
	"strconv"
	"time"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/systems"
)

// Version is the game's.
const Version = "sampler"

type Stick struct {
	DX   int8 `net:"min=-1,max=1"`
	Honk bool `net:"or"`
	Fire bool `net:"trigger"`
	// Crash has the step follow a nil pointer.
	Crash bool
}

type Pair[T any] struct{ First, Second T }

// Sample is a command that comes back as an event.
type Sample struct {
	On      bool
	Small   int8 `net:"min=-9,max=9"`
	Big     int64
	Wide    uint32
	Fine    float64 `net:"step=0.001"`
	Turn    geom.Angle
	Spin    geom.Quat
	Who     ecs.Entity
	skipped *int   `net:"-"`
	Text    string `net:"max=6"`
	Grid    [2][3]struct{ N uint16 }
	Short   Pair[string] `net:"max=2"`
	Long    Pair[string] `net:"max=9"`

	class, Sample, Equals int16
}

// Honk is a cue.
type Honk struct{ Pitch uint8 }

// Lamp is a component that the command Toggle adds to the player's entity and takes away.
type (
	Lamp   struct{ Watts int32 }
	Toggle struct{}
)

// Leap is a command that teleports the player up by 2 m.
type Leap struct{}

type driver struct{ Transform *components.Transform }

type mover struct {
	Transform *components.Transform
	Velocity  *components.Velocity
	_         *components.Projectile `ecs:"without"`
}

// Setup takes the parameters movers, which is how many entities run in circles, raft=none, and sync.
func Setup(g *netsys.Game) {
	switch g.Param("sync") {
	case "shared":
		netsys.PredictAll[components.Transform](g)
	case "inputs":
		g.SetSync(netsys.Sync{Mode: netsys.Rollback, MaxPrediction: 200 * time.Millisecond})
	case "lockstep":
		g.SetSync(netsys.Sync{Mode: netsys.Lockstep})
	}
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[Lamp](g)
	honk := netsys.NewCue[Honk](g)
	rocket := systems.NewLauncher(g, 1, netsys.WeaponRules{Name: "rocket", Speed: 20, Range: 200})
	var nothing *float32
	netsys.Predict(g, func(s netsys.Step, in Stick, d driver) {
		if d.Transform.Position.X += geom.Mul(s.Dt, float32(in.DX)); in.Crash {
			d.Transform.Position.X = *nothing
		}
		if in.Fire {
			rocket.Fire(s, geom.Vec3{Y: 1}, geom.Vec3{Z: -1})
		}
		if in.Honk {
			honk.Play(s.Entity, Honk{Pitch: 7})
		}
	})
	drivers, lamps, toggles := ecs.NewView[driver](g.World()), ecs.NewComponent[Lamp](g.World()), netsys.NewCommand[Toggle](g)
	g.OnJoin(func(p *netsys.Player) {
		e, _ := drivers.Spawn()
		p.Control(e)
	})
	g.AddSystem(netsys.Gameplay, "toggle", func(netsys.Tick) {
		for p := range toggles.All() {
			if e := p.Controlled(); lamps.Get(e) != nil {
				lamps.Remove(e)
			} else {
				lamps.Set(e, Lamp{Watts: 60})
			}
		}
	})
	leaps := netsys.NewCommand[Leap](g)
	g.AddSystem(netsys.Gameplay, "leap", func(netsys.Tick) {
		for p := range leaps.All() {
			d, _ := drivers.Get(p.Controlled())
			d.Transform.Position.Y += 2
			g.Teleport(p.Controlled())
		}
	})
	echo[Sample](g, "samples")
	addMovers(g)
	addCollections(g)
	addLevels(g)
}

func echo[T any](g *netsys.Game, name string) {
	asked, echoed := netsys.NewCommand[T](g), netsys.NewEvent[T](g)
	g.AddSystem(netsys.Gameplay, name, func(netsys.Tick) {
		for p, value := range asked.All() {
			echoed.Send(p, value)
		}
	})
}

func addMovers(g *netsys.Game) {
	count, _ := strconv.Atoi(g.Param("movers"))
	movers := ecs.NewView[mover](g.World())
	g.OnStart(func(netsys.Tick) {
		for i := range count {
			_, m := movers.Spawn()
			m.Transform.Position, m.Transform.Yaw = geom.Vec3{X: float32(i % 40), Z: float32(i / 40)}, geom.Angle(i*97)
		}
	})
	g.AddSystem(netsys.Movement, "circle", func(t netsys.Tick) {
		for _, m := range movers.All() {
			m.Transform.Yaw += 300
			m.Velocity.Linear = geom.Direction(m.Transform.Yaw, 0).Scale(3)
			m.Transform.Position = m.Transform.Position.Add(m.Velocity.Linear.Scale(t.Dt))
		}
	})
}
