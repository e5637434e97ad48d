package systems_test

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/systems"
)

// pawn is the whole state of a walker.
type pawn struct {
	components.Transform
	components.Velocity
	components.Flags
}

// course is a pawn in a level. Tests give places relative to origin.
type course struct {
	pawn
	level  geom.Level
	origin geom.Vec3
	hz     int
}

func block(x0, y0, z0, x1, y1, z1 float32) geom.Box {
	return geom.Box{Min: geom.Vec3{X: x0, Y: y0, Z: z0}, Max: geom.Vec3{X: x1, Y: y1, Z: z1}}
}

// newCourse stands a pawn at origin, on a floor, among the boxes.
func newCourse(hz int, origin geom.Vec3, boxes ...geom.Box) *course {
	placed := append([]geom.Box{block(-500, -0.05, -500, 500, 0, 500)}, boxes...)
	for i, b := range placed {
		placed[i] = geom.Box{Min: b.Min.Add(origin), Max: b.Max.Add(origin)}
	}
	c := &course{level: geom.NewBoxes(placed...), origin: origin, hz: hz}
	c.Position = origin
	c.step(components.Input{})
	return c
}

// onEveryCourse runs a test at the usual tick rates, near the origin and far from it.
func onEveryCourse(t *testing.T, boxes []geom.Box, test func(t *testing.T, c *course)) {
	for _, hz := range []int{20, 60, 128} {
		for _, origin := range []geom.Vec3{{}, {X: 1000.3, Y: 100.7, Z: -999.1}} {
			t.Run(fmt.Sprintf("%dHz/%.0fm", hz, origin.X), func(t *testing.T) { asBoxesAndAsMesh(t, *newCourse(hz, origin, boxes...), test) })
		}
	}
}

func asBoxesAndAsMesh(t *testing.T, c course, test func(t *testing.T, c *course)) {
	var triangles []geom.Triangle
	for box := range c.level.(*geom.Boxes).All() {
		triangles = append(triangles, crate(box)...)
	}
	meshed := c
	meshed.level = geom.NewMesh(triangles...)
	meshed.step(components.Input{})
	t.Run("boxes", func(t *testing.T) { test(t, &c) })
	t.Run("mesh", func(t *testing.T) { test(t, &meshed) })
}

func (c *course) step(in components.Input) {
	w := systems.Walker{Body: &c.Transform, Velocity: &c.Velocity, Flags: &c.Flags}
	systems.Movement{}.Walk(1/float32(c.hz), c.level, in, w)
}

func (c *course) hold(seconds float32, in components.Input) {
	for range int(seconds * float32(c.hz)) {
		c.step(in)
	}
}

func (c *course) place() geom.Vec3 { return c.Position.Sub(c.origin) }

// requireStill checks that holding an input changes no bit.
func (c *course) requireStill(t *testing.T, in components.Input) {
	t.Helper()
	before := fmt.Sprint(c.pawn)
	for range c.hz {
		c.step(in)
		require.Equal(t, before, fmt.Sprint(c.pawn))
	}
}

func heading(degrees float32) components.Input {
	return components.Input{Forward: 100, Yaw: geom.Degrees(degrees)}
}

func TestWalkerLooksWhereAskedShortOfStraightUp(t *testing.T) {
	c := newCourse(20, geom.Vec3{})
	for asked, want := range map[float32]float32{30: 30, 90: 89, -120: -89} {
		c.step(components.Input{Yaw: 1234, Pitch: geom.Degrees(asked)})
		assert.Equal(t, geom.Angle(1234), c.Yaw)
		assert.InDelta(t, want, c.Pitch.Degrees(), 0.01)
	}
}

func TestWalkerReachesTheSpeedAskedFor(t *testing.T) {
	for in, want := range map[components.Input]geom.Vec3{
		{Forward: 100}:                             {Z: -6},
		{Right: 50}:                                {X: 3},
		{Forward: 100, Yaw: geom.Degrees(90)}:      {X: -6},
		{Right: 100, Yaw: geom.Degrees(90)}:        {Z: -6},
		{Forward: -128, Right: -128}:               {X: -6 / math.Sqrt2, Z: 6 / math.Sqrt2},
		{Forward: 100, Buttons: components.Crouch}: {Z: -3},
	} {
		c := newCourse(20, geom.Vec3{})
		c.hold(1, in)
		assert.InDelta(t, 0, c.Linear.Distance(want), 1e-5, "%+v", in)
	}
}

func TestWalkerMovesByTheMeanOfOldAndNewVelocity(t *testing.T) {
	c := &course{hz: 20}
	for range 20 {
		before := c.pawn
		c.step(heading(30))
		assert.Equal(t, before.Position.AddScaled(before.Linear.Add(c.Linear), 0.025), c.Position)
	}
	assert.InDelta(t, -10, c.Position.Y, 1e-4, "a nil level is open space")
}

func TestJumpHeightIgnoresTheTickRate(t *testing.T) {
	onEveryCourse(t, nil, func(t *testing.T, c *course) {
		var top float32
		for c.step(components.Input{Buttons: components.Jump}); !c.Has(components.Grounded); c.step(components.Input{}) {
			top = max(top, c.place().Y)
			require.Greater(t, c.Linear.Y, float32(-7))
		}
		assert.InDelta(t, 1.056, top, 0.007)
		assert.InDelta(t, 0, c.place().Y, 0.002)
	})
}

func TestWalkerCannotJumpInTheAir(t *testing.T) {
	c := &course{hz: 20}
	c.step(components.Input{Buttons: components.Jump})
	assert.Negative(t, c.Linear.Y)
}

func TestWalkerAtRestChangesNoBit(t *testing.T) {
	onEveryCourse(t, nil, func(t *testing.T, c *course) {
		c.requireStill(t, components.Input{})
		c.hold(0.5, components.Input{Forward: 70, Right: -30, Buttons: components.Jump})
		c.hold(1, components.Input{})
		c.requireStill(t, components.Input{})
	})
}

func TestWalkerStaysCrouchedUnderACeiling(t *testing.T) {
	onEveryCourse(t, []geom.Box{block(-2, 1.3, -4, 2, 2, -1)}, func(t *testing.T, c *course) {
		c.hold(1, heading(0))
		assert.InDelta(t, -0.6, c.place().Z, 0.003, "too tall to enter")
		c.hold(0.5, components.Input{Forward: 100, Buttons: components.Crouch})
		c.hold(0.5, components.Input{})
		assert.True(t, c.Has(components.Crouching))
		c.hold(2, heading(0))
		assert.False(t, c.Has(components.Crouching))
	})
}

func TestKnockBackLiftsAndWearsOff(t *testing.T) {
	onEveryCourse(t, nil, func(t *testing.T, c *course) {
		c.Linear = geom.Vec3{X: 15, Y: 5}
		c.step(components.Input{})
		assert.False(t, c.Has(components.Grounded))
		c.hold(1, components.Input{})
		assert.InDelta(t, 6.2, c.place().X, 0.4)
		assert.Zero(t, c.Linear)
	})
}

func TestWalkKeepsOtherFlags(t *testing.T) {
	c := newCourse(20, geom.Vec3{})
	c.Set(components.Alive|components.FirstGameFlag, true)
	c.step(components.Input{Buttons: components.Jump | components.Crouch})
	assert.Equal(t, components.Alive|components.FirstGameFlag|components.Crouching, c.Bits)
}

// The sum is the same on amd64, GOAMD64=v3, arm64 and wasm.
func TestEveryTargetWalksTheSameBits(t *testing.T) {
	r, sum := geom.NewRand(1), fnv.New64a()
	c := newCourse(30, geom.Vec3{}, clutter(&r)...)
	for range 1000 {
		in := randomWalkInput(&r)
		for range 10 {
			c.step(in)
			require.NoError(t, binary.Write(sum, binary.LittleEndian, c.pawn))
		}
	}
	assert.Equal(t, uint64(0x459ebf60d3d1ad08), sum.Sum64())
}

func TestWalkSurvivesWildNumbers(t *testing.T) {
	wild := []float32{float32(math.NaN()), float32(math.Inf(1)), -3e38, 1e20, 1e-44, 0, 0, 1, -3}
	r := geom.NewRand(1)
	next := func() float32 { return wild[r.IntN(len(wild))] }
	c := newCourse(20, geom.Vec3{}, clutter(&r)...)
	levels := []geom.Level{c.level, geom.NewMesh(ruin(&r)...)}
	for i := range 10_000 {
		c.Position, c.Linear = geom.Vec3{X: next(), Y: next()}, geom.Vec3{Y: next(), Z: next()}
		m := systems.Movement{Speed: next(), Gravity: next(), StepHeight: next(), Radius: next()}
		m.Walk(next(), levels[i%2], randomWalkInput(&r), systems.Walker{Body: &c.Transform, Velocity: &c.Velocity, Flags: &c.Flags})
	}
}

func TestWalkDoesNotAllocate(t *testing.T) {
	c := newCourse(20, geom.Vec3{}, block(-50, 0, -2, 50, 3, -1))
	assert.Zero(t, testing.AllocsPerRun(20, func() { c.step(heading(30)) }))
}

func BenchmarkWalk(b *testing.B) {
	r, boxes := geom.NewRand(1), make([]geom.Box, 5000)
	for i := range boxes {
		x, z := r.Range(-480, 480), r.Range(-480, 480)
		boxes[i] = block(x, 0, z, x+r.Range(1, 4), r.Range(1, 3), z+r.Range(1, 4))
	}
	crowd, start := make([]course, 2500), newCourse(20, geom.Vec3{}, boxes...)
	for i := range crowd {
		crowd[i] = *start
		crowd[i].Position = geom.Vec3{X: r.Range(-400, 400), Y: 3, Z: r.Range(-400, 400)}
	}
	for i := 0; b.Loop(); i++ {
		c := &crowd[i%len(crowd)]
		c.step(components.Input{Forward: 100, Yaw: geom.Angle(i%len(crowd)*1000 + i/len(crowd)*300)})
	}
}

func ExampleMovement_Walk() {
	floor := geom.Box{Min: geom.Vec3{X: -50, Y: -1, Z: -50}, Max: geom.Vec3{X: 50, Z: 50}}
	wall := geom.Box{Min: geom.Vec3{X: -50, Z: -4}, Max: geom.Vec3{X: 50, Y: 3, Z: -3}}
	level := geom.NewBoxes(floor, wall)
	w := systems.Walker{Body: &components.Transform{}, Velocity: &components.Velocity{}, Flags: &components.Flags{}}

	for range 20 {
		systems.Movement{Speed: 8}.Walk(0.05, level, components.Input{Forward: 100}, w)
	}
	fmt.Printf("z = %.1f, grounded: %t\n", w.Body.Position.Z, w.Flags.Has(components.Grounded))
	// Output: z = -2.6, grounded: true
}
