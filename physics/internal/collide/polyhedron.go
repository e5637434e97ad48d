package collide

import "github.com/retick/retick/geom"

// A box meets a box or a triangle by the separating axis test. If a face separates them best, the other's nearest face is
// clipped to it, and otherwise two edges cross at one point.

// A feature is a face of B, a face of A, or the edge of each that has a number.
type feature struct {
	kind         featureKind
	edgeA, edgeB uint8
}

type featureKind uint8

const (
	faceOfB featureKind = iota
	faceOfA
	edges
)

const (
	// preference is how much better than B's face A's must separate, and two edges than either face. Without it, a box at
	// rest would go from one to another with each rounding.
	preference = 0.003
	// nearFace is the cosine within which two edges give so nearly a face's direction that the face's several points hold better.
	nearFace = 0.99
)

func (s *Shape) edge(i uint8) geom.Vec3 {
	if s.kind == triangle {
		return s.axes[(i+1)%3].Sub(s.axes[i])
	}
	return s.axes[i]
}

// gapAlong tries a direction of length 1, either way.
func gapAlong(a, b *Shape, direction geom.Vec3, f feature) Separation {
	apart, reach := a.Center.Sub(b.Center).Dot(direction), a.Extent(direction)
	ahead := b.Extent(direction)
	behind := ahead
	if b.kind == triangle {
		behind = b.Extent(neg(direction))
	}
	if apart-ahead >= -apart-behind {
		return Separation{Normal: direction, Gap: apart - ahead - reach, feature: f}
	}
	return Separation{Normal: neg(direction), Gap: -apart - behind - reach, feature: f}
}

func bestFace(a, b *Shape, normals []geom.Vec3, kind featureKind) Separation {
	best := gapAlong(a, b, normals[0], feature{kind: kind})
	for _, normal := range normals[1:] {
		if s := gapAlong(a, b, normal, feature{kind: kind}); s.Gap > best.Gap {
			best = s
		}
	}
	return best
}

func separatePolyhedra(a, b *Shape, limit float32) Separation {
	normals := b.axes[:]
	if b.kind == triangle {
		normals = []geom.Vec3{b.normal}
	}
	face := bestFace(a, b, normals, faceOfB)
	if face.Gap > limit {
		return face
	}
	if s := bestFace(a, b, a.axes[:], faceOfA); s.Gap > face.Gap+preference {
		face = s
	}
	best, least := face, face.Gap+preference
	for j := uint8(0); j < 3 && best.Gap <= limit; j++ {
		edge := b.edge(j)
		parallel := geom.Mul(1e-4, edge.LengthSquared())
		for i := range uint8(3) {
			across := a.axes[i].Cross(edge)
			if square := across.LengthSquared(); square > parallel {
				if s := gapAlong(a, b, across.Scale(1/geom.Sqrt(square)), feature{edges, i, j}); s.Gap > least {
					best, least = s, s.Gap
				}
			}
		}
	}
	if best.Normal.Dot(face.Normal) > nearFace {
		best.feature = face.feature
	}
	return best
}

// A polygon has room for a box's face after four cuts.
type polygon struct {
	corners [8]geom.Vec3
	n       int
}

// face returns the corners of the face that looks most nearly in a direction, from an origin, and its normal. They run
// anticlockwise as seen from outside.
func (s *Shape) face(direction, origin geom.Vec3, into *polygon) (normal geom.Vec3) {
	center := s.Center.Sub(origin)
	if s.kind == triangle {
		into.n, into.corners[0], into.corners[1], into.corners[2] = 3, center, center.Add(s.axes[1]), center.Add(s.axes[2])
		if normal = toward(s.normal, direction); normal != s.normal {
			into.corners[1], into.corners[2] = into.corners[2], into.corners[1]
		}
		return normal
	}
	i := s.nearestAxis(direction)
	normal = toward(s.axes[i], direction)
	u, v := s.axes[(i+1)%3].Scale(s.half[(i+1)%3]), s.axes[(i+2)%3].Scale(s.half[(i+2)%3])
	if normal != s.axes[i] {
		u, v = v, u
	}
	center = center.AddScaled(normal, s.half[i])
	into.n, into.corners[0], into.corners[1] = 4, center.Add(u).Add(v), center.Sub(u).Add(v)
	into.corners[2], into.corners[3] = center.Sub(u).Sub(v), center.Add(u).Sub(v)
	return normal
}

// cut fills another polygon with the part that is behind the plane through a point.
func (p *polygon) cut(point, out geom.Vec3, into *polygon) {
	into.n = 0
	if p.n == 0 {
		return
	}
	from := p.corners[p.n-1]
	before := from.Sub(point).Dot(out)
	for _, to := range p.corners[:p.n] {
		after := to.Sub(point).Dot(out)
		if (before < 0 && after > 0 || before > 0 && after < 0) && into.n < len(into.corners) {
			into.corners[into.n], into.n = from.Lerp(to, before/(before-after)), into.n+1
		}
		if after <= 0 && into.n < len(into.corners) {
			into.corners[into.n], into.n = to, into.n+1
		}
		from, before = to, after
	}
}

func touchPolyhedra(points []Point, a, b *Shape, s *Separation, limit float32) []Point {
	switch s.feature.kind {
	case faceOfB:
		points = clipFaces(points, b, a, s.Normal, a.Center, limit)
	case faceOfA:
		points = clipFaces(points, a, b, neg(s.Normal), a.Center, limit)
		for i := range points {
			p := &points[i]
			p.At, p.Normal = p.At.AddScaled(p.Normal, p.Gap), neg(p.Normal)
		}
	case edges:
		return append(points, Point{Normal: s.Normal, Gap: s.Gap, At: crossing(a, b, s)})
	}
	if len(points) == 0 {
		// They are apart, and neither face is over the other.
		corner := Round(a.corner(neg(s.Normal)), a.axes, 0, 0)
		points = append(points, Point{Normal: s.Normal, Gap: s.Gap, At: probe(&corner, 0, b).At})
	}
	return points
}

// clipFaces adds points on the face of one shape that looks in a direction, where the other's nearest face is over it. It works
// from an origin near them, to keep its precision far from the world's.
func clipFaces(points []Point, reference, incident *Shape, direction, origin geom.Vec3, limit float32) []Point {
	var face, one, other polygon
	normal := reference.face(direction, origin, &face)
	incident.face(neg(normal), origin, &one)
	clipped, spare := &one, &other
	for i, corner := range face.corners[:face.n] {
		clipped.cut(corner, face.corners[(i+1)%face.n].Sub(corner).Cross(normal), spare)
		clipped, spare = spare, clipped
	}
	for _, corner := range clipped.corners[:clipped.n] {
		if gap := corner.Sub(face.corners[0]).Dot(normal); gap <= limit {
			points = append(points, Point{Normal: normal, Gap: gap, At: origin.Add(corner.AddScaled(normal, -gap))})
		}
	}
	return points
}

// corner is that of a box which reaches farthest in a direction.
func (s *Shape) corner(direction geom.Vec3) geom.Vec3 {
	at := s.Center
	for i, axis := range s.axes {
		at = at.AddScaled(toward(axis, direction), s.half[i])
	}
	return at
}

// crossing is the point of B's edge that is nearest to the line of A's.
func crossing(a, b *Shape, s *Separation) geom.Vec3 {
	j := s.feature.edgeB
	from, edge := b.Center.Add(b.axes[j]), b.edge(j)
	if b.kind == box {
		from, edge = b.corner(s.Normal), toward(edge, s.Normal).Scale(geom.Mul(-2, b.half[j]))
	}
	side := a.axes[s.feature.edgeA].Cross(s.Normal)
	return from.AddScaled(edge, clamp(a.corner(neg(s.Normal)).Sub(from).Dot(side)/edge.Dot(side), 0, 1))
}
