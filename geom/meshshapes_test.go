package geom_test

import (
	"math"

	"github.com/retick/retick/geom"
)

func quad(a, b, c, d geom.Vec3) []geom.Triangle { return []geom.Triangle{{a, b, c}, {a, c, d}} }

// sheet joins the points of a lattice of n by n cells.
func sheet(n int, point func(i, j int) geom.Vec3) (triangles []geom.Triangle) {
	for i := range n {
		for j := range n {
			triangles = append(triangles, quad(point(i, j), point(i+1, j), point(i+1, j+1), point(i, j+1))...)
		}
	}
	return triangles
}

// hills is terrain of n by n cells of a metre, about the origin and within 1.2 m of its height.
func hills(n int) []geom.Triangle {
	return sheet(n, func(i, j int) geom.Vec3 {
		x, z := float32(i-n/2), float32(j-n/2)
		r := geom.NewRand(uint64(i), uint64(j))
		return vec(x, geom.Mul(geom.Sin(geom.Mul(x, 0.4)), geom.Cos(geom.Mul(z, 0.3)))+r.Range(-0.2, 0.2), z)
	})
}

func crate(b geom.Box) (triangles []geom.Triangle) {
	corner := func(i int) geom.Vec3 {
		ends := [2]geom.Vec3{b.Min, b.Max}
		return vec(ends[i&1].X, ends[i>>1&1].Y, ends[i>>2].Z)
	}
	for _, f := range [][4]int{{2, 3, 7, 6}, {0, 1, 5, 4}, {0, 2, 6, 4}, {1, 3, 7, 5}, {0, 1, 3, 2}, {4, 5, 7, 6}} {
		triangles = append(triangles, quad(corner(f[0]), corner(f[1]), corner(f[2]), corner(f[3]))...)
	}
	return triangles
}

// patchwork cuts a rectangle at height zero into uneven pieces, whose corners lie on each other's edges.
func patchwork(r *geom.Rand, x0, z0, x1, z1 float32, cuts int) []geom.Triangle {
	switch share := r.Range(0.3, 0.7); {
	case cuts == 0:
		return quad(vec(x0, 0, z0), vec(x1, 0, z0), vec(x1, 0, z1), vec(x0, 0, z1))
	case cuts%2 == 0:
		x := x0 + geom.Mul(x1-x0, share)
		return append(patchwork(r, x0, z0, x, z1, cuts-1), patchwork(r, x, z0, x1, z1, cuts-1)...)
	default:
		z := z0 + geom.Mul(z1-z0, share)
		return append(patchwork(r, x0, z0, x1, z, cuts-1), patchwork(r, x0, z, x1, z1, cuts-1)...)
	}
}

// soup is loose triangles of all sizes.
func soup(r *geom.Rand, n int) []geom.Triangle {
	triangles := make([]geom.Triangle, n)
	for i := range triangles {
		at, size := randomVec(r, 10), geom.Exp(r.Range(-4, 1.5))
		triangles[i] = geom.Triangle{at, at.Add(randomVec(r, size)), at.Add(randomVec(r, size))}
	}
	return triangles
}

// placed turns triangles about the origin, and then moves them.
func placed(triangles []geom.Triangle, turn geom.Quat, origin geom.Vec3) []geom.Triangle {
	for i, t := range triangles {
		for j := range t {
			triangles[i][j] = turn.Rotate(t[j]).Add(origin)
		}
	}
	return triangles
}

// exact is a point in float64, for checks that share no arithmetic with the package.
type exact [3]float64

func exactly(v geom.Vec3) exact { return exact{float64(v.X), float64(v.Y), float64(v.Z)} }

func (a exact) plus(b exact, s float64) exact {
	return exact{a[0] + b[0]*s, a[1] + b[1]*s, a[2] + b[2]*s}
}

func volume(a, b, c exact) float64 {
	return a[0]*(b[1]*c[2]-b[2]*c[1]) + a[1]*(b[2]*c[0]-b[0]*c[2]) + a[2]*(b[0]*c[1]-b[1]*c[0])
}

// firstCrossing solves for the crossing with every triangle by Cramer's rule. It is infinite if there is none.
func firstCrossing(triangles []geom.Triangle, from, move geom.Vec3) float64 {
	first, m := math.Inf(1), exactly(move)
	for _, t := range triangles {
		a := exactly(t[0])
		ab, ac, start := exactly(t[1]).plus(a, -1), exactly(t[2]).plus(a, -1), exactly(from).plus(a, -1)
		whole := -volume(ab, ac, m)
		u, v, at := -volume(start, ac, m)/whole, -volume(ab, start, m)/whole, volume(ab, ac, start)/whole
		if u >= 0 && v >= 0 && u+v <= 1 && at > 0 && at <= 1 {
			first = min(first, at)
		}
	}
	return first
}

// cuts reports whether anything is left of a triangle that is clipped to a box, grown by a margin.
func cuts(t geom.Triangle, center exact, half geom.Vec3, margin float64) bool {
	outline := []exact{exactly(t[0]), exactly(t[1]), exactly(t[2])}
	for side := 0; side < 6 && len(outline) > 0; side++ {
		axis, sign := side/2, float64(side%2*2-1)
		inside := func(p exact) float64 { return exactly(half)[axis] + margin - sign*(p[axis]-center[axis]) }
		var kept []exact
		for i, p := range outline {
			q := outline[(i+1)%len(outline)]
			if inside(p) >= 0 {
				kept = append(kept, p)
			}
			if inside(p) >= 0 != (inside(q) >= 0) {
				kept = append(kept, p.plus(q.plus(p, -1), inside(p)/(inside(p)-inside(q))))
			}
		}
		outline = kept
	}
	return len(outline) > 0
}
