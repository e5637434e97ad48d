// Package collide is the narrow phase: it finds where two convex shapes touch, or are about to. Like all of physics it
// rounds every product before adding to it, so that its results have the same bits on every machine.
//
//   - Make a shape: [Round], [Cuboid], [AlignedBox], [Facet].
//   - Find the contacts of two: [Manifold.Approach].
//   - Merge those of one shape with a level's many: [Patch].
package collide

import (
	"math"

	"github.com/retick/retick/geom"
)

type kind uint8

const (
	sphere kind = iota
	capsule
	box
	triangle
)

// A Shape is a sphere, a capsule, a box or a triangle in the world.
type Shape struct {
	Center geom.Vec3
	kind   kind
	// axes is a box's or a capsule's own, and half its size along each. A triangle has its corners there, from its centre.
	axes   [3]geom.Vec3
	half   [3]float32
	radius float32
	// normal is a triangle's, toward either side.
	normal geom.Vec3
}

// Axes returns the directions into which a rotation turns X, Y and Z.
func Axes(q geom.Quat) [3]geom.Vec3 {
	x, y := q.Rotate(geom.Vec3{X: 1}), q.Rotate(geom.Vec3{Y: 1})
	return [3]geom.Vec3{x, y, x.Cross(y)}
}

// Round is a capsule around a segment that reaches a length either way along the second axis, or with none a sphere.
func Round(center geom.Vec3, axes [3]geom.Vec3, length, radius float32) Shape {
	s := Shape{Center: center, kind: capsule, axes: axes, half: [3]float32{1: length}, radius: radius}
	if length == 0 {
		s.kind = sphere
	}
	return s
}

// Cuboid is a box that reaches half either way along its axes.
func Cuboid(center geom.Vec3, axes [3]geom.Vec3, half geom.Vec3) Shape {
	return Shape{Center: center, kind: box, axes: axes, half: [3]float32{half.X, half.Y, half.Z}}
}

// AlignedBox is a Cuboid along the world's axes.
func AlignedBox(center, half geom.Vec3) Shape {
	return Cuboid(center, [3]geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}}, half)
}

// Facet is a triangle. It reports false for one with no area.
func Facet(t geom.Triangle) (Shape, bool) {
	center, normal := t[0], t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Normalize()
	return Shape{Center: center, kind: triangle, axes: [3]geom.Vec3{{}, t[1].Sub(center), t[2].Sub(center)}, normal: normal}, normal != geom.Vec3{}
}

// Extent is how far the shape reaches from its centre in a direction of length 1.
func (s *Shape) Extent(direction geom.Vec3) float32 {
	a, b, c := direction.Dot(s.axes[0]), direction.Dot(s.axes[1]), direction.Dot(s.axes[2])
	if s.kind == triangle {
		return larger(a, larger(b, c))
	}
	return geom.Mul(abs(a), s.half[0]) + geom.Mul(abs(b), s.half[1]) + geom.Mul(abs(c), s.half[2]) + s.radius
}

// Half is half the size of the axis-aligned box around a shape other than a triangle.
func (s *Shape) Half() geom.Vec3 {
	return geom.Vec3{X: s.Extent(geom.Vec3{X: 1}), Y: s.Extent(geom.Vec3{Y: 1}), Z: s.Extent(geom.Vec3{Z: 1})}
}

// isFace reports whether a direction is square to one of a box's or a triangle's faces.
func (s *Shape) isFace(direction geom.Vec3) bool {
	const square = 0.9999
	if s.kind == triangle {
		return abs(direction.Dot(s.normal)) > square
	}
	return s.kind == box && abs(direction.Dot(s.axes[s.nearestAxis(direction)])) > square
}

func (s *Shape) nearestAxis(direction geom.Vec3) int {
	a, b, c := abs(direction.Dot(s.axes[0])), abs(direction.Dot(s.axes[1])), abs(direction.Dot(s.axes[2]))
	switch {
	case a >= b && a >= c:
		return 0
	case b >= c:
		return 1
	}
	return 2
}

// along is the point of a capsule's segment that is a share of its length from the centre, from -1 to 1.
func (s *Shape) along(share float32) geom.Vec3 {
	return s.Center.AddScaled(s.axes[1], geom.Mul(share, s.half[1]))
}

// These three are several times faster than the built-in functions, which take care over NaN and the sign of zero.

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func larger(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}

func clamp(x, lo, hi float32) float32 {
	if x < lo {
		return lo
	} else if x > hi {
		return hi
	}
	return x
}

func neg(v geom.Vec3) geom.Vec3 { return geom.Vec3{X: -v.X, Y: -v.Y, Z: -v.Z} }

// toward returns v or its opposite, whichever goes with a direction.
func toward(v, direction geom.Vec3) geom.Vec3 {
	if v.Dot(direction) < 0 {
		return neg(v)
	}
	return v
}
