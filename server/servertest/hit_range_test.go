package servertest_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
	"github.com/retick/retick/systems"
)

// The firing range is the game of the tests of hits. Shooters start at the origin with one weapon, and the
// targets, which no player controls, are downrange toward negative Z.

var rangeEye = geom.Vec3{Y: 1}

func rangeAt(x, y, z float32) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

func rangeBox(x0, y0, z0, x1, y1, z1 float32) geom.Box {
	return geom.Box{Min: rangeAt(x0, y0, z0), Max: rangeAt(x1, y1, z1)}
}

// rangeRounds is fewer unless the tests run in full.
func rangeRounds(n int) int {
	if !workload.Full() {
		return max(n/4, 1)
	}
	return n
}

type rangeInput struct {
	Fire   uint8     `net:"trigger"`
	Aim    geom.Vec3 `net:"aim,min=-1,max=1,step=0.000001"`
	Strafe int8      `net:"min=-1,max=1"`
}

type rangeGun struct {
	// Wait is the inputs until it can fire again.
	Wait   uint8
	Jammed bool
}

type rangeGunner struct {
	Body *components.Transform
	Gun  *rangeGun
}

type rangeTarget struct {
	Body     *components.Transform
	Velocity *components.Velocity
	Hitboxes *components.Hitboxes
	Health   *components.Health
}

type rangeSolid struct {
	Body  *components.Transform
	Solid *components.Solid
}

type rangeConfig struct {
	servertest.Config
	// Rules are a rifle's, where they are zero.
	Rules netsys.WeaponRules
	Cover []geom.Box
	// Cooldown is the inputs from one shot to the next.
	Cooldown  uint8
	KeptShots int
}

// A rangeRig is a session of the game, with the server's handles.
type rangeRig struct {
	*servertest.Server
	t      *testing.T
	config rangeConfig

	standing, crouched, plank, hedgehog components.Hitboxes
	targets                             *ecs.View[rangeTarget]
	solids                              *ecs.View[rangeSolid]
	gunners                             *ecs.View[rangeGunner]

	// script runs in each tick, before the targets move.
	script  func(netsys.Tick)
	visible func(ecs.Entity) bool
	onShot  func(netsys.Shot)
	onDeed  func(netsys.Deed[geom.Vec3])
	impacts []netsys.Hit
}

func rangeOpen(t *testing.T, config rangeConfig) *rangeRig {
	config.Rules.Name, config.Rules.Range = cmp.Or(config.Rules.Name, "rifle"), cmp.Or(config.Rules.Range, 100)
	r := &rangeRig{t: t, config: config}
	config.Setup = r.setup
	r.Server = servertest.NewAdjusted(t, config.Config, func(c *sim.Config) { c.Session.KeptShots = config.KeptShots })
	return r
}

func (r *rangeRig) setup(g *netsys.Game) {
	if r.targets != nil {
		r = &rangeRig{config: r.config} // a client's handles are its own
	}
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Rotation](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Health](g)
	netsys.Replicate[components.Solid](g)
	netsys.Replicate[rangeGun](g)
	g.SetLevel(geom.NewBoxes(r.config.Cover...))
	g.SetRelevance(netsys.Relevance{Radius: 1000})
	g.SetVisibility(func(_ *netsys.Player, e ecs.Entity) bool { return r.visible == nil || r.visible(e) })
	if r.config.Setup != nil {
		r.config.Setup(g)
	}
	r.declareHitboxes(g)
	r.targets, r.solids, r.gunners = ecs.NewView[rangeTarget](g.World()), ecs.NewView[rangeSolid](g.World()), ecs.NewView[rangeGunner](g.World())
	g.OnJoin(func(p *netsys.Player) {
		e, _ := r.gunners.Spawn()
		p.Control(e)
	})
	g.AddSystem(netsys.Movement, "targets", func(t netsys.Tick) {
		if r.script != nil {
			r.script(t)
		}
		for _, target := range r.targets.All() {
			target.Body.Position = target.Body.Position.AddScaled(target.Velocity.Linear, t.Dt)
		}
	})
	r.declareStep(g, r.declareWeapon(g))
}

func (r *rangeRig) declareHitboxes(g *netsys.Game) {
	figure := func(height float32) components.Hitboxes {
		return netsys.NewHitboxes(g,
			netsys.Part{Name: "head", Shape: geom.Sphere(geom.Vec3{Y: height - 0.15}, 0.15)},
			netsys.Part{Name: "body", Shape: geom.Capsule(geom.Vec3{Y: 0.3}, geom.Vec3{Y: height - 0.6}, 0.3)},
		)
	}
	r.standing, r.crouched = figure(1.8), figure(1.1)
	r.plank = netsys.NewHitboxes(g, netsys.Part{Name: "plank", Shape: geom.OrientedBox(geom.Vec3{X: 1}, rangeAt(1, 0.2, 0.1), geom.Quat{})})
	spines := make([]netsys.Part, 20)
	for i := range spines {
		spines[i] = netsys.Part{Name: "spine", Shape: geom.Sphere(geom.Vec3{Y: float32(i) / 10}, 0.1)}
	}
	r.hedgehog = netsys.NewHitboxes(g, spines...)
}

type rangeWeapon struct {
	fire   func(s netsys.Step, aim geom.Vec3)
	refuse func(s netsys.Step, offset, aim geom.Vec3, reason string)
}

func (r *rangeRig) declareWeapon(g *netsys.Game) rangeWeapon {
	if r.config.Rules.Speed > 0 {
		launcher := systems.NewLauncher(g, 0, r.config.Rules)
		g.AddSystem(netsys.Gameplay, "impacts", func(netsys.Tick) {
			for impact := range launcher.Impacts() {
				r.impacts = append(r.impacts, impact.Hit)
			}
		})
		return rangeWeapon{func(s netsys.Step, aim geom.Vec3) { launcher.Fire(s, rangeEye, aim) }, launcher.Refuse}
	}
	weapon := netsys.NewWeapon(g, r.config.Rules)
	g.AddSystem(netsys.Gameplay, "shots", func(netsys.Tick) {
		for shot := range weapon.Shots() {
			if target, ok := r.targets.Get(shot.Hit.Entity); ok && shot.Outcome == netsys.Struck {
				target.Health.Points--
			}
			if r.onShot != nil {
				r.onShot(shot)
			}
		}
	})
	return rangeWeapon{func(s netsys.Step, aim geom.Vec3) { weapon.Fire(s, rangeEye, aim) }, weapon.Refuse}
}

func (r *rangeRig) declareStep(g *netsys.Game, weapon rangeWeapon) {
	point := netsys.NewAction[geom.Vec3](g)
	netsys.Predict(g, func(s netsys.Step, in rangeInput, me rangeGunner) {
		me.Gun.Wait -= min(me.Gun.Wait, 1)
		switch {
		case in.Fire == 0:
		case me.Gun.Jammed:
			weapon.refuse(s, rangeEye, in.Aim, "the gun was jammed")
		case me.Gun.Wait > 0:
			weapon.refuse(s, rangeEye, in.Aim, "it came too soon")
		default:
			me.Gun.Wait = r.config.Cooldown
			weapon.fire(s, in.Aim)
			point.Do(s, in.Aim)
		}
		me.Body.Position.X += geom.Mul(6*s.Dt, float32(in.Strafe))
	})
	g.AddSystem(netsys.Gameplay, "deeds", func(netsys.Tick) {
		for deed := range point.All() {
			if r.onDeed != nil {
				r.onDeed(deed)
			}
		}
	})
}

const rangeHealth = 1000

// place spawns a standing target, and lets every client come to see it.
func (r *rangeRig) place(at, velocity geom.Vec3) ecs.Entity {
	e, target := r.targets.Spawn()
	target.Body.Position, target.Velocity.Linear, *target.Hitboxes, target.Health.Points = at, velocity, r.standing, rangeHealth
	r.Run(600 * time.Millisecond)
	return e
}

// zigzag places a target that runs at 6 m/s and turns about every 7 ticks, so that no guess at it holds for long.
func (r *rangeRig) zigzag() ecs.Entity {
	e := r.place(rangeAt(-4, 0, -10), geom.Vec3{X: 6})
	r.script = func(t netsys.Tick) {
		if t.Number%7 == 0 {
			r.target(e).Velocity.Linear.X *= -1
		}
	}
	return e
}

func (r *rangeRig) placeSolid(at, half geom.Vec3) ecs.Entity {
	e, solid := r.solids.Spawn()
	solid.Body.Position, solid.Solid.Half = at, half
	r.Run(600 * time.Millisecond)
	return e
}

func (r *rangeRig) target(e ecs.Entity) rangeTarget {
	target, ok := r.targets.Get(e)
	require.True(r.t, ok)
	return target
}

func (r *rangeRig) solid(e ecs.Entity) rangeSolid {
	solid, ok := r.solids.Get(e)
	require.True(r.t, ok)
	return solid
}

func (r *rangeRig) gunner(c *rangeShooter) rangeGunner {
	gunner, ok := r.gunners.Get(c.Controlled())
	require.True(r.t, ok)
	return gunner
}

func (r *rangeRig) stats() session.Stats { return r.Sim().Session.Status().Stats }

func (r *rangeRig) records() []shots.Record {
	records, _ := r.Sim().Session.Shots()
	return records
}

func (r *rangeRig) report(record shots.Record) shotreport.Report {
	return shotreport.New(r.Sim().Session.Game().Scenery(), &record)
}

// A rangeShooter is a client that fires when told to.
type rangeShooter struct {
	*servertest.Client
	rig    *rangeRig
	strafe int8
	// watch sees each frame.
	watch func()

	aim   func() (at geom.Vec3, now bool)
	aimed *rangeShot
}

// A rangeShot is what the shooter's own frame says of a shot, and then what the server does.
type rangeShot struct {
	shots.Record
	rendered history.RenderTime
	eye      geom.Vec3
	bodies   []rewind.Body
	// drawn is what a ray meets in the frame.
	drawn netsys.Hit
	input int64
}

func (s *rangeShot) age() time.Duration { return s.Applied - s.Used }

// poseError is how far the server's pose of an entity is from the drawn one.
func (s *rangeShot) poseError(t *testing.T, e ecs.Entity) float32 {
	tested := slices.IndexFunc(s.Targets[:s.TargetCount], func(target shots.Target) bool { return target.Past.Entity == e })
	drawn := slices.IndexFunc(s.bodies, func(b rewind.Body) bool { return b.Entity == e })
	require.True(t, tested >= 0 && drawn >= 0, "the entity must be both drawn and tested")
	return s.Targets[tested].Past.Pose.Position.Distance(s.bodies[drawn].Pose.Position)
}

func (r *rangeRig) joinAt(rtt time.Duration) *rangeShooter {
	return r.join(servertest.ClientConfig{Link: servertest.Link{RTT: rtt}})
}

// join adds a shooter and lets its clocks settle.
func (r *rangeRig) join(config servertest.ClientConfig) *rangeShooter {
	c := &rangeShooter{Client: r.Join(config), rig: r}
	c.OnFrame(c.frame)
	r.Run(2 * time.Second)
	return c
}

func (c *rangeShooter) cheat(how cheat) { how.start(c.rig.Server, c.Client) }

func (c *rangeShooter) frame() {
	if c.watch != nil {
		c.watch()
	}
	in := rangeInput{Strafe: c.strafe}
	if fired := c.Sim().Fired(); len(fired) > 0 && c.aimed != nil {
		c.aimed.input, c.aimed = fired[0].Input, nil
	}
	if c.aim != nil {
		if at, now := c.aim(); now {
			eye := c.sees(c.Controlled()).Add(rangeEye)
			in.Fire, in.Aim, c.aim = 1, at.Sub(eye).Normalize(), nil
			*c.aimed = rangeShot{rendered: c.Sim().RenderTime(), eye: eye, bodies: c.Sim().Game().Space().AppendBodies(nil, 0)}
			c.aimed.drawn, _ = c.Ray(eye, in.Aim.Scale(c.rig.config.Rules.Range))
		}
	}
	client.SetInput(c.Client.Client, in)
}

// sees is where the client draws an entity.
func (c *rangeShooter) sees(e ecs.Entity) geom.Vec3 {
	pose, ok := c.Sim().Game().Space().Pose(e)
	require.True(c.rig.t, ok, "the client does not draw entity %v", e)
	return pose.Position
}

// press pulls the trigger in the first frame for which aim says so, and runs until that frame.
func (c *rangeShooter) press(aim func() (at geom.Vec3, now bool)) *rangeShot {
	shot := &rangeShot{}
	c.aim, c.aimed = aim, shot
	c.rig.RunUntil(time.Minute, func() bool { return c.aim == nil })
	return shot
}

// await runs until the server has the shot's result.
func (c *rangeShooter) await(shot *rangeShot) *rangeShot {
	c.rig.RunUntil(3*time.Second, func() bool {
		for _, record := range c.rig.Sim().Session.Game().State().Shots.Records {
			if record.Player == uint32(c.Player()) && record.Launch == 0 && record.Input == shot.input && shot.input != 0 {
				shot.Record = record
			}
		}
		return shot.ID != 0
	})
	return shot
}

func (c *rangeShooter) fireAt(point geom.Vec3) *rangeShot {
	return c.await(c.press(func() (geom.Vec3, bool) { return point, true }))
}

// fireOn aims at an offset from where an entity is drawn.
func (c *rangeShooter) fireOn(e ecs.Entity, offset geom.Vec3) *rangeShot {
	return c.await(c.press(func() (geom.Vec3, bool) { return c.sees(e).Add(offset), true }))
}

// cut loses for a while what is sent one way, on a link that takes longer than a frame.
func (c *rangeShooter) cut(pipe *netsim.Pipe, d time.Duration) {
	until := c.rig.Now() + d
	c.watch = func() {
		for more := c.rig.Now() < until; more; {
			_, _, more = pipe.Receive(until + time.Second)
		}
	}
}
