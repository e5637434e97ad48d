package systems

import (
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Platform is the view of a solid that moves by its Velocity, turns its yaw by the Y of its Spin, and carries its riders.
// Like any solid, its box stays aligned with the axes.
type Platform struct {
	Body     *components.Transform
	Velocity *components.Velocity
	Spin     *components.Spin
	Solid    *components.Solid
	Platform *components.Platform
}

// rideable is either a platform or a rider.
type rideable struct {
	Body     *components.Transform
	Velocity *components.Velocity
	Spin     *components.Spin     `ecs:"optional"`
	Solid    *components.Solid    `ecs:"optional"`
	Platform *components.Platform `ecs:"optional"`
	Flags    *components.Flags    `ecs:"optional"`
	Rider    *components.Rider    `ecs:"optional"`
}

func (r rideable) carries() bool { return r.Platform != nil && r.Solid != nil && r.Spin != nil }

func (r rideable) rides() bool { return r.Rider != nil && r.Flags != nil }

// footing is how far above a platform a walker on the ground counts as standing on it.
const footing = 0.05

// platforms is the state of the two systems, which lasts for a tick.
type platforms struct {
	walker Movement
	all    []deck
	level  pastWalkers
}

// pastWalkers is a level without its solid walkers. A rider would be stopped by its own box, or by the rider ahead of it.
type pastWalkers struct{ level walkerLevel }

// The engine's level is a walkerLevel.
type walkerLevel interface {
	SweepPastWalkers(from, move, half geom.Vec3) (geom.Hit, bool)
}

func (p *pastWalkers) Sweep(from, move, half geom.Vec3) (geom.Hit, bool) {
	return p.level.SweepPastWalkers(from, move, half)
}

type deck struct {
	entity ecs.Entity
	box    geom.Box
}

// AddPlatforms lets walkers that move by these rules, and have a components.Rider, ride each [Platform]. A rider moves with
// the one that it stands on, also while it jumps above it. Its yaw stays the player's.
//
// It replicates the components, has clients predict the platforms, and adds the predicted systems "platforms" and "riders" to
// the Movement stage. To steer a platform with no correction, set its Velocity in a predicted system.
func AddPlatforms(g *netsys.Game, walker Movement) {
	netsys.Replicate[components.Transform](g)
	netsys.Replicate[components.Velocity](g)
	netsys.Replicate[components.Spin](g)
	netsys.Replicate[components.Solid](g)
	netsys.Replicate[components.Flags](g)
	netsys.Replicate[components.Platform](g)
	netsys.Replicate[components.Rider](g)
	netsys.PredictAll[components.Platform](g)
	walker.fillDefaults()
	p := &platforms{walker: walker}
	netsys.AddPredictedSystem(g, netsys.Movement, "platforms", p.move)
	// A system of its own, so that its level has the platforms where they now are.
	netsys.AddPredictedSystem(g, netsys.Movement, "riders", p.carry)
}

func (p *platforms) move(t netsys.Tick, entities *netsys.SortedView[rideable]) {
	p.all = p.all[:0]
	for e, r := range entities.All() {
		if r.carries() {
			p.all = append(p.all, deck{e, geom.BoxAround(r.Body.Position, r.Solid.Half)})
			r.Body.Position = r.Body.Position.AddScaled(r.Velocity.Linear, t.Dt)
			r.Body.Yaw += turnOf(r, t.Dt)
		}
	}
	for _, r := range entities.All() {
		if r.rides() {
			r.Rider.Platform = p.under(r)
		}
	}
}

func turnOf(platform rideable, dt float32) geom.Angle {
	return geom.Radians(geom.Mul(platform.Spin.Angular.Y, dt))
}

// under is the platform that a walker stands on, or that it has left and is still above. Of two, it keeps the one that it has.
func (p *platforms) under(r rideable) (found ecs.Entity) {
	feet, reach, grounded := r.Body.Position, p.walker.Radius, r.Flags.Has(components.Grounded)
	for _, d := range p.all {
		height := feet.Y - d.box.Max.Y
		switch over := feet.X+reach > d.box.Min.X && feet.X-reach < d.box.Max.X && feet.Z+reach > d.box.Min.Z && feet.Z-reach < d.box.Max.Z; {
		case !over || height < -footing || grounded && height > footing:
		case d.entity == r.Rider.Platform:
			return d.entity
		case grounded && found == 0:
			found = d.entity
		}
	}
	return found
}

func (p *platforms) carry(t netsys.Tick, entities *netsys.SortedView[rideable]) {
	p.level.level = t.Level.(walkerLevel)
	for _, r := range entities.All() {
		if !r.rides() {
			continue
		}
		platform, ok := entities.Get(r.Rider.Platform)
		if !ok || !platform.carries() {
			continue
		}
		move := platform.Velocity.Linear.Scale(t.Dt)
		arm := r.Body.Position.Sub(platform.Body.Position.Sub(move))
		arm.Y = 0
		s := slider{level: &p.level, half: p.walker.half(r.Flags.Has(components.Crouching)), skin: skinAt(r.Body.Position), feet: r.Body.Position}
		// It goes up or down first, since a platform that has risen overlaps it until then.
		s.slide(geom.Vec3{Y: move.Y})
		move.Y = 0
		s.slide(move.Add(turnOf(platform, t.Dt).Yaw().Rotate(arm).Sub(arm)))
		r.Body.Position = s.feet
	}
}
