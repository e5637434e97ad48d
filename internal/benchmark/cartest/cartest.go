// Package cartest is a tiny game with shared prediction, for the tests of benchmarks and recordings. Cars chase a ball,
// kick it with a cue and shoot at it, and a flag is attached to the ball.
package cartest

import (
	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

type (
	// Car marks a player's entity.
	Car struct{}
	// Ball marks the ball.
	Ball struct{}
	// Thud is the cue of a kick.
	Thud struct{}
	// Input drives a car, and fires.
	Input struct {
		X, Z int8       `net:"min=-100,max=100"`
		Yaw  geom.Angle `net:"aim"`
		Fire uint8      `net:"trigger=1"`
	}
)

type (
	body struct {
		Body     *components.Transform
		Velocity *components.Velocity
	}
	car struct {
		Body     *components.Transform
		Velocity *components.Velocity
		Car      *Car
	}
	ball struct {
		Body     *components.Transform
		Velocity *components.Velocity
		Hitboxes *components.Hitboxes
		Ball     *Ball
	}
	flag struct {
		Body       *components.Transform
		Attachment *components.Attachment
	}
)

const (
	carSpeed, kickSpeed = 6, 10
	// reach is how near a car kicks the ball, and half is half the pitch's side.
	reach, half = 1.5, 12
)

// Setup declares the game. Clients predict the cars, and the ball unless the parameter ball is "interpolated". If it is
// "near", they predict the ball within 4 m.
func Setup(g *netsys.Game) {
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Attachment](g)
	netsys.Replicate[Car](g)
	netsys.Replicate[Ball](g)
	netsys.PredictAll[Car](g)
	switch g.Param("ball") {
	case "":
		netsys.PredictAll[Ball](g)
	case "near":
		netsys.PredictWithin[Ball](g, 4)
	}
	addCars(g)
	addBall(g)
}

func addCars(g *netsys.Game) {
	cars, gun := ecs.NewView[car](g.World()), netsys.NewWeapon(g, netsys.WeaponRules{Name: "gun", Range: 50})
	g.OnJoin(func(p *netsys.Player) {
		e, c := cars.Spawn()
		c.Body.Position = geom.Vec3{X: 3 * float32(p.ID()), Z: 5}
		p.Control(e)
	})
	netsys.Predict(g, func(s netsys.Step, in Input, c car) {
		wanted := geom.Vec3{X: float32(in.X), Z: float32(in.Z)}.Scale(carSpeed / 100.0)
		c.Velocity.Linear = c.Velocity.Linear.Lerp(wanted, 4*s.Dt)
		if c.Body.Position = c.Body.Position.AddScaled(c.Velocity.Linear, s.Dt); in.Fire != 0 {
			gun.Fire(s, geom.Vec3{}, geom.Direction(in.Yaw, 0))
		}
	})
}

func addBall(g *netsys.Game) {
	balls, cars, flags := ecs.NewView[ball](g.World()), ecs.NewView[car](g.World()), ecs.NewView[flag](g.World())
	round, thud := netsys.NewHitboxes(g, netsys.Part{Name: "ball", Shape: geom.Sphere(geom.Vec3{}, 0.5)}), netsys.NewCue[Thud](g)
	g.OnStart(func(netsys.Tick) {
		e, b := balls.Spawn()
		_, f := flags.Spawn()
		*b.Hitboxes, *f.Attachment = round, components.Attachment{Parent: e, Offset: geom.Vec3{Y: 1}}
	})
	bodies := netsys.NewPredictedView[body](g)
	g.AddPredictedSystem(netsys.Collision, "kick", func(t netsys.Tick) {
		for e, b := range bodies.All() {
			if _, isBall := balls.Get(e); !isBall {
				continue
			}
			for other, c := range bodies.All() {
				away := b.Body.Position.Sub(c.Body.Position)
				if _, isCar := cars.Get(other); isCar && away.Length() < reach && b.Velocity.Linear.Dot(away.Normalize()) < kickSpeed/2 {
					b.Velocity.Linear = away.Normalize().Scale(kickSpeed)
					thud.Play(e, Thud{})
				}
			}
			roll(&b.Body.Position, &b.Velocity.Linear, t.Dt)
		}
	})
}

func roll(at, v *geom.Vec3, dt float32) {
	if at.X*v.X > 0 && max(at.X, -at.X) > half {
		v.X = -v.X
	}
	if at.Z*v.Z > 0 && max(at.Z, -at.Z) > half {
		v.Z = -v.Z
	}
	*at, *v = at.AddScaled(*v, dt), v.Scale(1-dt/2)
}

// Bot steers roughly at the ball, anew about four times a second. It fires twice a second, within a metre of the ball's middle.
func Bot(c *client.Client, seed uint64) (think func()) {
	random, balls, cars := geom.NewRand(seed), ecs.NewView[ball](c.World()), ecs.NewView[car](c.World())
	var in Input
	frames := 0
	return func() {
		own, ok := cars.Get(c.Controlled())
		if !ok {
			return
		}
		for _, b := range balls.All() {
			to := b.Body.Position.Sub(own.Body.Position)
			if random.IntN(15) == 0 {
				way := to.Normalize()
				in.X, in.Z = int8(70*way.X+random.Range(-30, 30)), int8(70*way.Z+random.Range(-30, 30))
			}
			in.Yaw, _ = to.Add(geom.Vec3{X: random.Range(-0.7, 0.7), Z: random.Range(-0.7, 0.7)}).Angles()
		}
		if frames, in.Fire = frames+1, 0; frames%30 == 0 {
			in.Fire = 1
		}
		client.SetInput(c, in)
	}
}
