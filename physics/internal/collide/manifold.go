package collide

import (
	"math"

	"github.com/retick/retick/geom"
)

// A Point is one contact between a shape A and a shape B.
type Point struct {
	// Normal points out of B, and Gap is the distance along it. That is negative where they overlap.
	Normal geom.Vec3
	Gap    float32
	// At is the point on B.
	At geom.Vec3
	// Arm leads from the centre of A to the point on A.
	Arm geom.Vec3
}

// A Manifold is the contacts of two shapes. The zero value is ready.
type Manifold struct {
	// Points lasts until the next call.
	Points []Point
	// Fraction is the share of the move at which they were found, and Nearest the separation there.
	Fraction float32
	Nearest  Separation
	room     [8]Point
}

// A Separation is a direction out of B, and how far apart the shapes are at least along it.
type Separation struct {
	Normal geom.Vec3
	Gap    float32
	// feature says which faces or edges of two polyhedra give it, and share where on a capsule it is.
	feature feature
	share   float32
}

// maxAdvances bounds the steps toward a contact. Only a path that grazes needs more than two.
const maxAdvances = 8

// Approach moves A toward B until they are within a tolerance, and finds their contacts there. It reports false if they stay
// more than a margin apart for the whole move.
//
// The gaps are those before the move, so a solver that keeps each from closing lets nothing pass through. Contacts that were
// taken at the start instead would also stop what only passes by.
func (m *Manifold) Approach(a, b *Shape, move geom.Vec3, tolerance, margin float32) bool {
	moved, reach := *a, margin+move.Length()
	m.Points, m.Fraction = m.room[:0], 0
	for advances := 0; ; advances++ {
		m.Nearest = separate(&moved, b, reach)
		speed := -move.Dot(m.Nearest.Normal)
		left := m.Nearest.Gap - larger(geom.Mul(speed, 1-m.Fraction), 0)
		if left > margin {
			return false
		}
		if m.Nearest.Gap <= tolerance || left >= 0 || advances == maxAdvances {
			break
		}
		m.Fraction += m.Nearest.Gap / speed
		moved.Center = a.Center.AddScaled(move, m.Fraction)
	}
	m.fill(&moved, b, reach)
	gone := moved.Center.Sub(a.Center)
	for i := range m.Points {
		p := &m.Points[i]
		p.Arm = p.At.AddScaled(p.Normal, p.Gap).Sub(moved.Center)
		p.Gap -= gone.Dot(p.Normal)
	}
	return true
}

// separate may stop at the first direction along which the shapes are more than a limit apart.
func separate(a, b *Shape, limit float32) Separation {
	switch {
	case a.kind > b.kind:
		s := separate(b, a, limit)
		s.Normal = neg(s.Normal)
		return s
	case a.kind == box:
		return separatePolyhedra(a, b, limit)
	}
	return separateRound(a, b, limit)
}

// fill adds at least one point, and no other with a gap over a limit.
func (m *Manifold) fill(a, b *Shape, limit float32) {
	s := m.Nearest
	flipped := a.kind > b.kind
	if flipped {
		a, b, s.Normal = b, a, neg(s.Normal)
	}
	if a.kind == box {
		m.Points = reduce(touchPolyhedra(m.Points, a, b, &s, limit))
	} else {
		m.Points = touchRound(m.Points, a, b, &s, limit)
	}
	for i := 0; flipped && i < len(m.Points); i++ {
		p := &m.Points[i]
		p.At, p.Normal = p.At.AddScaled(p.Normal, p.Gap), neg(p.Normal)
	}
}

// reduce keeps up to four points of one face, which hold a body as well as all would: the deepest, the farthest from
// that, and the farthest on either side of the line between them.
func reduce(points []Point) []Point {
	if len(points) <= 4 {
		return points
	}
	kept := 0
	keep := func(least float32, score func(p *Point) float32) {
		best := -1
		for i := kept; i < len(points); i++ {
			if s := score(&points[i]); s > least {
				best, least = i, s
			}
		}
		if best >= 0 {
			points[kept], points[best] = points[best], points[kept]
			kept++
		}
	}
	// Of points that are about as deep the outermost wins, which is a corner, so that the four span the whole face.
	keep(-math.MaxFloat32, func(p *Point) float32 { return geom.Mul(0.01, p.At.Distance(points[0].At)) - p.Gap })
	first := points[0]
	keep(1e-6, func(p *Point) float32 { return p.At.Sub(first.At).LengthSquared() })
	side := points[1].At.Sub(first.At).Cross(first.Normal)
	keep(1e-6, func(p *Point) float32 { return p.At.Sub(first.At).Dot(side) })
	keep(1e-6, func(p *Point) float32 { return -p.At.Sub(first.At).Dot(side) })
	return points[:max(kept, 1)]
}
