package geom_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/retick/retick/geom"
)

func BenchmarkBoxesSweep(b *testing.B) {
	for _, c := range []struct {
		name         string
		length, drop float32
		half         geom.Vec3
	}{
		{"step", 0.3, 0, vec(0.4, 0.9, 0.4)},
		{"ground", 0, 0.45, vec(0.4, 0.9, 0.4)},
		{"ray150m", 150, 0, geom.Vec3{}},
	} {
		for _, cover := range []int{50, 5000} {
			b.Run(fmt.Sprintf("%s/%d", c.name, cover), func(b *testing.B) {
				size := 7 * geom.Sqrt(float32(cover))
				level, r := geom.NewBoxes(arena(cover, size)...), geom.NewRand(2)
				var from, move [4096]geom.Vec3
				for i := range from {
					from[i] = vec(r.Range(-size, size), 0.901, r.Range(-size, size))
					move[i] = geom.Direction(geom.Angle(r.Uint64()), 0).Scale(c.length).Sub(vec(0, c.drop, 0))
				}
				for i := 0; b.Loop(); i = (i + 1) % len(from) {
					level.Sweep(from[i], move[i], c.half)
				}
			})
		}
	}
}

func BenchmarkShapeSweep(b *testing.B) {
	capsule := geom.Capsule(vec(0, 0, -50), vec(0.2, 1.5, -50), 0.3)
	for name, x := range map[string]float32{"hit": 0, "miss": 5} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				capsule.Sweep(vec(x, 1, 0), vec(0, 0, -150), 0)
			}
		})
	}
}

func BenchmarkAngleSinCos(b *testing.B) {
	for a := geom.Angle(0); b.Loop(); a += 40503 {
		a.SinCos()
	}
}

func BenchmarkNewMesh(b *testing.B) {
	inputs := map[string]func() []geom.Triangle{
		"hills/60k": func() []geom.Triangle { return hills(174) },
		"hills/2M":  func() []geom.Triangle { return hills(1000) },
	}
	for name, triangle := range awkward {
		inputs[name+"/1M"] = func() []geom.Triangle { return repeat(1e6, triangle) }
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		b.Run(name, func(b *testing.B) {
			triangles := inputs[name]()
			for b.Loop() {
				geom.NewMesh(triangles...)
			}
		})
	}
}

func BenchmarkMeshSweep(b *testing.B) {
	for _, cells := range []int{174, 1000} {
		mesh, size := geom.NewMesh(hills(cells)...), float32(cells/2)
		for _, c := range []struct {
			name         string
			length, drop float32
			half         geom.Vec3
		}{
			{"step", 0.3, 0, vec(0.4, 0.9, 0.4)},
			{"ground", 0, 0.45, vec(0.4, 0.9, 0.4)},
			{"ray150m", 150, 2, geom.Vec3{}},
		} {
			b.Run(fmt.Sprintf("%s/%d", c.name, mesh.Len()), func(b *testing.B) {
				r := geom.NewRand(2)
				var from, move [4096]geom.Vec3
				for i := range from {
					from[i] = vec(r.Range(-size, size), 4, r.Range(-size, size))
					ground, _ := mesh.Sweep(from[i], vec(0, -8, 0), vec(0.4, 0.9, 0.4))
					from[i].Y -= 8*ground.Fraction - 0.001
					move[i] = geom.Direction(geom.Angle(r.Uint64()), 0).Scale(c.length).Sub(vec(0, c.drop, 0))
				}
				for i := 0; b.Loop(); i = (i + 1) % len(from) {
					mesh.Sweep(from[i], move[i], c.half)
				}
			})
		}
	}
}
