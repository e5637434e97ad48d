package collide

import (
	"cmp"
	"slices"

	"github.com/retick/retick/geom"
)

// A Patch is the contacts of one body with a level, which is many shapes that are meant as one surface.
//
// Each of those has edges, and a body that slides over a flat floor would catch on them. But a body that is held above the plane of a
// face cannot touch anything that lies in or under that plane. So such contacts are dropped, which needs no knowledge of which
// shapes are neighbours, and so works for any mesh and for boxes too.
type Patch struct {
	body              *Shape
	move              geom.Vec3
	tolerance, margin float32

	manifold Manifold
	touches  []touch
	found    []Point
	planes   []plane
	points   []Point
}

// A touch is the contacts with one shape of the level.
type touch struct {
	shape      Shape
	nearest    Separation
	face       bool
	start, end int
}

type plane struct{ at, normal geom.Vec3 }

const (
	// flush is how far a shape may stand out of a plane and still count as in it.
	flush = 0.002
	// alike is the cosine within which two normals count as one face's.
	alike = 0.9995
	// gentle is that within which an edge is met nearly as its face would be.
	gentle = 0.9
)

// Reset starts a body's patch. The arguments are those of [Manifold.Approach].
func (p *Patch) Reset(body *Shape, move geom.Vec3, tolerance, margin float32) {
	p.body, p.move, p.tolerance, p.margin, p.touches, p.found = body, move, tolerance, margin, p.touches[:0], p.found[:0]
}

// Add takes a shape of the level.
func (p *Patch) Add(level *Shape) {
	if m := &p.manifold; m.Approach(p.body, level, p.move, p.tolerance, p.margin) {
		start := len(p.found)
		p.found = append(p.found, m.Points...)
		p.touches = append(p.touches, touch{*level, m.Nearest, level.isFace(m.Points[0].Normal), start, len(p.found)})
	}
}

// Points returns the contacts that count, at most four for each direction. They last until the next call.
func (p *Patch) Points() []Point {
	slices.SortStableFunc(p.touches, func(a, b touch) int {
		if a.face != b.face {
			return cmp.Compare(rank(b.face), rank(a.face))
		}
		return cmp.Compare(a.nearest.Gap, b.nearest.Gap)
	})
	p.planes, p.points = p.planes[:0], p.points[:0]
	for i := range p.touches {
		t := &p.touches[i]
		points := p.found[t.start:t.end]
		if slices.ContainsFunc(p.planes, func(pl plane) bool { return pl.hides(t, points) }) {
			continue
		}
		if !t.face && t.shape.kind == triangle {
			p.flatten(points, &t.shape)
		}
		if p.points = append(p.points, points...); t.face && !slices.ContainsFunc(p.planes, func(pl plane) bool { return pl.has(&points[0]) }) {
			p.planes = append(p.planes, plane{points[0].At, points[0].Normal})
		}
	}
	return merge(p.points)
}

// flatten takes the contacts with the edges of a triangle that rises ahead of a body, as in a bowl, for contacts with its plane.
// The body will get there along the faces in between, and an edge's slanting normal would turn it aside.
func (p *Patch) flatten(points []Point, t *Shape) {
	for i := range points {
		c := &points[i]
		normal := toward(t.normal, c.Normal)
		arm := c.Arm.AddScaled(c.Normal.Sub(normal), p.body.radius)
		gap := p.body.Center.Add(arm).Sub(c.At).Dot(normal)
		if len(p.planes) > 0 && c.Normal.Dot(normal) > gentle && gap >= -flush || p.runsOnto(t, normal, c.Normal) {
			c.Normal, c.Arm, c.Gap = normal, arm, gap
		}
	}
}

// runsOnto reports whether the body is a box that nears a triangle's plane, was all in front of it a move ago, and would
// meet the edge more squarely than the plane. That is a nose on the next facet of a curved ramp, which would stop the box dead.
func (p *Patch) runsOnto(t *Shape, normal, edge geom.Vec3) bool {
	closing := p.move.Dot(normal)
	return p.body.kind == box && closing < 0 && p.move.Dot(edge) < closing &&
		p.body.Center.Sub(t.Center).Dot(normal)-p.body.Extent(normal) >= closing
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (pl *plane) has(p *Point) bool {
	return p.Normal.Dot(pl.normal) > alike && abs(p.At.Sub(pl.at).Dot(pl.normal)) <= flush
}

func (pl *plane) hides(t *touch, points []Point) bool {
	if points[0].Normal.Dot(pl.normal) > alike && t.face {
		return false // it is more of the same floor
	}
	if t.face {
		return t.shape.Center.Sub(pl.at).Dot(pl.normal)+t.shape.Extent(pl.normal) <= flush
	}
	return !slices.ContainsFunc(points, func(p Point) bool { return p.At.Sub(pl.at).Dot(pl.normal) > flush })
}

// merge reduces the points of each direction, in place.
func merge(points []Point) []Point {
	kept := 0
	for start := 0; start < len(points); {
		end := start + 1
		for i := end; i < len(points); i++ {
			if points[i].Normal.Dot(points[start].Normal) > alike {
				points[end], points[i] = points[i], points[end]
				end++
			}
		}
		kept += copy(points[kept:], reduce(points[start:end]))
		start = end
	}
	return points[:kept]
}
