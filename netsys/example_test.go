package netsys_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type Controls struct {
	Yaw  geom.Angle `net:"aim"`
	Fire bool       `net:"trigger"`
}

type avatar struct{ Body *components.Transform }

type duck struct {
	Body     *components.Transform
	Hitboxes *components.Hitboxes
}

// gallery declares a game in which the players stand at the origin, and a duck flies past them at 6 m/s.
func gallery(g *netsys.Game) {
	netsys.Replicate[components.Transform](g)
	wings := netsys.NewHitboxes(g, netsys.Part{Name: "wing", Shape: geom.Sphere(geom.Vec3{}, 0.3)})
	avatars, ducks := ecs.NewView[avatar](g.World()), ecs.NewView[duck](g.World())
	g.OnJoin(func(p *netsys.Player) {
		e, _ := avatars.Spawn()
		p.Control(e)
	})
	g.OnStart(func(netsys.Tick) {
		_, d := ducks.Spawn()
		d.Body.Position.Z, *d.Hitboxes = -10, wings
	})
	g.AddSystem(netsys.Movement, "ducks", func(t netsys.Tick) {
		for _, d := range ducks.All() {
			d.Body.Position.X = 6 * float32(t.Time.Seconds())
		}
	})
}

// noTest stands in for the *testing.T that an example does not have.
type noTest struct{ testing.TB }

func (noTest) Helper()        {}
func (noTest) Cleanup(func()) {}

// shootTheDuck plays a game over a link of 150 ms, and fires once at the duck as it is drawn.
func shootTheDuck(setup func(*netsys.Game)) {
	s := servertest.New(noTest{}, servertest.Config{Setup: setup})
	c := s.Join(servertest.ClientConfig{Link: servertest.Link{RTT: 150 * time.Millisecond}})
	s.Run(time.Second)
	for _, d := range ecs.NewView[duck](c.World()).All() {
		yaw, _ := d.Body.Position.Angles()
		client.SetInput(c.Client, Controls{Yaw: yaw, Fire: true})
	}
	s.Run(20 * time.Millisecond)
	client.SetInput(c.Client, Controls{})
	s.Run(time.Second)
}

// A step fires, and a system reads the result, which is that of the shooter's frame.
func ExampleNewWeapon() {
	shootTheDuck(func(g *netsys.Game) {
		gallery(g)
		rifle := netsys.NewWeapon(g, netsys.WeaponRules{Name: "rifle", Range: 100})
		netsys.Predict(g, func(s netsys.Step, in Controls, _ avatar) {
			if in.Fire {
				rifle.Fire(s, geom.Vec3{}, geom.Direction(in.Yaw, 0))
			}
		})
		g.AddSystem(netsys.Gameplay, "damage", func(netsys.Tick) {
			for shot := range rifle.Shots() {
				if shot.Outcome == netsys.Struck {
					fmt.Println("player", shot.Shooter.ID(), "hit a", shot.Hit.Part)
				}
			}
		})
	})
	// Output: player 1 hit a wing
}

// A deed carries the world as its player saw it, for anything that is aimed and is not a weapon.
func ExampleNewAction() {
	shootTheDuck(func(g *netsys.Game) {
		gallery(g)
		photograph := netsys.NewAction[geom.Vec3](g)
		netsys.Predict(g, func(s netsys.Step, in Controls, _ avatar) {
			if in.Fire {
				photograph.Do(s, geom.Direction(in.Yaw, 0).Scale(100))
			}
		})
		g.AddSystem(netsys.Gameplay, "photographs", func(t netsys.Tick) {
			for deed := range photograph.All() {
				_, seen := deed.Past.Ray(geom.Vec3{}, deed.Value)
				_, still := t.Ago(0).Ray(geom.Vec3{}, deed.Value)
				fmt.Println("in the picture:", seen, "and still there:", still)
			}
		})
	})
	// Output: in the picture: true and still there: false
}

// Any replicated component has a history, which interpolates between ticks.
func ExampleWas() {
	s := servertest.New(noTest{}, servertest.Config{Setup: gallery})
	s.RunTicks(19)
	s.Do(func(t netsys.Tick) {
		for e, d := range ecs.NewView[duck](s.World()).All() {
			was, _ := netsys.Was[components.Transform](t.Ago(130*time.Millisecond), e)
			fmt.Printf("now at %.2f, and 130 ms ago at %.2f\n", d.Body.Position.X, was.Position.X)
		}
	})
	// Output: now at 6.00, and 130 ms ago at 5.22
}
