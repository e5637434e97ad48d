package shotreport

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/retick/retick/geom"
)

// corners are those of a shape's core: the point, segment or box that its radius surrounds.
func corners(s geom.Shape) []geom.Vec3 {
	switch s.Kind {
	case geom.CapsuleShape:
		half := s.Rotation.Rotate(geom.Vec3{Y: s.Half.Y})
		return []geom.Vec3{s.Center.Sub(half), s.Center.Add(half)}
	case geom.BoxShape:
		var all []geom.Vec3
		for i := range 8 {
			sign := func(bit int) float32 { return float32(i>>bit&1*2 - 1) }
			corner := geom.Vec3{X: s.Half.X * sign(0), Y: s.Half.Y * sign(1), Z: s.Half.Z * sign(2)}
			all = append(all, s.Center.Add(s.Rotation.Rotate(corner)))
		}
		return all
	default:
		return []geom.Vec3{s.Center}
	}
}

// silhouette is the SVG path around all within a radius of the dots' convex hull. Seen from any side,
// every hitbox, sweep and box of cover has that form.
func silhouette(dots []dot, radius float64) string {
	ring := hull(dots)
	if len(ring) == 1 {
		ring = append(ring, ring[0].plus(0.01, 0))
	}
	var data strings.Builder
	for i, from := range ring {
		to, next := ring[(i+1)%len(ring)], ring[(i+2)%len(ring)]
		if i == 0 {
			data.WriteString("M" + outside(from, from, to, radius).String())
		}
		data.WriteString("L" + outside(to, from, to, radius).String())
		if radius > 0 {
			data.WriteString("A" + dot{radius, radius}.String() + " 0 0 1 " + outside(to, to, next, radius).String())
		}
	}
	return data.String() + "Z"
}

// outside moves a dot a distance away from a clockwise ring, square to its edge from a to b.
func outside(d, a, b dot, distance float64) dot {
	scale := distance / math.Hypot(b.x-a.x, b.y-a.y)
	return d.plus((b.y-a.y)*scale, (a.x-b.x)*scale)
}

// hull returns the convex hull, clockwise on the screen, by Andrew's monotone chain.
func hull(dots []dot) []dot {
	slices.SortFunc(dots, func(a, b dot) int { return cmp.Or(cmp.Compare(a.x, b.x), cmp.Compare(a.y, b.y)) })
	if dots = slices.Compact(dots); len(dots) < 3 {
		return dots
	}
	upper := chain(dots)
	slices.Reverse(dots)
	return append(upper, chain(dots)...)
}

// chain is one side of a hull, without the last dot, which starts the other side.
func chain(sorted []dot) (side []dot) {
	for _, d := range sorted {
		for n := len(side); n >= 2 && turn(side[n-2], side[n-1], d) <= 0; n-- {
			side = side[:n-1]
		}
		side = append(side, d)
	}
	return side[:len(side)-1]
}

func turn(a, b, c dot) float64 { return (b.x-a.x)*(c.y-a.y) - (b.y-a.y)*(c.x-a.x) }
