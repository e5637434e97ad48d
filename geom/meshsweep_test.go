package geom_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/geom"
)

func TestMeshOfABoxTreatsTouchingAsTheBoxDoes(t *testing.T) {
	box, body, ray := geom.BoxAround(geom.Vec3{}, vec(1, 1, 1)), vec(0.5, 0.5, 0.5), geom.Vec3{}
	mesh := geom.NewMesh(crate(box)...)
	for name, c := range map[string][3]geom.Vec3{
		"a ray hits the near face": {vec(-3, 0, 0), vec(8, 0, 0), ray},
		"a ray ends on the face":   {vec(0, 3, 0), vec(0, -2, 0), ray},
		"a ray lands on an edge":   {vec(-2, 2, 0), vec(2, -2, 0), ray},
		"a ray touching, along":    {vec(-0.5, 1, 0), vec(1, 0, 0.5), ray},
		"a ray touching, away":     {vec(0, 1, 0), vec(1, 1, 0), ray},
		"a body hits sooner":       {vec(0, 0, 3.5), vec(0, 0, -4), body},
		"a body ends on the face":  {vec(0, 3.5, 0), vec(0, -2, 0), body},
		"a flat body":              {vec(-3, 0, 0), vec(4, 0, 0), vec(1, 0, 1)},
		"an upright line":          {vec(0, 4, 0), vec(0, -4, 0), vec(0, 1, 0)},
		"stops short":              {vec(-3, 0, 0), vec(1, 0, 0), body},
		"passes a corner":          {vec(-4, 0, 0), vec(4, 4, 0), body},
		"touching, along":          {vec(-3, 1.5, 0), vec(6, 0, 0), body},
		"touching, away":           {vec(0, 1.5, 0), vec(1, 1, 0), body},
		"touching, into":           {vec(0, 1.5, 0), vec(1, -1, 0), body},
		"touching, barely into":    {vec(0, 1.5, 0), vec(0, -1e-9, 0), body},
		"overlapping, out":         {vec(1.2, 0, 0), vec(0.1, 0, 0), body},
		"overlapping, along":       {vec(1.2, 0, 0), vec(0, -0.4, 0.4), body},
		"overlapping, deeper":      {vec(1.2, 0, 0), vec(-0.1, 0, 1), body},
		"overlapping an edge":      {vec(1.49, 1.2, 0), vec(0, -1, 0), body},
		"overlapping, not moving":  {vec(1.2, 0, 0), {}, body},
		"not a number":             {vec(-3, 0, 0), vec(8, nan, 0), ray},
	} {
		want, wantOK := box.Sweep(c[0], c[1], c[2])
		got, ok := mesh.Sweep(c[0], c[1], c[2])
		assert.Equal(t, want, got, name)
		assert.Equal(t, wantOK, ok, name)
	}
}

func TestMeshOfBoxesStopsABodyWhereTheBoxesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, boxes := drawScene(t)
		if s.origin.X > 1000 {
			return // where a float's step is a good part of a box
		}
		boxes = slices.DeleteFunc(boxes, func(b geom.Box) bool { return min(b.Half().X, b.Half().Y, b.Half().Z) == 0 })
		var triangles []geom.Triangle
		for _, b := range boxes {
			triangles = append(triangles, crate(b)...)
		}
		level, mesh := geom.NewBoxes(boxes...), geom.NewMesh(triangles...)
		for range 100 {
			from, move, half := s.path()
			// Off the lattice no path just brushes an edge, which a box counts as a hit and a mesh does not.
			move = vec(move.X*s.Range(1, 2), move.Y*s.Range(1, 2), move.Z*s.Range(1, 2))
			if half = half.Add(vec(1, 1, 1)); slices.ContainsFunc(boxes, geom.BoxAround(from, half).Overlaps) {
				continue
			}
			want, wantOK := level.Sweep(from, move, half)
			got, ok := mesh.Sweep(from, move, half)
			require.Equal(t, wantOK, ok, "from %v by %v, half %v", from, move, half)
			require.InDelta(t, 0, move.Scale(want.Fraction-got.Fraction).Dot(want.Normal), 1e-3)
		}
	})
}

func TestRaysAgreeWithTestingEveryTriangle(t *testing.T) {
	r := geom.NewRand(1)
	triangles := append(soup(&r, 1500), hills(20)...)
	mesh, hits := geom.NewMesh(triangles...), 0
	for range 3000 {
		from, move := randomVec(&r, 12), randomVec(&r, geom.Exp(r.Range(0, 5)))
		want := firstCrossing(triangles, from, move)
		got, ok := mesh.Sweep(from, move, geom.Vec3{})
		require.Equal(t, want <= 1, ok)
		if ok {
			hits++
			require.InDelta(t, want, got.Fraction, 1e-7)
			require.Negative(t, got.Normal.Dot(move))
		}
	}
	assert.Greater(t, hits, 500)
}

func TestBodiesAgreeWithClippingEveryTriangle(t *testing.T) {
	r := geom.NewRand(1)
	triangles := append(soup(&r, 200), hills(10)...)
	mesh, hits := geom.NewMesh(triangles...), 0
	for range 1000 {
		from, move, half := randomVec(&r, 8), randomVec(&r, 6), vec(r.Range(0.01, 1), r.Range(0.01, 1), r.Range(0.01, 1))
		cut := func(center exact, margin float64) bool {
			return slices.ContainsFunc(triangles, func(t geom.Triangle) bool { return cuts(t, center, half, margin) })
		}
		if cut(exactly(from), 0) {
			continue
		}
		hit, ok := mesh.Sweep(from, move, half)
		if !ok {
			hit.Fraction = 1
		}
		for i := range 10 {
			require.False(t, cut(exactly(from).plus(exactly(move), float64(hit.Fraction)*float64(i+1)/10), -1e-5), "it went too far")
		}
		if at := exactly(from).plus(exactly(move), float64(hit.Fraction)); ok {
			hits++
			require.True(t, cut(at.plus(exactly(hit.Normal), -1e-5), 0), "it stopped short")
			require.False(t, cut(at.plus(exactly(hit.Normal), 1e-5), 0), "the normal does not lead out")
		}
	}
	assert.Greater(t, hits, 150)
}

func TestNothingPassesThroughASharedEdgeOrCorner(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := geom.NewRand(rapid.Uint64().Draw(t, "seed"))
		origin := vec(1, 1, -1).Scale(rapid.SampledFrom([]float32{0, 1000}).Draw(t, "origin"))
		turn := []geom.Quat{{}, randomQuat(&r)}[r.IntN(2)]
		half := rapid.SampledFrom([]geom.Vec3{{}, {}, {Y: 0.5}, {X: 0.5, Z: 0.5}, {X: 1e-7, Y: 1e-7, Z: 1e-7}}).Draw(t, "half")
		// A closed cube of 4 by 4 cells a side.
		var room []geom.Triangle
		for _, side := range []float32{-2, 2} {
			room = slices.Concat(room,
				sheet(4, func(i, j int) geom.Vec3 { return vec(side, float32(i-2), float32(j-2)) }),
				sheet(4, func(i, j int) geom.Vec3 { return vec(float32(i-2), side, float32(j-2)) }),
				sheet(4, func(i, j int) geom.Vec3 { return vec(float32(i-2), float32(j-2), side) }))
		}
		mesh := geom.NewMesh(placed(room, turn, origin)...)
		for _, triangle := range room {
			from := origin.Add([]geom.Vec3{{}, randomVec(&r, 0.5)}[r.IntN(2)])
			for _, share := range []float32{0, 0.5, r.Range(0, 1)} {
				i := r.IntN(3)
				move := triangle[i].Lerp(triangle[(i+1)%3], share).Sub(from).Scale(2)
				_, ok := mesh.Sweep(from, move, half)
				require.True(t, ok, "from %v by %v", from, move)
			}
		}
	})
}

func TestRayAlongAStairsTreadMeetsItsRisers(t *testing.T) {
	// The tread lies in the plane y = x/3, exactly.
	mesh := geom.NewMesh(slices.Concat(
		quad(vec(3, -5, -9), vec(3, -5, 9), vec(3, 1, 9), vec(3, 1, -9)),
		quad(vec(3, 1, -9), vec(3, 1, 9), vec(6, 2, 9), vec(6, 2, -9)),
		quad(vec(6, 2, -9), vec(6, 2, 9), vec(6, 9, 9), vec(6, 9, -9)))...)
	for z := float32(-4); z < 4; z += 0.1 {
		hit, _ := mesh.Sweep(vec(0, 0, z), vec(12, 4, z), geom.Vec3{})
		assert.Equal(t, geom.Hit{Fraction: 0.25, Normal: vec(-1, 0, 0)}, hit)
	}
}

func TestNoRayPassesBetweenOneMoveAndTheNext(t *testing.T) {
	r := geom.NewRand(1)
	for i := range 2000 {
		origin, turn := randomVec(&r, 100), []geom.Quat{{}, randomQuat(&r)}[i%2]
		mesh := geom.NewMesh(placed(patchwork(&r, -9, -9, 9, 9, 0), turn, origin)...)
		move := turn.Rotate(vec(r.Range(-1, 1), r.Range(0.1, 1), r.Range(-1, 1)))
		from := origin.Sub(move)
		_, first := mesh.Sweep(from, move, geom.Vec3{})
		_, second := mesh.Sweep(from.Add(move), move, geom.Vec3{})
		require.True(t, first || second, "from %v by %v", from, move)
	}
}

func TestTriangleGivenFirstWinsATie(t *testing.T) {
	roof := sheet(8, func(i, j int) geom.Vec3 { return vec(float32(i-4), -max(float32(i-4), float32(4-i)), float32(j-4)) })
	for _, side := range []float32{-1, 1} {
		hit, _ := geom.NewMesh(roof...).Sweep(vec(0, 1, 0), vec(0, -2, 0), geom.Vec3{})
		assert.Equal(t, vec(side, 1, 0).Normalize(), hit.Normal)
		slices.Reverse(roof)
	}
}

// A plane is a flat surface with T-junctions, and a body to try on it.
type plane struct {
	geom.Rand
	*geom.Mesh
	turn                 geom.Quat
	origin, normal, half geom.Vec3
}

func drawPlane(t *rapid.T) *plane {
	p := &plane{Rand: geom.NewRand(rapid.Uint64().Draw(t, "seed")), half: vec(0.4, 0.9, 0.4)}
	distance := rapid.SampledFrom([]float32{0, 30}).Draw(t, "distance")
	p.origin = randomVec(&p.Rand, distance)
	p.turn = []geom.Quat{
		{}, geom.AxisAngle(vec(1, 0, 0), p.Range(-1, 1)), randomQuat(&p.Rand),
		geom.Angle(p.Uint64()).Yaw().Mul(geom.AxisAngle(vec(1, 0, 0), math.Pi/2)),
	}[rapid.IntRange(0, 3).Draw(t, "turn")]
	p.normal = p.turn.Rotate(vec(0, float32(p.IntN(2)*2-1), 0))
	cuts := rapid.SampledFrom([]int{2, 6, 10}).Draw(t, "cuts")
	p.Mesh = geom.NewMesh(placed(patchwork(&p.Rand, -6, -6, 6, 6, cuts), p.turn, p.origin)...)
	return p
}

func (p *plane) sideways() geom.Vec3 { return p.turn.Rotate(vec(p.Range(-2, 2), 0, p.Range(-2, 2))) }

// above is a place for the body that leaves a gap to the surface.
func (p *plane) above(gap float32) geom.Vec3 {
	n := p.normal
	reach := p.half.Dot(vec(max(n.X, -n.X), max(n.Y, -n.Y), max(n.Z, -n.Z)))
	return p.origin.Add(p.sideways().AddScaled(n, reach+gap))
}

func TestBodyMeetsAFlatSurfaceAsOneFace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlane(t)
		for range 200 {
			gap := []float32{-0.3, -0.01, -1e-4, 0, 1e-5, 1e-3, 1}[p.IntN(7)]
			closing := max(2*gap, 0) + 0.01
			hit, ok := p.Sweep(p.above(gap), p.sideways().AddScaled(p.normal, -closing), p.half)
			require.True(t, ok, "gap %v", gap)
			require.InDelta(t, max(gap, 0), hit.Fraction*closing, 2e-5, "gap %v", gap)
			require.InDelta(t, 0, hit.Normal.Distance(p.normal), 2e-3, "gap %v", gap)
		}
	})
}

func TestBodyMovesFreelyAlongAndOutOfAFlatSurface(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawPlane(t)
		for range 200 {
			gap, away := []float32{-0.3, -0.01, -1e-4, 0, 1e-3}[p.IntN(5)], []float32{0, 0.01, 1}[p.IntN(3)]
			hit, ok := p.Sweep(p.above(gap), p.sideways().AddScaled(p.normal, away), p.half)
			require.False(t, ok, "gap %v, away %v: %v", gap, away, hit)
		}
	})
}

func TestBodySunkInAFloorStillMeetsAWall(t *testing.T) {
	r := geom.NewRand(1)
	mesh := geom.NewMesh(append(patchwork(&r, -6, -6, 6, 6, 8), crate(geom.Box{Min: vec(3, 0, -6), Max: vec(4, 0.1, 6)})...)...)
	hit, _ := mesh.Sweep(vec(0, 0.75, 0), vec(4, 0, 1), vec(1, 1, 1))
	assert.Equal(t, geom.Hit{Fraction: 0.5, Normal: vec(-1, 0, 0)}, hit)
}

func TestBodySunkInHillsCanRiseButNotFall(t *testing.T) {
	r, mesh, half := geom.NewRand(1), geom.NewMesh(hills(20)...), vec(0.4, 0.9, 0.4)
	for range 2000 {
		at := vec(r.Range(-9, 9), 4, r.Range(-9, 9))
		ground, _ := mesh.Sweep(at, vec(0, -8, 0), half)
		at.Y -= 8*ground.Fraction + geom.Exp(r.Range(-9, -0.7))
		_, ok := mesh.Sweep(at, vec(0, 2, 0), half)
		require.False(t, ok, "at %v", at)
		hit, ok := mesh.Sweep(at, vec(0, -2, 0), half)
		require.True(t, ok && hit.Fraction == 0, "at %v", at)
	}
}

func TestBodyOnTheRimOfASheetCannotGoFartherIn(t *testing.T) {
	mesh, half := geom.NewMesh(quad(vec(0, 0, -5), vec(5, 0, -5), vec(5, 0, 5), vec(0, 0, 5))...), vec(0.5, 1, 0.5)
	hit, _ := mesh.Sweep(vec(-0.49, 0.2, 0), vec(1, 0, 0), half)
	assert.Equal(t, geom.Hit{Normal: vec(-1, 0, 0)}, hit)
	_, ok := mesh.Sweep(vec(-0.49, 0.2, 0), vec(0, -3, 1), half)
	assert.False(t, ok)
}

func TestBodyMeetsARibbedWallOnItsTips(t *testing.T) {
	ribs := geom.NewMesh(sheet(16, func(i, j int) geom.Vec3 { return vec(-float32(i%2)/4, float32(j-8), float32(i-8)/4) })...)
	// The body's corner arrives at the very tip of a rib, as its side arrives at another.
	hit, _ := ribs.Sweep(vec(1, 0, -0.5), vec(-1, 0, 1), vec(0.5, 1, 0.5))
	assert.Equal(t, geom.Hit{Fraction: 0.5, Normal: vec(1, 0, 0)}, hit)
}
