package rewind_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/testkit/workload"
)

// A field is a world whose entities are recorded tick by tick, as the engine does it.
type field struct {
	schema  schema.Schema
	shapes  rewind.Shapes
	history *history.History
	index   *rewind.Index
	things  []thing
}

type Motion struct {
	Position     geom.Vec3  `net:"position"`
	Velocity     geom.Vec3  `net:"velocity"`
	Acceleration geom.Vec3  `net:"acceleration"`
	Yaw          geom.Angle `net:"yaw"`
}

type thing struct {
	motion     Motion
	hitboxes   components.Hitboxes
	solid      components.Solid
	generation uint32
	jumps      int32
	// A ghost lacks the components that make it shootable.
	ghost, absent bool
}

func newField(tb testing.TB, things []thing) *field {
	f := &field{things: things}
	for _, component := range []any{Motion{}, components.Hitboxes{}, components.Solid{}} {
		parsed, err := schema.Parse(reflect.TypeOf(component))
		require.NoError(tb, err)
		f.schema.Components = append(f.schema.Components, parsed)
	}
	require.NoError(tb, f.schema.Seal())
	f.shapes.Add([]rewind.Part{{Name: "body", Shape: geom.Capsule(geom.Vec3{Y: 0.3}, geom.Vec3{Y: 1.5}, 0.3)}})
	f.shapes.Add([]rewind.Part{{Name: "arm", Shape: geom.OrientedBox(geom.Vec3{X: 1}, geom.Vec3{X: 0.5, Y: 0.5, Z: 0.5}, geom.Quat{})}})
	f.shapes.Add([]rewind.Part{{Name: "hull", Shape: geom.Sphere(geom.Vec3{Z: 20}, 3)}})
	f.history = history.New(&f.schema, twenty, 0)
	f.index = rewind.NewIndex(f.history, history.Sampler{Schema: &f.schema, Rate: twenty, Snap: 5}, &f.shapes, 1, 2)
	return f
}

func (f *field) record() {
	var shootable bitset.Set
	shootable.Grow(bitset.Words(len(f.things)))
	f.history.Begin(f.history.Now()+1, len(shootable))
	for i := range f.things {
		th, mask := &f.things[i], schema.Mask(0b111)
		if th.absent {
			f.history.Remove(uint32(i))
			continue
		}
		if shootable.Put(uint32(i), !th.ghost); th.ghost {
			mask = 0b001
		}
		layout, _ := f.schema.LayoutOf(mask)
		words := make([]int32, len(layout.Words))
		words[schema.JumpsWord] = th.jumps
		values := []schema.Value{schema.ValueOf(&th.motion), schema.ValueOf(&th.hitboxes), schema.ValueOf(&th.solid)}
		for _, part := range layout.Parts {
			part.Quantize(values[part.Component], part.Of(words))
		}
		f.history.Put(uint32(i), th.generation+1, layout, words)
	}
	f.index.Record(shootable)
}

func within(random *geom.Rand, size float32) geom.Vec3 {
	return geom.Vec3{X: random.Range(-size, size), Y: random.Range(-size, size) / 8, Z: random.Range(-size, size)}
}

// stir does to a thing, now and then, each of the things that a game can.
func (th *thing) stir(random *geom.Rand) {
	m := &th.motion
	m.Position, m.Yaw = m.Position.AddScaled(m.Velocity, twenty.Dt()), m.Yaw+3000
	switch random.IntN(24) {
	case 0:
		m.Velocity, m.Acceleration = within(random, 100), within(random, 50)
	case 1, 2, 3:
		m.Velocity, m.Acceleration = geom.Vec3{}, geom.Vec3{}
	case 4:
		m.Position, th.jumps = within(random, 60), (th.jumps+1)%(1<<schema.JumpBits)
	case 5:
		m.Position, th.generation = within(random, 60), th.generation+1
	case 6:
		th.hitboxes.Set = uint8(random.IntN(4))
		m.Position = m.Position.Add(within(random, 4))
	case 7:
		th.solid.Half = geom.Vec3{X: 1, Y: 1, Z: 1}.Scale(float32(random.IntN(3) * random.IntN(4)))
	case 8:
		th.ghost = !th.ghost
		m.Position = m.Position.Add(within(random, 4))
	case 9:
		th.absent = !th.absent && random.IntN(3) == 0
	}
}

func (f *field) randomView(random *geom.Rand) history.RenderTime {
	newest := f.history.Now()
	from := newest - history.Tick(random.IntN(20))
	rendered := history.RenderTime{From: from, To: min(from+history.Tick(random.IntN(4)), newest)}
	span := twenty.Reckoning()
	if rendered.To > from {
		span = (rendered.To - from).Instant()
	}
	rendered.At = from.Instant() + history.Instant(random.IntN(int(span)))
	if random.IntN(3) == 0 {
		rendered.Fade, rendered.FadeWeight = from-history.Tick(random.IntN(6)), uint8(random.IntN(256))
	}
	return rendered
}

func TestIndexNeverMissesABodyThatBruteForceFinds(t *testing.T) {
	seeds, hits := uint64(400), 0
	if !workload.Full() {
		seeds = 40
	}
	for seed := range seeds {
		// In a crowd, one body's speed widens the search for all and hides a fault, so most fields are sparse.
		random := geom.NewRand(seed)
		f := newField(t, make([]thing, []int{1, 1, 2, 3, 20}[seed%5]))
		for i := range f.things {
			f.things[i].motion.Position, f.things[i].hitboxes.Set = within(&random, 60), 1
		}
		for range 45 {
			for i := range f.things {
				f.things[i].stir(&random)
			}
			f.record()
		}
		for range 100 {
			rendered := f.randomView(&random)
			var all []rewind.Body
			for i := range f.things {
				if b, ok := f.index.Body(uint32(i), &rendered); ok && f.shapes.Reach(&b) > 0 {
					all = append(all, b)
				}
			}
			if len(all) == 0 {
				continue
			}
			parts := f.shapes.AppendParts(nil, &all[random.IntN(len(all))])
			move := within(&random, 40).Scale(float32(random.IntN(2)))
			path := rewind.Path{From: parts[0].Shape.Center.Add(within(&random, 1)).Sub(move), Move: move.Scale(2), Radius: float32(random.IntN(2))}

			found := f.index.AppendBodies(nil, &rendered, path)
			for _, b := range all {
				if _, met := f.shapes.Cast(path, nil, []rewind.Body{b}); met {
					hits++
					require.Contains(t, found, b, "seed %d, view %+v", seed, rendered)
				}
			}
		}
	}
	assert.Greater(t, hits, 30*int(seeds))
}

// crowd has ten runners beside the path of alongZ, and the others spread over a square well clear of it.
func crowd(tb testing.TB, others int) *field {
	random, things := geom.NewRand(1), make([]thing, 10+others)
	side := 16 * geom.Sqrt(float32(others))
	for i := range things {
		at := geom.Vec3{X: 20 + random.Range(0, side), Z: random.Range(-side, 0)}
		if i < 10 {
			at = geom.Vec3{X: -1, Z: float32(-10 * i)}
		}
		things[i] = thing{motion: Motion{Position: at, Velocity: geom.Vec3{X: 6}}, hitboxes: components.Hitboxes{Set: 1}}
	}
	f := newField(tb, things)
	for range 4 {
		for i := range things {
			things[i].motion.Position.X += 0.3
		}
		f.record()
	}
	return f
}

var (
	alongZ    = rewind.Path{From: geom.Vec3{Y: 1, Z: 5}, Move: geom.Vec3{Z: -150}}
	crowdView = history.RenderTimeAt(3*history.PerTick+100, 4)
)

func TestBodiesTestedDoNotGrowWithEntitiesFarFromThePath(t *testing.T) {
	for _, others := range []int{0, 100, 10_000} {
		assert.Len(t, crowd(t, others).index.AppendBodies(nil, &crowdView, alongZ), 10, "among %d others", others)
	}
}

func BenchmarkRayAmongFarEntities(b *testing.B) {
	for _, others := range []int{0, 100, 10_000, 100_000} {
		b.Run(fmt.Sprint(others), func(b *testing.B) {
			f := crowd(b, others)
			bodies := f.index.AppendBodies(nil, &crowdView, alongZ)
			b.ReportAllocs()
			for b.Loop() {
				bodies = f.index.AppendBodies(bodies[:0], &crowdView, alongZ)
				f.shapes.Cast(alongZ, nil, bodies)
			}
		})
	}
}
