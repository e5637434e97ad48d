package geom

import "math"

// rayCast tests one ray against triangles.
type rayCast struct {
	line
	// end is from + move as a float32 holds it. A projectile flies on from there, so a triangle between the true end and
	// this one must stop it now.
	end wide
}

func (r *rayCast) sweep(t *Triangle) (Hit, contact) {
	normal, corner := t.normal(), widen(t[0])
	height := normal.dot(r.from.sub(corner))
	if height < 0 {
		normal, height = wide{}.sub(normal), -height
	}
	closing, fraction := -normal.dot(r.move), 1.0
	switch {
	case height == 0:
		return Hit{}, missed
	case height <= closing && r.pierces(t):
		fraction = height / closing
	case height <= closing || !(normal.dot(r.end.sub(corner)) <= 0):
		return Hit{}, missed
	case !(line{r.at(1), r.end.sub(r.at(1))}).pierces(t) && !r.pierces(t):
		return Hit{}, missed
	}
	return Hit{float32(fraction), normal.unit().narrow()}, onFace
}

// pierces reports whether the endless line passes on the same side of all three edges. Where rounding leaves the side in
// doubt it counts as either, so that the triangles around an edge or a corner overlap and leave no gap.
func (l line) pierces(t *Triangle) bool {
	const float64Error = 1.0 / (1 << 48)
	var left, right bool
	for i := range t {
		corner := widen(t[i])
		arm, edge := corner.sub(l.from), widen(t[(i+1)%3]).sub(corner)
		side := l.move.dot(arm.cross(edge))
		if math.Abs(side) > mul64(mul64(l.move.taxicab(), float64Error), mul64(arm.taxicab(), edge.taxicab())) {
			left, right = left || side < 0, right || side > 0
		}
	}
	return left != right
}
