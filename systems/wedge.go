package systems

import "github.com/retick/retick/geom"

// negligible is the share of a move that rounding can leave of it, or turn into a surface.
const negligible = 1e-5

// A wedge is the surfaces that a body touches at one place, which together limit where it can go.
type wedge struct {
	normals [maxSlideHits]geom.Vec3
	count   int
}

func (w *wedge) add(normal geom.Vec3) {
	w.normals[w.count] = normal
	w.count++
}

// holds reports whether a body can stand here: on a floor, in a gentle crease between steep slopes, or in a funnel.
func (w *wedge) holds() bool {
	// What is left of a fall of 1 is the square of the sine of the way down.
	return -w.allow(geom.Vec3{Y: -1}, false).Y <= 1-minFloorNormal*minFloorNormal
}

// allow returns the move nearest to a wish that runs into no surface: the wish, a slide along one surface, a slide
// along the crease of two, or none. On foot, the wish is for X and Z alone, and the floor decides on Y.
func (w *wedge) allow(wish geom.Vec3, onFoot bool) (best geom.Vec3) {
	if onFoot {
		wish.Y = 0
	}
	tolerance := geom.Mul(wish.Length(), negligible)
	most := geom.Mul(tolerance, tolerance)
	try := func(move geom.Vec3) {
		if progress := move.Dot(wish); progress > most && w.admits(move, tolerance) {
			best, most = move, progress
		}
	}
	if try(w.lifted(wish, onFoot)); best != (geom.Vec3{}) {
		return best
	}
	for i, a := range w.normals[:w.count] {
		wall := a
		if onFoot {
			// Sliding along a steep slope as it is would carry a walker up it.
			wall = flat(a).Normalize()
		}
		if !onFoot || !isFloor(a) {
			try(w.lifted(wish.AddScaled(wall, -wish.Dot(wall)), onFoot))
		}
		for _, b := range w.normals[:i] {
			switch crease := a.Cross(b).Normalize(); {
			case !onFoot:
				try(crease.Scale(wish.Dot(crease)))
			case isPath(a, b, crease):
				try(crease.Scale(wish.Dot(crease) / flat(crease).LengthSquared()))
			}
		}
	}
	return best
}

func (w *wedge) admits(move geom.Vec3, tolerance float32) bool {
	for _, normal := range w.normals[:w.count] {
		if move.Dot(normal) < -tolerance {
			return false
		}
	}
	return true
}

// lifted raises a move on foot over the floors, so that a slope neither slows a walker nor turns it aside.
func (w *wedge) lifted(move geom.Vec3, onFoot bool) geom.Vec3 {
	for _, normal := range w.normals[:w.count] {
		if onFoot && isFloor(normal) {
			move.Y = max(move.Y, -flat(move).Dot(normal)/normal.Y)
		}
	}
	return move
}

// isPath reports whether a walker can follow the crease of two surfaces.
func isPath(a, b, crease geom.Vec3) bool {
	pair := wedge{normals: [maxSlideHits]geom.Vec3{a, b}, count: 2}
	return flat(crease).Length() >= minFloorNormal && pair.holds()
}

func flat(v geom.Vec3) geom.Vec3 { return geom.Vec3{X: v.X, Z: v.Z} }
