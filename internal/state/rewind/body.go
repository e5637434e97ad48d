package rewind

import (
	"iter"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

// A Part is one named hitbox, in its entity's own space.
type Part struct {
	Name  string
	Shape geom.Shape
}

// SolidPart is the name of the one part of a solid.
const SolidPart = "solid"

// A Body is a shootable entity at one moment.
type Body struct {
	Entity ecs.Entity
	Pose   schema.Pose
	// Set names its hitboxes, and Solid is half its size if it is a solid.
	Set   uint8
	Solid geom.Vec3
}

// A Hit is what a query met.
type Hit struct {
	// Entity is zero for the level.
	Entity        ecs.Entity
	Part          string
	Point, Normal geom.Vec3
	Distance      float32
	Gone          bool
}

// Shapes is the sets of hitboxes that a game declared. Set zero has no parts.
type Shapes struct {
	Sets  [][]Part
	reach []float32
}

// Add declares a set and returns its number.
func (s *Shapes) Add(parts []Part) int {
	if len(s.Sets) == 0 {
		s.Sets, s.reach = [][]Part{nil}, []float32{0}
	}
	var reach float32
	for _, part := range parts {
		reach = max(reach, part.Shape.Reach())
	}
	s.Sets, s.reach = append(s.Sets, parts), append(s.reach, reach)
	return len(s.Sets) - 1
}

// Reach is the radius about a body's position that holds all of it.
func (s *Shapes) Reach(b *Body) float32 {
	reach := b.Solid.Length()
	if int(b.Set) < len(s.reach) {
		reach = max(reach, s.reach[b.Set])
	}
	return reach
}

// Parts yields a body's parts as they lie in the world.
func (s *Shapes) Parts(b *Body) iter.Seq[Part] {
	return func(yield func(Part) bool) { s.yieldParts(b, yield) }
}

func (s *Shapes) yieldParts(b *Body, yield func(Part) bool) {
	if b.Solid != (geom.Vec3{}) && !yield(Part{SolidPart, geom.OrientedBox(b.Pose.Position, b.Solid, geom.Quat{})}) {
		return
	}
	if int(b.Set) >= len(s.Sets) {
		return
	}
	orientation := b.Pose.Orientation()
	for _, part := range s.Sets[b.Set] {
		if !yield(Part{part.Name, part.Shape.Placed(b.Pose.Position, orientation)}) {
			return
		}
	}
}

// AppendParts appends what Parts yields.
func (s *Shapes) AppendParts(parts []Part, b *Body) []Part {
	return slices.AppendSeq(parts, s.Parts(b))
}

// A Path is a sphere that moves in a line. With no radius it is a ray.
type Path struct {
	From, Move geom.Vec3
	Radius     float32
}

// Nearest is the point of the path's line that is closest to p.
func (p Path) Nearest(to geom.Vec3) geom.Vec3 {
	length := p.Move.LengthSquared()
	if length == 0 {
		return p.From
	}
	return p.From.AddScaled(p.Move, min(max(to.Sub(p.From).Dot(p.Move)/length, 0), 1))
}

// Cast returns the first thing that the path meets, among the level, which may be nil, and the bodies.
func (s *Shapes) Cast(path Path, level geom.Level, bodies []Body) (Hit, bool) {
	var hit Hit
	first, met := geom.Hit{}, false
	if level != nil {
		first, met = level.Sweep(path.From, path.Move, geom.Vec3{X: path.Radius, Y: path.Radius, Z: path.Radius})
	}
	for i := range bodies {
		b := &bodies[i]
		if path.Nearest(b.Pose.Position).Distance(b.Pose.Position) > s.Reach(b)+path.Radius {
			continue
		}
		for part := range s.Parts(b) {
			if h, ok := part.Shape.Sweep(path.From, path.Move, path.Radius); ok && (!met || h.Fraction < first.Fraction) {
				first, met, hit.Entity, hit.Part = h, true, b.Entity, part.Name
			}
		}
	}
	if !met {
		return Hit{}, false
	}
	hit.Point, hit.Normal = path.From.AddScaled(path.Move, first.Fraction), first.Normal
	hit.Distance = geom.Mul(path.Move.Length(), first.Fraction)
	return hit, true
}

// Touch returns the part of a body that is nearest to a point, if it is within the radius.
func (s *Shapes) Touch(b *Body, center geom.Vec3, radius float32) (Hit, bool) {
	hit, met := Hit{Entity: b.Entity}, false
	for part := range s.Parts(b) {
		if d := part.Shape.Distance(center); d <= radius && (!met || d < hit.Distance) {
			met, hit.Part, hit.Point, hit.Distance = true, part.Name, part.Shape.Center, d
			hit.Normal = center.Sub(part.Shape.Center).Normalize()
		}
	}
	return hit, met
}
