package relevance

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// placed is the layout of a public entity with a position.
var placed = &schema.Layout{Position: schema.Slot{Len: 3}, Visible: [schema.Owner + 1]*schema.Layout{schema.Everyone: {Mask: 1}}}

func reach(radius, far, fieldOfView float32) game.Distances {
	return game.Distances{Radius: radius, Far: far, FieldOfView: fieldOfView}
}

// fill makes the scene those places, of which the ones from an index on are fresh.
func fill(s *Scene, places []geom.Vec3, fresh int) {
	s.Begin(bitset.Words(len(places)))
	for i, at := range places {
		s.Put(uint32(i), placed, at, Extent{}, i >= fresh)
		s.Shootable.Add(uint32(i))
	}
	s.Build(1, &Viewer{})
}

// within is the rule in plain trigonometry, with its limits widened.
func within(r game.Distances, eye Eye, at geom.Vec3, factor, degrees float64) bool {
	to := at.Sub(eye.Position)
	distance := float64(to.Length())
	angle := math.Acos(min(max(float64(geom.Vec3{X: to.X, Z: to.Z}.Normalize().Dot(eye.Forward)), -1), 1)) * 180 / math.Pi
	return distance <= float64(r.Radius)*factor ||
		eye.Forward != geom.Vec3{} && distance <= float64(r.Far)*factor && angle <= float64(r.FieldOfView)/2+degrees
}

func TestViewerAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	somewhere := func() geom.Vec3 {
		return geom.Vec3{X: 400*random.Float32() - 200, Y: 40 * random.Float32(), Z: 400*random.Float32() - 200}
	}
	for _, rules := range []game.Distances{
		reach(50, 150, 90), reach(20, 300, 10), reach(30, 100, 270), reach(30, 100, 360), reach(80, 40, 90),
	} {
		scene, viewer, places := NewScene(rules), Viewer{}, make([]geom.Vec3, 500)
		for round := range 30 {
			for i := range places {
				places[i] = somewhere()
			}
			eye := Eye{Placed: true, Position: somewhere()}
			if round%5 > 0 {
				eye.Forward = geom.Direction(geom.Angle(random.Uint32()), 0)
			}
			before := slices.Clone(viewer.Relevant)
			fill(scene, places, len(places))
			if scene.gridded = round%2 == 0; scene.gridded {
				scene.buildGrid()
			}
			viewer.Update(scene, eye, true, nil)
			viewer.Settle(scene, history.Tick(round), 0)
			for i, at := range places {
				factor, degrees := 1.0, 0.0
				if before.Has(uint32(i)) {
					factor, degrees = stayFactor, stayDegrees
				}
				// A point that lies on a limit may fall either way.
				if want := within(rules, eye, at, factor-1e-4, degrees-0.05); want == within(rules, eye, at, factor+1e-4, degrees+0.05) {
					require.Equal(t, want, viewer.Relevant.Has(uint32(i)), "%+v: %v from %+v", rules, at, eye)
				}
			}
		}
	}
}

func TestOnlyAFreshEntityOrASharpTurnIsJudgedOutOfTurn(t *testing.T) {
	scene, viewer := NewScene(reach(10, 100, 90)), Viewer{}
	eye := Eye{Placed: true, Forward: geom.Vec3{X: 1}}
	fill(scene, []geom.Vec3{{X: -50}, {X: -50}}, 2)
	viewer.Update(scene, eye, true, nil)

	fill(scene, []geom.Vec3{{X: 50}, {X: 50}}, 1)
	viewer.Update(scene, eye, false, nil)
	assert.Equal(t, []uint32{1}, slices.Collect(viewer.Relevant.All()))

	eye.Forward = geom.Vec3{X: 0.8, Z: 0.6}
	viewer.Update(scene, eye, false, nil)
	assert.Equal(t, []uint32{0, 1}, slices.Collect(viewer.Relevant.All()))
}

func TestViewerRemembersWhatItSaw(t *testing.T) {
	const kept = 32
	random := rand.New(rand.NewPCG(3, 4))
	scene, viewer := NewScene(reach(10, 10, 90)), Viewer{}
	var seen []bool
	for tick := range history.Tick(6000) {
		seen = append(seen, random.IntN(3) == 0)
		fill(scene, []geom.Vec3{map[bool]geom.Vec3{true: {X: 1}, false: {X: 99}}[seen[tick]]}, 1)
		viewer.Update(scene, Eye{Placed: true}, true, nil)
		viewer.Settle(scene, tick, tick-kept)
		for past := max(tick-kept, 0); past <= tick; past++ {
			require.Equal(t, seen[past], viewer.Saw(0, past), "tick %d, asked at %d", past, tick)
		}
	}
	assert.LessOrEqual(t, cap(viewer.flips), 128, "old flips are dropped")
}

func TestEveryWayOfGatheringGivesTheSameBits(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// Whole metres put many points exactly on a limit.
	coordinate := func() float32 {
		odd := []float32{float32(math.NaN()), float32(math.Inf(1)), -1e30, 1e-42, 100 * random.Float32()}
		if i := random.IntN(50); i < len(odd) {
			return odd[i]
		}
		return float32(random.IntN(21) - 10)
	}
	scene, places := NewScene(reach(5, 10, 90)), make([]geom.Vec3, 1000)
	for range 200 {
		for i := range places {
			places[i] = geom.Vec3{X: coordinate(), Y: coordinate() / 4, Z: coordinate()}
		}
		fill(scene, places, len(places))
		scene.Remove(uint32(random.IntN(len(places))))
		eye := Eye{Placed: true, Position: geom.Vec3{X: float32(random.IntN(5))}, Forward: geom.Direction(geom.Angle(random.IntN(8)<<13), 0)}
		var was bitset.Set
		for range scene.blocks {
			was = append(was, random.Uint64())
		}
		in, near, g := slices.Clone(was), slices.Clone(was), scene.gazeOf(eye)
		sweepPortably(&g, scene.blocks, was, in, near)
		require.Greater(t, in.Len(), near.Len())

		scene.buildGrid()
		for _, scene.gridded = range []bool{false, true} {
			gotIn, gotNear := slices.Clone(was), slices.Clone(was)
			scene.gather(eye, was, gotIn, gotNear)
			require.Equal(t, in, gotIn)
			require.Equal(t, near, gotNear)
		}
	}
}

func BenchmarkGather(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	scene, places := NewScene(reach(50, 150, 90)), make([]geom.Vec3, 4096)
	for i := range places {
		places[i] = geom.Vec3{X: 1000 * random.Float32(), Z: 1000 * random.Float32()}
	}
	fill(scene, places, len(places))
	eye := Eye{Placed: true, Position: geom.Vec3{X: 500, Z: 500}, Forward: geom.Vec3{X: 1}}
	was, in, near, g := make(bitset.Set, 64), make(bitset.Set, 64), make(bitset.Set, 64), scene.gazeOf(eye)
	measure := func(name string, items func() int, run func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				run()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*items()), "ns/item")
		})
	}
	all := func() int { return len(places) }
	measure("sweep", all, func() { sweep(&g, scene.blocks, was, in, near) })
	measure("portable", all, func() { sweepPortably(&g, scene.blocks, was, in, near) })
	measure("build", all, scene.buildGrid)
	scene.gridded = true
	measure("grid", in.Len, func() { scene.gather(eye, was, in, near) })
}
