package systems_test

import (
	"math"

	"github.com/retick/retick/geom"
)

func point(x, y, z float32) geom.Vec3 { return geom.Vec3{X: x, Y: y, Z: z} }

// panel is a flat piece with four corners, cut into strips whose corners lie on each other's edges.
func panel(a, b, c, d geom.Vec3) (triangles []geom.Triangle) {
	at := func(u, v float32) geom.Vec3 { return a.Lerp(b, u).Lerp(d.Lerp(c, u), v) }
	const strips = 4
	for i := range strips {
		u0, u1, pieces := float32(i)/strips, float32(i+1)/strips, 3+2*i
		for j := range pieces {
			v0, v1 := float32(j)/float32(pieces), float32(j+1)/float32(pieces)
			triangles = append(triangles, geom.Triangle{at(u0, v0), at(u1, v0), at(u1, v1)}, geom.Triangle{at(u0, v0), at(u1, v1), at(u0, v1)})
		}
	}
	return triangles
}

// track is 30 m wide, and follows a profile of distances along -Z and heights.
func track(profile ...geom.Vec2) (triangles []geom.Triangle) {
	for i, to := range profile[1:] {
		from := profile[i]
		triangles = append(triangles, panel(point(-15, from.Y, -from.X), point(15, from.Y, -from.X), point(15, to.Y, -to.X), point(-15, to.Y, -to.X))...)
	}
	return triangles
}

// rise is level up to 1 m ahead, then gains each of the offsets in turn, and is level again.
func rise(offsets ...geom.Vec2) []geom.Triangle {
	profile := []geom.Vec2{{X: -30}, {X: 1}}
	for _, offset := range append(offsets, geom.Vec2{X: 30}) {
		profile = append(profile, profile[len(profile)-1].Add(offset))
	}
	return track(profile...)
}

// incline is the offset that gains a height at an angle.
func incline(height, degrees float32) geom.Vec2 {
	sin, cos := geom.Degrees(degrees).SinCos()
	return geom.Vec2{X: max(height, -height) * cos / sin, Y: height}
}

// fence is a wall along a way on the ground. Its top leans by an offset.
func fence(lean geom.Vec3, way ...geom.Vec3) (triangles []geom.Triangle) {
	top := lean.Add(geom.Vec3{Y: 12})
	for i, to := range way[1:] {
		triangles = append(triangles, panel(way[i].Sub(top.Scale(0.25)), to.Sub(top.Scale(0.25)), to.Add(top), way[i].Add(top))...)
	}
	return triangles
}

// funnel has its tip 2 m below the origin.
func funnel(sides int, degrees float32) (triangles []geom.Triangle) {
	rim := func(i int) geom.Vec3 {
		reach := incline(8, degrees).X / geom.Cos(math.Pi/float32(sides))
		return geom.Direction(geom.Angle(i%sides<<16/sides), 0).Scale(reach).Add(geom.Vec3{Y: 6})
	}
	for i := range sides {
		triangles = append(triangles, geom.Triangle{{Y: -2}, rim(i), rim(i + 1)})
	}
	return triangles
}

// terrain has n by n cells about the origin. Its corners lie on gentle hills, or up to a roughness above or below.
func terrain(n int, cell, roughness float32) (triangles []geom.Triangle) {
	at := func(i, j int) geom.Vec3 {
		x, z, r := geom.Mul(float32(i-n/2), cell), geom.Mul(float32(j-n/2), cell), geom.NewRand(uint64(i), uint64(j))
		return point(x, geom.Mul(geom.Sin(geom.Mul(x, 0.4)), geom.Sin(geom.Mul(z, 0.3)))+r.Range(-roughness, roughness), z)
	}
	for i := range n {
		for j := range n {
			triangles = append(triangles, geom.Triangle{at(i, j), at(i+1, j), at(i+1, j+1)}, geom.Triangle{at(i, j), at(i+1, j+1), at(i, j+1)})
		}
	}
	return triangles
}

func crate(b geom.Box) (triangles []geom.Triangle) {
	corner := func(i int) geom.Vec3 {
		ends := [2]geom.Vec3{b.Min, b.Max}
		return point(ends[i&1].X, ends[i>>1&1].Y, ends[i>>2].Z)
	}
	for _, f := range [][4]int{{2, 3, 7, 6}, {0, 1, 5, 4}, {0, 2, 6, 4}, {1, 3, 7, 5}, {0, 1, 3, 2}, {4, 5, 7, 6}} {
		triangles = append(triangles, geom.Triangle{corner(f[0]), corner(f[1]), corner(f[2])}, geom.Triangle{corner(f[0]), corner(f[2]), corner(f[3])})
	}
	return triangles
}

// placed returns triangles turned about the origin, and then moved.
func placed(triangles []geom.Triangle, turn geom.Quat, by geom.Vec3) (moved []geom.Triangle) {
	for _, t := range triangles {
		moved = append(moved, geom.Triangle{turn.Rotate(t[0]).Add(by), turn.Rotate(t[1]).Add(by), turn.Rotate(t[2]).Add(by)})
	}
	return moved
}

// ruin is a closed room with rough ground, tumbled crates and loose sheets. There is room to stand 2 m above the origin.
func ruin(r *geom.Rand) []geom.Triangle {
	triangles := append(terrain(18, 1, r.Range(0, 0.9)), crate(block(-8, -3, -8, 8, 7, 8))...)
	within := func(reach float32) geom.Vec3 {
		return point(r.Range(-reach, reach), r.Range(-reach, reach), r.Range(-reach, reach))
	}
	for range 30 {
		at := geom.Direction(geom.Angle(r.Uint64()), 0).Scale(r.Range(4, 8)).Add(geom.Vec3{Y: r.Range(0, 2)})
		thing := crate(geom.BoxAround(geom.Vec3{}, within(0.7).Add(point(0.75, 0.75, 0.75))))
		if r.IntN(2) == 0 {
			thing = []geom.Triangle{{within(1.5), within(1.5), within(1.5)}}
		}
		triangles = append(triangles, placed(thing, geom.AxisAngle(within(1), r.Range(0, 3)), at)...)
	}
	return triangles
}

// cuts reports whether anything is left of a triangle that is clipped to a box. It shares no arithmetic with a sweep.
func cuts(t geom.Triangle, b geom.Box) bool {
	exactly := func(v geom.Vec3) [3]float64 { return [3]float64{float64(v.X), float64(v.Y), float64(v.Z)} }
	outline := [][3]float64{exactly(t[0]), exactly(t[1]), exactly(t[2])}
	for side := range 6 {
		axis, end := side/2, [2]geom.Vec3{b.Min, b.Max}[side%2]
		inside := func(p [3]float64) float64 { return (p[axis] - exactly(end)[axis]) * float64(1-side%2*2) }
		var kept [][3]float64
		for i, p := range outline {
			q := outline[(i+1)%len(outline)]
			if inside(p) >= 0 {
				kept = append(kept, p)
			}
			if share := inside(p) / (inside(p) - inside(q)); inside(p) >= 0 != (inside(q) >= 0) {
				kept = append(kept, [3]float64{p[0] + (q[0]-p[0])*share, p[1] + (q[1]-p[1])*share, p[2] + (q[2]-p[2])*share})
			}
		}
		outline = kept
	}
	return len(outline) > 0
}
