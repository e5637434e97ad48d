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

type rider struct {
	Body  *components.Transform
	Flags *components.Flags
	Rider *components.Rider
}

// footing is how far above a platform a walker on the ground counts as standing on it.
const footing = 0.05

// platforms is the state of the two systems.
type platforms struct {
	walker Movement
	movers *netsys.PredictedView[Platform]
	riders *netsys.PredictedView[rider]
	// all is where the platforms were when the tick began.
	all   []deck
	level pastWalkers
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
	p := &platforms{walker: walker, movers: netsys.NewPredictedView[Platform](g), riders: netsys.NewPredictedView[rider](g)}
	g.AddPredictedSystem(netsys.Movement, "platforms", p.move)
	// A system of its own, so that its level has the platforms where they now are.
	g.AddPredictedSystem(netsys.Movement, "riders", p.carry)
}

func (p *platforms) move(t netsys.Tick) {
	p.all = p.all[:0]
	for e, m := range p.movers.All() {
		p.all = append(p.all, deck{e, geom.BoxAround(m.Body.Position, m.Solid.Half)})
		m.Body.Position = m.Body.Position.AddScaled(m.Velocity.Linear, t.Dt)
		m.Body.Yaw += turnOf(m, t.Dt)
	}
	for _, r := range p.riders.All() {
		r.Rider.Platform = p.under(r)
	}
}

func turnOf(platform Platform, dt float32) geom.Angle {
	return geom.Radians(geom.Mul(platform.Spin.Angular.Y, dt))
}

// under is the platform that a walker stands on, or that it has left and is still above. Of two, it keeps the one that it has.
func (p *platforms) under(r rider) (found ecs.Entity) {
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

func (p *platforms) carry(t netsys.Tick) {
	p.level.level = t.Level.(walkerLevel)
	for _, r := range p.riders.All() {
		platform, ok := p.movers.Get(r.Rider.Platform)
		if !ok {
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
