package spatial_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/spatial"
)

func randomPlace(r *geom.Rand, size float32) geom.Vec3 {
	return geom.Vec3{X: r.Range(-size, size), Y: r.Range(-size, size), Z: r.Range(-size, size)}
}

func scatter(count int, size float32) []spatial.Point {
	r, points := geom.NewRand(1), make([]spatial.Point, count)
	for i := range points {
		points[i] = spatial.Point{Position: randomPlace(&r, size), ID: uint32(i)}
	}
	return points
}

func distanceInXZ(p, from, move geom.Vec3) float64 {
	x, z := float64(p.X)-float64(from.X), float64(p.Z)-float64(from.Z)
	dx, dz := float64(move.X), float64(move.Z)
	t := 0.0
	if dx != 0 || dz != 0 {
		t = min(max((x*dx+z*dz)/(dx*dx+dz*dz), 0), 1)
	}
	return math.Hypot(x-t*dx, z-t*dz)
}

func requireCandidates(t require.TestingT, points []spatial.Point, spans [][]spatial.Point, from, move geom.Vec3, radius float32) {
	seen := make([]int, len(points))
	for _, p := range slices.Concat(spans...) {
		seen[p.ID]++
	}
	for i, p := range points {
		if seen[i] > 1 || seen[i] == 0 && distanceInXZ(p.Position, from, move) <= float64(radius) {
			require.Fail(t, "wrong candidates", "%v came %d times; from %v by %v within %v", p, seen[i], from, move, radius)
		}
	}
}

func TestQueriesHoldEveryNearPointOnce(t *testing.T) {
	var grid spatial.Grid
	rapid.Check(t, func(t *rapid.T) {
		r := geom.NewRand(rapid.Uint64().Draw(t, "seed"))
		size := rapid.SampledFrom([]float32{3, 40, 300, 1e10}).Draw(t, "size")
		points := scatter(rapid.SampledFrom([]int{0, 5, 900, 3000}).Draw(t, "points"), size)
		grid.Build(points, rapid.SampledFrom([]float32{0.3, 2, 25}).Draw(t, "cell"))
		length := func() float32 { return size * []float32{0, 0.01, 0.1, 0.1, 1, 3}[r.IntN(6)] * r.Float32() }
		for range 30 {
			from, radius := randomPlace(&r, size), length()
			if len(points) > 0 && r.IntN(2) == 0 {
				from = points[r.IntN(len(points))].Position
			}
			move := geom.Vec3{X: length() - length(), Z: length() - length()}
			requireCandidates(t, points, grid.Around(from, radius, nil), from, geom.Vec3{}, radius)
			requireCandidates(t, points, grid.Along(from, move, radius, nil), from, move, radius)
		}
	})
}

func TestWildNumbersAreHarmless(t *testing.T) {
	wild := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 3e38, -1e12, 1e-44, 0, 1, -3}
	r, points := geom.NewRand(1), scatter(200, 10)
	next := func() float32 { return wild[r.IntN(len(wild))] }
	for i := range points[:100] {
		points[i].Position = geom.Vec3{X: next(), Z: next()}
	}
	var grid spatial.Grid
	for range 3000 {
		grid.Build(points, next())
		from, move, radius := geom.Vec3{X: next(), Z: next()}, geom.Vec3{X: next(), Z: next()}, next()
		around, along := grid.Around(from, radius, nil), grid.Along(from, move, radius, nil)
		if math.IsInf(float64(radius), 1) {
			radius = 1e6
		}
		requireCandidates(t, points, around, from, geom.Vec3{}, radius)
		requireCandidates(t, points, along, from, move, radius)
	}
}

func TestZeroGridIsEmpty(t *testing.T) {
	var grid spatial.Grid
	assert.Empty(t, grid.Around(geom.Vec3{}, 5, nil))
	assert.Empty(t, grid.Along(geom.Vec3{}, geom.Vec3{X: 1}, 5, nil))
}

func TestPointsInOneCellKeepTheirOrder(t *testing.T) {
	var grid spatial.Grid
	points := []spatial.Point{{Position: geom.Vec3{X: 3}, ID: 7}, {Position: geom.Vec3{X: 1}, ID: 2}, {ID: 5}}
	grid.Build(points, 4)
	assert.Equal(t, [][]spatial.Point{nil, points}, grid.Around(geom.Vec3{}, 1, [][]spatial.Point{nil}))
}

func TestWholeTableIsOneRun(t *testing.T) {
	var grid spatial.Grid
	grid.Build(scatter(500, 50), 1)
	assert.Len(t, grid.Around(geom.Vec3{}, 100, nil), 1)
}

func TestDiagonalPathSkipsMostOfItsBoundingBox(t *testing.T) {
	var grid spatial.Grid
	for _, cell := range []float32{2, 0.5} {
		grid.Build(scatter(10_000, 100), cell)
		found := slices.Concat(grid.Along(geom.Vec3{X: -100, Z: -90}, geom.Vec3{X: 200, Z: 150}, 0.5, nil)...)
		assert.Less(t, len(found), 2000, "cells of %v m", cell)
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	var grid spatial.Grid
	var spans [][]spatial.Point
	points := scatter(1000, 100)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		grid.Build(points, 2)
		spans = grid.Around(geom.Vec3{}, 10, spans[:0])
		spans = grid.Along(geom.Vec3{}, geom.Vec3{X: 40, Z: 150}, 1, spans)
	}))
}

func BenchmarkBuild(b *testing.B) {
	for _, count := range []int{2500, 50_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var grid spatial.Grid
			points := scatter(count, 500)
			for b.Loop() {
				grid.Build(points, 4)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*count), "ns/point")
		})
	}
}

func BenchmarkQuery(b *testing.B) {
	var grid spatial.Grid
	var spans [][]spatial.Point
	points := scatter(50_000, 500)
	grid.Build(points, 4)
	for name, query := range map[string]func(geom.Vec3){
		"around2m":  func(at geom.Vec3) { spans = grid.Around(at, 2, spans[:0]) },
		"along150m": func(at geom.Vec3) { spans = grid.Along(at, geom.Vec3{X: 90, Z: 120}, 2, spans[:0]) },
	} {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				query(points[i%4096].Position)
			}
		})
	}
}

func ExampleGrid_Around() {
	var grid spatial.Grid
	grid.Build([]spatial.Point{{Position: geom.Vec3{X: 1}, ID: 1}, {Position: geom.Vec3{X: 3}, ID: 2}}, 4)

	for _, span := range grid.Around(geom.Vec3{}, 2, nil) {
		for _, p := range span {
			if p.Position.Length() <= 2 {
				fmt.Println(p.ID)
			}
		}
	}
	// Output: 1
}
