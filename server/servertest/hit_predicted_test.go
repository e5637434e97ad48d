package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

type trigger struct {
	Fire bool      `net:"trigger"`
	Aim  geom.Vec3 `net:"aim,min=-1,max=1,step=0.000001"`
}

// declareRifle arms every driver, and returns the hitboxes of a target that is 10 cm across.
func declareRifle(g *netsys.Game) components.Hitboxes {
	rifle := netsys.NewWeapon(g, netsys.WeaponRules{Name: "rifle", Range: 100})
	netsys.Predict(g, func(s netsys.Step, in trigger, _ driver2D) {
		if in.Fire {
			rifle.Fire(s, geom.Vec3{}, in.Aim)
		}
	})
	return netsys.NewHitboxes(g, netsys.Part{Name: "pip", Shape: geom.Sphere(geom.Vec3{}, 0.05)})
}

// keepShooting has a player fire at where it draws a target, in every seventh frame.
func keepShooting(c *servertest.Client, target ecs.Entity) {
	frames := 0
	c.OnFrame(func() {
		frames++
		aim := discAt(c.World(), target).Sub(discAt(c.World(), c.Controlled())).XZ().Normalize()
		client.SetInput(c.Client, trigger{Fire: frames%7 == 0, Aim: aim})
	})
}

// Everything moves at 15 m/s, and a target is 10 cm across, so a shot that is tested 4 ms off misses.
func TestAShotMeetsEachTargetAtTheTimeThatItWasDrawnAt(t *testing.T) {
	for name, c := range map[string]struct {
		place     func(r *rink) ecs.Entity
		predicted bool
	}{
		"a predicted one":         {func(r *rink) ecs.Entity { return put[ball](r, 0, 20) }, true},
		"one that is near enough": {func(r *rink) ecs.Entity { return put[puck](r, 0, 10) }, true},
		"one that is too far":     {func(r *rink) ecs.Entity { return put[puck](r, 0, 25) }, false},
		"an interpolated one":     {func(r *rink) ecs.Entity { return put[pillar](r, 0, 20) }, false},
		"one attached to a predicted one": {func(r *rink) ecs.Entity {
			e := put[pillar](r, 0, 0)
			give(r.World(), e, components.Attachment{Parent: put[ball](r, 0, 20), Offset: geom.Vec3{X: 3}})
			return e
		}, true},
	} {
		for _, delay := range []time.Duration{0, 60 * ms} {
			t.Run(name+" "+delay.String(), func(t *testing.T) {
				onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) {
					var hitboxes components.Hitboxes
					config.Setup = func(g *netsys.Game) {
						g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: delay})
						hitboxes = declareRifle(g)
					}
					r := newRink(t, config, over)
					ann, target := r.drive(0, 0), c.place(r)
					give(r.World(), target, hitboxes)
					for e := range ecs.NewView[disc](r.World()).All() {
						r.push(e, topSpeed, 0)
					}
					r.Run(2 * time.Second)
					keepShooting(ann, target)
					r.Run(3 * time.Second)

					records, _ := r.Sim().Session.Shots()
					require.Greater(t, len(records), 20)
					for _, shot := range records {
						require.Equal(t, target, shot.Hit.Entity)
						assert.Equal(t, c.predicted, shot.Targets[0].Predicted)
						assert.Zero(t, shot.OriginError)
						assert.Empty(t, shot.Clamp)
					}
				})
			})
		}
	}
}

func TestAPassengerShootsFromWhereItDrawsItsSeat(t *testing.T) {
	for name, predict := range map[string]func(*netsys.Game){
		"own entities predicted": func(*netsys.Game) {},
		"shared prediction":      func(g *netsys.Game) { g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction}) },
		"carts predicted":        netsys.PredictAll[car],
	} {
		t.Run(name, func(t *testing.T) {
			onEveryLink(t, func(t *testing.T, config servertest.Config, over servertest.Link) {
				var hitboxes components.Hitboxes
				config.Setup = func(g *netsys.Game) { declareCarts(g); predict(g); hitboxes = declareRifle(g) }
				r := &rink{servertest.New(t, config), t, over}
				ann, bob, target := r.drive(0, 0), r.drive(5, 0), r.park(30, -40)
				give(r.World(), target, hitboxes)
				give(r.World(), bob.Controlled(), components.Attachment{Parent: ann.Controlled(), Offset: seatOffset})
				client.SetInput(ann.Client, pedals{X: 1})
				r.Run(3 * time.Second)
				keepShooting(bob, target)
				r.Run(2 * time.Second)

				records, _ := r.Sim().Session.Shots()
				require.Greater(t, len(records), 10)
				for _, shot := range records {
					require.Zero(t, shot.OriginError)
					require.Equal(t, target, shot.Hit.Entity)
				}
			})
		})
	}
}
