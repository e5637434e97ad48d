package relevance

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/rewind"
)

// anyWithin applies the rule to points a metre or less apart, all over a box at its height nearest to the eye.
func anyWithin(r game.Distances, eye Eye, box geom.Box, factor, degrees float64) bool {
	for x := box.Min.X; x < box.Max.X+1; x++ {
		for z := box.Min.Z; z < box.Max.Z+1; z++ {
			if within(r, eye, geom.Vec3{X: x, Y: eye.Position.Y, Z: z}.Clamp(box.Min, box.Max), factor, degrees) {
				return true
			}
		}
	}
	return false
}

func TestEveryPathAgreesWithBruteForceOnExtents(t *testing.T) {
	const count = 100
	random := rand.New(rand.NewPCG(7, 8))
	somewhere := func() geom.Vec3 {
		return geom.Vec3{X: 400*random.Float32() - 200, Y: 80 * random.Float32(), Z: 400*random.Float32() - 200}
	}
	for _, rules := range []game.Distances{reach(50, 150, 90), reach(30, 300, 10), reach(30, 100, 270), reach(80, 40, 90)} {
		for round := range 12 {
			eye := Eye{Placed: true, Position: somewhere(), Apart: round%2 == 0, Predicted: somewhere()}
			if round%5 > 0 {
				eye.Forward = geom.Direction(geom.Angle(random.Uint32()), 0)
			}
			scene := NewScene(rules)
			scene.Begin(bitset.Words(count))
			for i := range uint32(count) {
				half := [...]geom.Vec3{{}, {X: 90 * random.Float32(), Y: 1, Z: 2}, {X: 1, Y: 30, Z: 90 * random.Float32()}}[i%3]
				scene.Put(i, placed, somewhere(), Extent{Half: half, Touchable: i%2 == 0}, true)
			}
			scene.Build(1, &Viewer{})
			scene.buildGrid()

			var swept, gridded Viewer
			fresh, staying := Viewer{evaluated: true, eye: eye}, Viewer{}
			staying.grow(len(scene.Alive))
			staying.shown.Fill()
			scene.gridded = false
			swept.Update(scene, eye, true, nil)
			staying.Update(scene, eye, true, nil)
			fresh.Update(scene, eye, false, nil)
			scene.gridded = true
			gridded.Update(scene, eye, true, nil)
			require.Equal(t, []bitset.Set{swept.Relevant, swept.Near}, []bitset.Set{gridded.Relevant, gridded.Near})
			require.Equal(t, []bitset.Set{swept.Relevant, swept.Near}, []bitset.Set{fresh.Relevant, fresh.Near})

			for i := range uint32(count) {
				at, extent := scene.position(i), scene.extents[i]
				require.Equal(t, swept.Relevant.Has(i), scene.reaches(eye, at, extent))
				want := func(factor, degrees float64) bool {
					box := geom.BoxAround(at, extent.Half)
					return anyWithin(rules, eye, box, factor, degrees) || eye.Apart && extent.Touchable &&
						anyWithin(game.Distances{Radius: rules.Radius / 2}, Eye{Position: eye.Predicted}, box, factor, 0)
				}
				check := func(v *Viewer, factor, degrees float64) {
					// The points are too coarse to decide a box that only grazes a limit.
					if v.Relevant.Has(i) {
						require.True(t, want(factor+0.02, degrees+1), "%+v: %v, %+v from %+v", rules, at, extent, eye)
					} else {
						require.False(t, want(factor-1e-4, degrees-0.05), "%+v: %v, %+v from %+v", rules, at, extent, eye)
					}
				}
				check(&swept, 1, 0)
				check(&staying, stayFactor, stayDegrees)
			}
		}
	}
}

func TestOnlyWhatReachesOverATenthOfTheRadiusHasAnExtent(t *testing.T) {
	scene, shapes := NewScene(reach(50, 150, 90)), &rewind.Shapes{}
	small := uint8(shapes.Add([]rewind.Part{{Shape: geom.Sphere(geom.Vec3{}, 4.9)}}))
	large := uint8(shapes.Add([]rewind.Part{{Shape: geom.Sphere(geom.Vec3{X: 6}, 2)}}))
	for body, want := range map[rewind.Body]geom.Vec3{
		{Solid: geom.Vec3{X: 4, Y: 2, Z: 2}}: {},
		{Solid: geom.Vec3{X: 5, Y: 2, Z: 2}}: {X: 5, Y: 2, Z: 2},
		{Set: small}:                         {},
		{Set: large}:                         {X: 8, Y: 8, Z: 8},
		{Set: large, Solid: geom.Vec3{X: 9}}: {X: 9, Y: 8, Z: 8},
	} {
		assert.InDelta(t, 0, scene.HalfOf(shapes, &body).Distance(want), 0.01, "%+v", body)
	}
}

func TestOnlySuddenGrowthIsTestedOutOfTurn(t *testing.T) {
	scene, viewer, eye := NewScene(reach(50, 50, 90)), Viewer{}, Eye{Placed: true}
	put := func(halves ...float32) []uint32 {
		scene.Begin(1)
		for i, half := range halves {
			scene.Remove(uint32(i))
			scene.Put(uint32(i), placed, geom.Vec3{X: 100}, Extent{Half: geom.Vec3{X: half}}, false)
		}
		scene.Build(1, &viewer)
		viewer.Update(scene, eye, false, nil)
		return slices.Collect(viewer.Relevant.All())
	}
	require.Empty(t, put(49, 0))
	assert.Equal(t, []uint32{1}, put(51, 51))
}
