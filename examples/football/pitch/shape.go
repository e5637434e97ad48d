package main

import (
	"slices"
	"strconv"

	"github.com/retick/retick/geom"
)

// In metres. The middle of the floor is the origin, and the goals lie along X.
const (
	halfLength, halfWidth, height        = 42, 28, 18
	cornerRadius, rampRadius, eaveRadius = 12, 4.5, 3
	goalHalfWidth, goalHeight, goalDepth = 8.5, 7, 6
)

// Each quarter circle is cut into this many facets.
const cornerFacets, rampFacets, eaveFacets = 5, 6, 2

// A rib is the wall's outline at one place, from the floor to the ceiling.
type rib []geom.Vec3

func newRib(foot, outward geom.Vec3, ramp float32) (r rib) {
	add := func(inset, y float32) { r = append(r, foot.AddScaled(outward, -inset).Add(geom.Vec3{Y: y})) }
	for i := range rampFacets + 1 {
		sin, cos := quarter(i, rampFacets)
		add(geom.Mul(ramp, 1-sin), geom.Mul(ramp, 1-cos))
	}
	add(0, goalHeight)
	for i := range eaveFacets + 1 {
		sin, cos := quarter(i, eaveFacets)
		add(geom.Mul(eaveRadius, 1-cos), height-geom.Mul(eaveRadius, 1-sin))
	}
	return r
}

func quarter(i, facets int) (sin, cos float32) {
	return geom.Degrees(float32(90 * i / facets)).SinCos()
}

// A surface's triangles face the inside. Collisions do not care, but the page draws only their fronts.
type surface []geom.Triangle

func (s *surface) quad(a, b, c, d geom.Vec3) {
	for _, t := range []geom.Triangle{{a, b, c}, {a, c, d}} {
		if t[0] != t[1] && t[1] != t[2] && t[2] != t[0] {
			*s = append(*s, t)
		}
	}
}

func (s *surface) join(left, right rib) {
	for i := range len(left) - 1 {
		s.quad(left[i], right[i], right[i+1], left[i+1])
	}
}

// mirror adds the image of all that is there.
func (s *surface) mirror(x, z float32) {
	for _, t := range *s {
		for i, p := range t {
			t[i] = geom.Vec3{X: p.X * x, Y: p.Y, Z: p.Z * z}
		}
		slices.Reverse(t[:])
		*s = append(*s, t)
	}
}

// triangles builds a quarter of the walls, from the middle of a goal to the halfway line, and mirrors it.
func triangles() []geom.Triangle {
	var s surface
	// The ramp dwindles toward the post, so a ball that rolls along it ends up before the goal.
	middle := newRib(geom.Vec3{X: halfLength}, geom.Vec3{X: 1}, 0)
	last := newRib(geom.Vec3{X: halfLength, Z: goalHalfWidth}, geom.Vec3{X: 1}, 0)
	s.join(middle[rampFacets+1:], last[rampFacets+1:])
	for i := range cornerFacets + 1 {
		sin, cos := quarter(i, cornerFacets)
		outward := geom.Vec3{X: cos, Z: sin}
		next := newRib(geom.Vec3{X: halfLength - cornerRadius, Z: halfWidth - cornerRadius}.AddScaled(outward, cornerRadius), outward, rampRadius)
		s.join(last, next)
		last = next
	}
	s.join(last, newRib(geom.Vec3{Z: halfWidth}, geom.Vec3{Z: 1}, rampRadius))

	const back = halfLength + goalDepth
	net := func(z float32) rib {
		return rib{{X: back, Z: z}, {X: back, Y: goalHeight, Z: z}, {X: halfLength, Y: goalHeight, Z: z}, {X: halfLength, Z: z}}
	}
	side := net(goalHalfWidth)
	s.join(net(0)[:3], side)
	s.quad(side[0], side[3], side[2], side[1])
	s.mirror(1, -1)
	s.mirror(-1, 1)

	// The floor and the ceiling reach past the ramps, which keeps each to two triangles.
	s.join(rib{{X: -back, Z: -halfWidth}, {X: back, Z: -halfWidth}}, rib{{X: -back, Z: halfWidth}, {X: back, Z: halfWidth}})
	s.join(rib{{X: back, Y: height, Z: -halfWidth}, {X: -back, Y: height, Z: -halfWidth}}, rib{{X: back, Y: height, Z: halfWidth}, {X: -back, Y: height, Z: halfWidth}})
	return s
}

// A marker is an empty node, which faces the middle of the pitch.
type marker struct {
	name string
	at   geom.Vec3
}

func markers() []marker {
	list := []marker{{"ball", geom.Vec3{}}, {"goal.blue", geom.Vec3{X: -halfLength}}, {"goal.orange", geom.Vec3{X: halfLength}}}
	for i, at := range []geom.Vec3{{X: 18, Z: 11}, {X: 23, Z: -10}, {X: 33}} {
		n := strconv.Itoa(i + 1)
		list = append(list, marker{"kickoff.blue." + n, geom.Vec3{}.Sub(at)}, marker{"kickoff.orange." + n, at})
	}
	return list
}
