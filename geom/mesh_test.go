package geom_test

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
)

func TestMeshKeepsItsOwnCopyOfTheTrianglesWithAnArea(t *testing.T) {
	a, b := geom.Triangle{vec(9, 0, 0), vec(0, 1, 0), vec(0, 0, 1)}, geom.Triangle{vec(0, 0, 0), vec(-1e-30, 0, 0), vec(0, 0, -1e-30)}
	given := []geom.Triangle{
		a, {}, {vec(1, 1, 1), vec(2, 2, 2), vec(4, 4, 4)}, {a[0], a[1], a[0]},
		{a[0], a[1], vec(nan, 0, 0)}, {a[0], vec(0, inf, 0), a[2]}, {vec(0, 0, -inf), a[1], a[2]}, b,
	}
	mesh := geom.NewMesh(given...)
	clear(given)
	assert.Equal(t, []geom.Triangle{a, b}, slices.Collect(mesh.All()))
	assert.Equal(t, 2, mesh.Len())
	assert.Equal(t, geom.Box{Min: vec(-1e-30, 0, -1e-30), Max: vec(9, 1, 1)}, mesh.Bounds())
	assert.Equal(t, geom.NewMesh(a, b).Hash(), mesh.Hash())
}

func TestEmptyMeshIsOpenSpace(t *testing.T) {
	for _, mesh := range []*geom.Mesh{nil, {}, geom.NewMesh(), geom.NewMesh(geom.Triangle{})} {
		_, ok := mesh.Sweep(geom.Vec3{}, vec(1, 1, 1), vec(1, 1, 1))
		assert.False(t, ok)
		assert.Zero(t, mesh.Len())
		assert.Zero(t, mesh.Bounds())
		assert.Empty(t, slices.Collect(mesh.All()))
		assert.Empty(t, mesh.AppendTriangles(nil, geom.Box{}))
		assert.Equal(t, geom.NewMesh().Hash(), mesh.Hash())
	}
}

func TestHashChangesWithAnyCoordinate(t *testing.T) {
	triangles := hills(4)
	hashes := map[uint64]bool{geom.NewMesh(triangles...).Hash(): true}
	for i := range 9 * len(triangles) {
		changed := slices.Clone(triangles)
		corner := &changed[i/9][i/3%3]
		v := []*float32{&corner.X, &corner.Y, &corner.Z}[i%3]
		*v = math.Nextafter32(*v, inf)
		hashes[geom.NewMesh(changed...).Hash()] = true
	}
	assert.Len(t, hashes, 1+9*len(triangles))
}

func TestAppendTrianglesListsEachInTheRegionOnceAndInOneOrder(t *testing.T) {
	r := geom.NewRand(1)
	triangles := append(soup(&r, 500), hills(16)...)
	mesh := geom.NewMesh(triangles...)
	all := mesh.AppendTriangles(nil, mesh.Bounds())
	require.Len(t, all, len(triangles))
	require.Subset(t, triangles, all)
	for range 200 {
		region := geom.BoxAround(vec(float32(r.IntN(20)-10), 0, float32(r.IntN(20)-10)), vec(float32(r.IntN(4)), r.Range(0, 5), 2))
		want := slices.DeleteFunc(slices.Clone(all), func(t geom.Triangle) bool {
			lo, hi := region.Max.Sub(t.Bounds().Min), t.Bounds().Max.Sub(region.Min)
			return min(lo.X, lo.Y, lo.Z, hi.X, hi.Y, hi.Z) < 0
		})
		require.Equal(t, append([]geom.Triangle{{}}, want...), mesh.AppendTriangles([]geom.Triangle{{}}, region))
	}
}

// awkward names the ith triangle of inputs that are hard to split.
var awkward = map[string]func(i int) geom.Triangle{
	"copies": func(int) geom.Triangle { return geom.Triangle{vec(0, 0, 0), vec(1, 0, 0), vec(0, 1, 1)} },
	"huge beside tiny": func(i int) geom.Triangle {
		size := float32(math.Ldexp(1+float64(i)/(1<<22), i%240-120))
		return geom.Triangle{vec(size, 0, 0), vec(2*size, size, 0), vec(size, 0, size)}
	},
	"strays": func(i int) geom.Triangle {
		var at [3]float32
		if i < 150 {
			at[i%3] = float32(math.Ldexp(1, i/3*5-125))
		}
		corner := vec(at[0], at[1], at[2])
		size := max(at[i%3], 1e-40)
		return geom.Triangle{corner, corner.Add(vec(size, 0, 0)), corner.Add(vec(0, size, 0))}
	},
	"slivers": func(i int) geom.Triangle {
		end := geom.Direction(geom.Angle(i), geom.Angle(i/7)).Scale(1000)
		return geom.Triangle{end, end.Scale(-1), end.Add(vec(0.01, 0.02, 0.03))}
	},
}

func repeat(n int, triangle func(i int) geom.Triangle) []geom.Triangle {
	triangles := make([]geom.Triangle, n)
	for i := range triangles {
		triangles[i] = triangle(i)
	}
	return triangles
}

// Building reads each triangle a few times for each level, so a shallow tree is also one that was built quickly.
func TestAwkwardTrianglesMakeAShallowTree(t *testing.T) {
	const bits = 15
	for name, triangle := range awkward {
		mesh := geom.NewMesh(repeat(1<<bits, triangle)...)
		assert.LessOrEqual(t, mesh.Depth(), 32+bits, name)
		assert.Len(t, mesh.AppendTriangles(nil, mesh.Bounds()), 1<<bits, name)
	}
}

// sweepAround hashes the results of rays and boxes in a mesh.
func sweepAround(mesh *geom.Mesh) uint64 {
	r, sum := geom.NewRand(2), fnv.New64a()
	for i := range 4000 {
		hit, _ := mesh.Sweep(randomVec(&r, 8), randomVec(&r, 8), randomVec(&r, float32(i%2)))
		_ = binary.Write(sum, binary.LittleEndian, hit)
	}
	_ = binary.Write(sum, binary.LittleEndian, mesh.AppendTriangles(nil, mesh.Bounds()))
	return sum.Sum64()
}

// The sums are the same on amd64, GOAMD64=v3, arm64 and wasm.
func TestEveryTargetBuildsAndSweepsTheSameMesh(t *testing.T) {
	r := geom.NewRand(1)
	mesh := geom.NewMesh(slices.Concat(soup(&r, 1000), placed(hills(20), randomQuat(&r), geom.Vec3{}), repeat(200, awkward["strays"]))...)
	assert.Equal(t, uint64(0xa4fd5e2f2e25d7bb), mesh.Hash())
	assert.Equal(t, uint64(0xbe3f86a993ca5c50), sweepAround(mesh))
}

func TestGoroutinesShareAMesh(t *testing.T) {
	mesh := geom.NewMesh(hills(20)...)
	want := sweepAround(mesh)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { assert.Equal(t, want, sweepAround(mesh)) })
	}
	all.Wait()
}

func TestWildNumbersInAMeshGiveSaneHits(t *testing.T) {
	wild := []float32{nan, inf, -inf, math.MaxFloat32, -math.MaxFloat32, 1e20, -1e10, 1e-44, 0, 0, 0, 1, -3, 7}
	r := geom.NewRand(1)
	next := func() geom.Vec3 {
		return vec(wild[r.IntN(len(wild))], wild[r.IntN(len(wild))], wild[r.IntN(len(wild))])
	}
	for range 100 {
		mesh := geom.NewMesh(repeat(200, func(int) geom.Triangle { return geom.Triangle{next(), next(), next()} })...)
		for i := range 200 {
			from, move, half := next(), next(), []geom.Vec3{{}, next()}[i%2]
			mesh.AppendTriangles(nil, geom.Box{Min: from, Max: move})
			if hit, ok := mesh.Sweep(from, move, half); ok {
				require.InDelta(t, 0.5, hit.Fraction, 0.5)
				require.InDelta(t, 1, hit.Normal.Length(), 1e-6)
			}
		}
	}
}

func TestMeshQueriesDoNotAllocate(t *testing.T) {
	mesh, list := geom.NewMesh(hills(20)...), make([]geom.Triangle, 0, 800)
	assert.Zero(t, testing.AllocsPerRun(10, func() {
		mesh.Sweep(vec(0, 3, 0), vec(5, -6, 5), geom.Vec3{})
		mesh.Sweep(vec(0, 0.5, 0), vec(5, 0, 5), vec(1, 1, 1))
		list = mesh.AppendTriangles(list[:0], mesh.Bounds())
		for t := range mesh.All() {
			list[0] = t
		}
	}))
}
