package physics

import (
	"cmp"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics/internal/collide"
	"github.com/retick/retick/physics/internal/solver"
)

// Walker lets a stock walker push bodies, be pushed by them and ride them. Pass [World.Level] to its Walk, so that it can stand on
// them. A field left at zero takes the default named beside it. It is on layer 0.
type Walker struct {
	// Mass (80 kg) times the walker's acceleration is how hard it pushes.
	Mass float32 `net:"snap"`
	// Radius (0.4 m) and Height (1.8 m) are those of its systems.Movement.
	Radius, Height float32 `net:"snap"`
}

const (
	// minFloorNormal is the cosine of the steepest slope that the stock walker stands on.
	minFloorNormal = 0.7
	// skin is the gap that it leaves to what stops it, and footingGap the greatest at which it counts as standing on a body.
	skin, footingGap = 1.0 / 1024, 0.02
)

func (w *Walker) mass() float32 { return cmp.Or(w.Mass, 80) }

func (w *Walker) half() geom.Vec3 {
	radius := cmp.Or(w.Radius, 0.4)
	return geom.Vec3{X: radius, Y: geom.Mul(cmp.Or(w.Height, 1.8), 0.5), Z: radius}
}

// massive is a walker as contacts meet it. They move it level with the ground, and its step does the rest.
func (w *Walker) massive(velocity geom.Vec3) solver.Body {
	return solver.Body{InverseMass: 1 / w.mass(), Velocity: geom.Vec3{X: velocity.X, Z: velocity.Z}}
}

var errWalker = invalid("its Walker has a Mass, a Radius or a Height that is negative or too large")

// setWalker takes the walker back to where it was before its step, which passed through the sides of bodies. The solver then
// makes that move again, against them.
func (b *body) setWalker(dt float32) error {
	w := b.Walker
	if !(min(w.Mass, w.Radius, w.Height) >= 0 && max(w.Radius, w.Height) <= maxSize && w.Mass <= maxMass) {
		return errWalker
	}
	b.role, b.active, b.margin = walker, b.Velocity.Linear != geom.Vec3{}, footingGap
	b.move = w.massive(b.Velocity.Linear.Limit(maxSpeed)).Velocity.Scale(dt)
	b.shape = collide.AlignedBox(b.walkerCenter().Sub(b.move), w.half())
	return nil
}

func (b *body) walkerCenter() geom.Vec3 {
	return b.Transform.Position.Add(geom.Vec3{Y: b.Walker.half().Y})
}

// A footing is a walker standing on a body.
type footing struct {
	walker, on *body
	slot       int32
	// arm leads from the body's centre to the feet, and sunk is how far those are in it.
	arm  geom.Vec3
	sunk float32
}

// dismount takes a rider off a body, or off what is gone. It gets back on in this tick if it still stands there, unless the two are at rest.
func (w *World) dismount(r *components.Rider) {
	if _, rigid := w.floors.bodies.Get(r.Platform); rigid || !w.game.State().Alive(r.Platform) {
		r.Platform = 0
	}
}

func (s *island) meetWalker(w, b *body) {
	// Feet that are deep in a body have come into it from the side, unless they were there before the step.
	m, standing := &s.manifold, collide.AlignedBox(w.walkerCenter(), w.Walker.half())
	if m.Approach(&standing, &b.shape, geom.Vec3{}, 0, footingGap) && m.Nearest.Normal.Y >= minFloorNormal && m.Nearest.Gap >= -footingGap {
		s.stand(w, b)
		return
	}
	if !m.Approach(&w.shape, &b.shape, w.move.Sub(b.move), touchTolerance, b.margin) {
		return
	}
	material := solver.Material{Restitution: b.Body.Restitution}
	switch normal := m.Nearest.Normal; {
	case normal.Y >= minFloorNormal:
		if m.Fraction == 0 && m.Nearest.Gap < 0 { // or else its step will land it there
			s.stand(w, b)
		}
	case normal.Y <= -minFloorNormal:
		if b.role == dynamic {
			s.touch(w, b, ground, m.Points, material)
		}
	default:
		level := geom.Vec3{X: normal.X, Z: normal.Z}
		stretch := 1 / level.Length()
		for i := range m.Points {
			m.Points[i].Normal, m.Points[i].Gap = level.Scale(stretch), geom.Mul(m.Points[i].Gap, stretch)
		}
		s.touch(w, b, w.slot, m.Points, material)
	}
}

// stand puts a walker's weight on a body, but no more than the body's own, or a light crate would flip under its feet.
func (s *island) stand(w, b *body) {
	m := &s.manifold
	var at geom.Vec3
	for _, p := range m.Points {
		at = at.AddScaled(p.At, 1/float32(len(m.Points)))
	}
	f := footing{w, b, b.slot, at.Sub(b.shape.Center), max(-m.Nearest.Gap, 0) / m.Nearest.Normal.Y}
	if s.footings = append(s.footings, f); b.role == dynamic {
		weight, solved := geom.Vec3{Y: geom.Mul(-s.world.config.Gravity, min(w.Walker.mass(), b.Body.Mass))}, &s.solver.Bodies[b.slot]
		solved.Acceleration, solved.SpinUp = solved.Acceleration.AddScaled(weight, solved.InverseMass), solved.SpinUp.Add(solved.Turned(f.arm.Cross(weight)))
	}
}

func (s *island) moveWalker(w *body) {
	var shift geom.Vec3
	solved, velocity := &s.solver.Bodies[w.slot], &w.Velocity.Linear
	if solved.Velocity.X != velocity.X || solved.Velocity.Z != velocity.Z || solved.Move.Distance(w.move) > skin {
		shift, velocity.X, velocity.Z = solved.Move.Sub(w.move), solved.Velocity.X, solved.Velocity.Z
	}
	for _, f := range s.footings {
		if f.walker != w {
			continue
		}
		under := &s.solver.Bodies[f.slot]
		turn := geom.AxisAngle(under.Turn, under.Turn.Length())
		shift = shift.Add(under.Move).Add(turn.Rotate(f.arm).Sub(f.arm))
		if f.sunk > 0 {
			shift.Y += f.sunk + skin
		}
		if w.Rider != nil {
			w.Rider.Platform = f.on.entity
		}
		break
	}
	// An axis at a time, so that it slides along a wall that is in the way.
	for _, part := range [...]geom.Vec3{{Y: shift.Y}, {X: shift.X}, {Z: shift.Z}} {
		if length := part.Length(); length > 0 {
			if hit, met := s.world.game.Level().Sweep(w.walkerCenter(), part.Scale(1+skin/length), w.Walker.half()); met {
				part = part.Scale(max(geom.Mul(hit.Fraction, length+skin)-skin, 0) / length)
			}
			w.Transform.Position = w.Transform.Position.Add(part)
		}
	}
}

// Level is the step's level with the tops of the bodies in it, for systems.Movement.Walk. Their sides stop no sweep, since
// the physics system is what makes a [Walker] push them. It lasts for the step.
func (w *World) Level(s netsys.Step) geom.Level {
	f, space := &w.floors, w.game.Space()
	at := space.Position(s.Entity)
	reach := floorReach + geom.Mul(space.Velocity(s.Entity).Length(), s.Dt)
	f.shapes = f.shapes[:0]
	for e, r := range f.bodies.All() {
		if _, outer := r.Body.radii(); r.Transform.Position.Distance(at) <= reach+outer && e != s.Entity && !r.Body.Trigger && r.Body.Ignores&1 == 0 && r.Body.check() == nil {
			f.shapes = append(f.shapes, floor{e, r.Body.shape(r.Transform.Position, collide.Axes(r.Rotation.Value))})
		}
	}
	return f
}

// floorReach is how far from its feet a walker of any usual size sweeps, beside its move.
const floorReach = 4

// floors is the level of one walker's step.
type floors struct {
	*game.Level
	bodies   *ecs.View[Rigid]
	shapes   []floor
	manifold collide.Manifold
}

type floor struct {
	entity ecs.Entity
	shape  collide.Shape
}

// Sweep implements geom.Level.
func (f *floors) Sweep(from, move, half geom.Vec3) (geom.Hit, bool) {
	first, met := f.Level.Sweep(from, move, half)
	var winner ecs.Entity
	m, box := &f.manifold, collide.AlignedBox(from, half)
	for i := range f.shapes {
		b := &f.shapes[i]
		if !m.Approach(&box, &b.shape, move, skin/8, 0) || m.Nearest.Normal.Y < minFloorNormal || move.Dot(m.Nearest.Normal) >= -1e-6 {
			continue
		}
		// Ties go to the lowest entity, so that a client, whose rows are in another order, agrees.
		if !met || m.Fraction < first.Fraction || m.Fraction == first.Fraction && b.entity < winner {
			first, met, winner = geom.Hit{Fraction: m.Fraction, Normal: m.Nearest.Normal}, true, b.entity
		}
	}
	return first, met
}
