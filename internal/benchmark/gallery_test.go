package benchmark

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// A gallery is a match in which player 1 fires one shot in the warm-up and then ten more, each at the middle of player 2 as
// that is drawn. The round trip is 100 ms.
type gallery struct {
	// speed is the target's, across the line of fire.
	speed float32
	// crate has the odd shots aimed at a crate instead.
	crate bool
	// untriggered fires with a button that is no trigger.
	untriggered bool
	weapon      netsys.WeaponRules
	// serverStep, if set, is what the server does with an odd shot in place of firing it.
	serverStep func(gun *netsys.Weapon, s netsys.Step)
	// beforeHit and afterHit run in the tick of an odd shot, on either side of its hit registration.
	beforeHit, afterHit func(g *netsys.Game, target *netsys.Player)
	outages             []netsim.Outage
	switches            replica.Switches
	strict              bool
}

type (
	galleryInput struct {
		Yaw    geom.Angle `net:"aim"`
		Fire   bool       `net:"trigger"`
		Button bool       `net:"or"`
		Odd    bool
	}
	shootable struct {
		Body     *components.Transform
		Hitboxes *components.Hitboxes
	}
)

const (
	galleryShots  = 10
	shotInterval  = 500 * time.Millisecond
	targetsPlayer = 2
)

// shotTime is on the run's clock. Shot 0 is the one in the warm-up.
func shotTime(shot int) time.Duration {
	return NetWarmUp + time.Duration(shot)*shotInterval - shotInterval/2
}

func (m gallery) play(t *testing.T) *NetReport {
	t.Helper()
	config := NetConfig{
		Workload: Workload{Setup: m.setup, Bot: m.bot, Players: 2, Seed: 1}, Switches: m.switches,
		Link: netsim.Config{RTT: 100 * time.Millisecond, Outages: m.outages},
		// The last shot is still on its way when the measured time ends.
		Duration: shotTime(galleryShots) + 60*time.Millisecond,
	}
	config.Session.Rewind.Strict = m.strict
	r, err := Net(t.Context(), config)
	require.NoError(t, err)
	return r
}

func (m gallery) setup(g *netsys.Game) {
	netsys.Replicate[components.Transform](g)
	bodies, round := ecs.NewView[shootable](g.World()), netsys.NewHitboxes(g, netsys.Part{Name: "body", Shape: geom.Sphere(geom.Vec3{}, 0.3)})
	place := func(at geom.Vec3) ecs.Entity {
		e, b := bodies.Spawn()
		b.Body.Position, *b.Hitboxes = at, round
		return e
	}
	var target *netsys.Player
	g.OnStart(func(netsys.Tick) { place(geom.Vec3{Z: 10}) })
	g.OnJoin(func(p *netsys.Player) {
		if p.Control(place(geom.Vec3{})); p.ID() == targetsPlayer {
			target = p
		}
	})
	g.AddSystem(netsys.Movement, "target", func(t netsys.Tick) {
		if target != nil {
			b, _ := bodies.Get(target.Controlled())
			b.Body.Position, *b.Hitboxes = geom.Vec3{X: m.speed * float32(t.Time.Seconds()-4), Z: -20}, round
		}
	})
	m.addGun(g, func() *netsys.Player { return target })
}

func (m gallery) addGun(g *netsys.Game, target func() *netsys.Player) {
	m.weapon.Name, m.weapon.Range = "gun", 100
	gun, odd := netsys.NewWeapon(g, m.weapon), false
	netsys.Predict(g, func(s netsys.Step, in galleryInput, _ shootable) {
		if !in.Fire && !in.Button {
			return
		}
		if odd = in.Odd; odd && m.serverStep != nil && !(*game.Game)(g).Config().Client {
			m.serverStep(gun, s)
		} else {
			gun.Fire(s, geom.Vec3{}, geom.Direction(in.Yaw, 0))
		}
	})
	g.AddSystem(netsys.Gameplay, "hits", func(netsys.Tick) {
		if odd && m.beforeHit != nil {
			m.beforeHit(g, target())
		}
		for range gun.Shots() {
			if odd && m.afterHit != nil {
				m.afterHit(g, target())
			}
		}
		odd = false
	})
}

func (m gallery) bot(c *client.Client, _ uint64) func() {
	bodies, next := ecs.NewView[shootable](c.World()), 0
	var in galleryInput
	return func() {
		in.Fire, in.Button = false, false
		now := c.ServerTime() - time.Second/20 // the run starts with tick 1
		if c.Player() != targetsPlayer && next <= galleryShots && now >= shotTime(next) {
			in.Fire, in.Button, in.Odd = !m.untriggered, m.untriggered, next%2 == 1
			for _, b := range bodies.All() {
				if at := b.Body.Position; at.Z != 0 && at.Z > 0 == (m.crate && in.Odd) {
					in.Yaw, _ = at.Angles()
				}
			}
			next++
		}
		client.SetInput(c, in)
	}
}
