package physics

import (
	"cmp"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/physics/internal/collide"
	"github.com/retick/retick/physics/internal/solver"
)

// An island simulates one group at a time: it finds the contacts, has them solved, and writes the result into the components.
type island struct {
	world    *World
	solver   solver.Solver
	manifold collide.Manifold
	patch    collide.Patch
	// touches says whose each run of the solver's contacts is, and points is parallel to those.
	touches  []touch
	points   []collide.Point
	footings []footing

	triangles []geom.Triangle
	boxes     []geom.Box
}

type touch struct {
	a, b       *body // b is nil for the level
	start, end int
}

const (
	// ground is the solver's slot for all that stands still.
	ground = 0
	// touchTolerance is how near to touching a fast body is brought, to find its contacts.
	touchTolerance = 0.005
)

func (s *island) simulate(dt float32, g *group) {
	bodies := s.world.bodies
	s.solver.Reset()
	s.touches, s.points, s.footings = s.touches[:0], s.points[:0], s.footings[:0]
	s.solver.Add(solver.Body{})
	for _, i := range g.bodies {
		s.add(&bodies[i])
	}
	for _, i := range g.bodies {
		if b := &bodies[i]; b.role == dynamic {
			s.meetLevel(b)
		}
	}
	for _, p := range g.pairs {
		s.meet(&bodies[p.first()], &bodies[p.second()])
	}
	s.solver.Run(dt, s.world.config.Substeps)
	s.report()

	resting := !g.disturbed
	for _, i := range g.bodies {
		if b := &bodies[i]; b.role == dynamic {
			s.moveRigid(b)
			resting = b.settle(s.solver.Bodies[b.slot].Move, s.solver.Bodies[b.slot].Turn, dt) && resting
		}
	}
	for _, i := range g.bodies {
		if b := &bodies[i]; b.role == walker {
			s.moveWalker(b)
		} else if resting {
			b.sleep()
		}
	}
}

// add gives a body a slot in the solver. A kinematic one can be in many islands, and gets a new one for each pair.
func (s *island) add(b *body) {
	var added solver.Body
	if b.role == walker {
		added = b.Walker.massive(b.Velocity.Linear)
	} else {
		added = b.Body.massive(b.axes)
		added.Velocity, added.Spin = b.Velocity.Linear, b.Spin.Angular
	}
	if b.role == dynamic {
		added.Height = b.shape.Center.Y
		added.Acceleration.Y, added.Drag, added.SpinDrag = -s.world.config.Gravity, b.Body.Drag, b.Body.SpinDrag
	}
	b.slot = s.solver.Add(added)
}

func (s *island) meet(a, b *body) {
	if !a.yields() || b.role == walker {
		a, b = b, a
	}
	if b.role == kinematic {
		s.add(b)
	}
	if a.role == walker {
		s.meetWalker(a, b)
	} else if s.manifold.Approach(&a.shape, &b.shape, a.move.Sub(b.move), touchTolerance, a.margin+b.margin-contactMargin) {
		s.touch(a, b, a.slot, s.manifold.Points, mix(a.Body, b.Body))
	}
}

func mix(a, b *Body) solver.Material {
	return solver.Material{
		Friction: geom.Sqrt(geom.Mul(a.Friction, b.Friction)), Restitution: max(a.Restitution, b.Restitution),
		Rolling: max(geom.Mul(a.RollingResistance, a.Radius), geom.Mul(b.RollingResistance, b.Radius)),
	}
}

// touch adds the contacts of two bodies, or of one and the level. The first acts through a slot.
func (s *island) touch(a, b *body, slot int32, points []collide.Point, m solver.Material) {
	other, center := int32(ground), geom.Vec3{}
	if b != nil {
		other, center = b.slot, b.shape.Center
	}
	for _, p := range points {
		s.solver.Touch(slot, other, p.Arm, p.At.Sub(center), p.Normal, p.Gap, m)
	}
	s.touches, s.points = append(s.touches, touch{a, b, len(s.points), len(s.points) + len(points)}), append(s.points, points...)
}

func (s *island) meetLevel(b *body) {
	s.gatherLevel(b)
	s.patch.Reset(&b.shape, b.move, touchTolerance, b.margin)
	for _, t := range s.triangles {
		if facet, ok := collide.Facet(t); ok {
			s.patch.Add(&facet)
		}
	}
	// A floor may be endless, so only the part around the body is taken.
	around := geom.BoxAround(b.bounds.Center(), b.bounds.Half().Scale(4))
	for _, box := range s.boxes {
		box = geom.Box{Min: box.Min.Clamp(around.Min, around.Max), Max: box.Max.Clamp(around.Min, around.Max)}
		part := collide.AlignedBox(box.Center(), box.Half())
		s.patch.Add(&part)
	}
	if points := s.patch.Points(); len(points) > 0 {
		s.touch(b, nil, b.slot, points, mix(b.Body, b.Body))
		for _, p := range points {
			b.sunk = max(b.sunk, -p.Gap)
		}
	}
}

func (s *island) gatherLevel(b *body) {
	level := s.world.game.Level()
	level.Mover = b.entity
	s.triangles, s.boxes = s.triangles[:0], append(s.boxes[:0], level.SolidsIn(b.bounds.Center(), b.bounds.Half())...)
	level.Mover = 0
	slices.SortFunc(s.boxes, func(a, b geom.Box) int { return cmp.Compare(digest(a), digest(b)) }) // any order that a client has too
	switch fixed := level.Fixed().(type) {
	case nil:
	case *geom.Boxes:
		for box := range fixed.Near(b.bounds) {
			s.boxes = append(s.boxes, box)
		}
	case geom.Surface:
		s.triangles = fixed.AppendTriangles(s.triangles, b.bounds)
	default:
		game.Fail("physics: bodies cannot collide with a level of type %T; use a geom.Mesh or geom.Boxes, or implement geom.Surface", fixed)
	}
}

func (s *island) report() {
	for _, t := range s.touches {
		c, strongest := Contact{A: t.a.entity}, float32(0)
		for i := t.start; i < t.end; i++ {
			solved := &s.solver.Contacts[i]
			if c.Impulse, c.Speed = c.Impulse+solved.Impulse, max(c.Speed, solved.Speed); solved.Impulse > strongest {
				c.Point, c.Normal, strongest = s.points[i].At, s.points[i].Normal, solved.Impulse
			}
		}
		if t.b != nil {
			c.B = t.b.entity
		}
		if strongest > 0 {
			s.world.contacts = append(s.world.contacts, c)
		}
	}
}

func (s *island) moveRigid(b *body) {
	solved := &s.solver.Bodies[b.slot]
	b.Velocity.Linear, b.Spin.Angular = solved.Velocity, solved.Spin
	turn := b.advance(s.keepOut(b, solved.Move), solved.Turn)
	if b.Body.Shape != geom.SphereShape {
		// The solver took the body as not turning. A spin that stayed behind would meet another inertia, and so change its energy.
		b.Spin.Angular = turn.Rotate(b.Spin.Angular)
	}
}

// keepOut shortens a move that would take the core of a body into the level. Contacts see to that for a body that keeps its
// course, but one that is struck or crushed during the tick has none for where it is then sent.
func (s *island) keepOut(b *body, move geom.Vec3) geom.Vec3 {
	inner, _ := b.Body.radii()
	core := max(geom.Mul(inner, 0.25), skin)
	if move.Length()+b.sunk < inner-geom.Mul(2, core) {
		return move
	}
	level := s.world.game.Level()
	level.Mover = b.entity
	hit, met := level.Sweep(b.Transform.Position, move, geom.Vec3{X: core, Y: core, Z: core})
	if level.Mover = 0; !met {
		return move
	}
	into := min(b.Velocity.Linear.Dot(hit.Normal), 0)
	b.Velocity.Linear = b.Velocity.Linear.AddScaled(hit.Normal, geom.Mul(-into, 1+b.Body.Restitution))
	return move.Scale(hit.Fraction)
}
