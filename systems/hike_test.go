package systems_test

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/systems"
)

// A trail is a pawn in a mesh that is turned and moved. Tests give places and headings as the mesh was before.
type trail struct {
	pawn
	t        testing.TB
	mesh     *geom.Mesh
	movement systems.Movement
	hz       int
	// rounded does to the pawn what shared prediction does after each tick.
	rounded bool
	turn    geom.Angle
	origin  geom.Vec3
}

// onEveryTrail lets a pawn drop from just above the origin, and runs a test.
func onEveryTrail(t *testing.T, name string, triangles []geom.Triangle, test func(t *testing.T, c *trail)) {
	for _, site := range []trail{{}, {turn: geom.Degrees(45)}, {turn: geom.Degrees(0.2), origin: point(3.3, 1.7, 0)}, {turn: geom.Degrees(-117), origin: point(1000.3, 100.7, -999.1)}} {
		site.mesh = geom.NewMesh(placed(triangles, site.turn.Yaw(), site.origin)...)
		for i := range 4 {
			c := site
			c.hz, c.rounded = []int{20, 60}[i/2], i%2 == 1
			t.Run(fmt.Sprintf("%s/%.1f°/%dHz/rounded=%t", name, c.turn.Degrees(), c.hz, c.rounded), func(t *testing.T) {
				c.t, c.Position = t, c.origin.Add(geom.Vec3{Y: 0.5})
				c.hold(1.5, components.Input{})
				test(t, &c)
			})
		}
	}
}

func (c *trail) walk(in components.Input) {
	in.Yaw += c.turn
	c.movement.Walk(1/float32(c.hz), c.mesh, in, systems.Walker{Body: &c.Transform, Velocity: &c.Velocity, Flags: &c.Flags})
	if c.rounded {
		for _, v := range [...]*float32{&c.Position.X, &c.Position.Y, &c.Position.Z, &c.Linear.X, &c.Linear.Y, &c.Linear.Z} {
			*v = float32(math.Floor(float64(*v*1024)+0.5) / 1024)
		}
	}
}

// step walks, and checks that the body overlaps no triangle by more than a rounding.
func (c *trail) step(in components.Input) {
	c.walk(in)
	const rounding = 1.0 / 1024
	body := block(-0.4+rounding, rounding, -0.4+rounding, 0.4-rounding, 1.8-rounding, 0.4-rounding)
	if c.Has(components.Crouching) {
		body.Max.Y -= 0.6
	}
	body = geom.Box{Min: body.Min.Add(c.Position), Max: body.Max.Add(c.Position)}
	for _, triangle := range c.mesh.AppendTriangles(nil, body) {
		if cuts(triangle, body) {
			require.Fail(c.t, "the body overlaps the level", "%+v is in %v", c.pawn, triangle)
		}
	}
}

func (c *trail) hold(seconds float32, in components.Input) {
	for range int(seconds * float32(c.hz)) {
		c.step(in)
	}
}

func (c *trail) place() geom.Vec3 { return (-c.turn).Yaw().Rotate(c.Position.Sub(c.origin)) }

// requireRun checks that the pawn keeps to the ground, and to a share of its speed ahead, in every tick.
func (c *trail) requireRun(seconds, degrees, speed float32) {
	c.t.Helper()
	for range int(seconds * float32(c.hz)) {
		before := c.place()
		c.step(heading(degrees))
		require.True(c.t, c.Has(components.Grounded), "at %v", c.place())
		require.Greater(c.t, c.place().Sub(before).Dot(geom.Direction(geom.Degrees(degrees), 0))*float32(c.hz), speed, "at %v", c.place())
	}
}

// launch gives the pawn its top speed.
func (c *trail) launch(degrees, speed float32) {
	c.movement.Speed, c.Linear = speed, geom.Direction(geom.Degrees(degrees)+c.turn, 0).Scale(speed)
}

// requireRest checks that the pawn stands, and that holding an input changes no bit.
func (c *trail) requireRest(in components.Input) {
	c.t.Helper()
	before := c.pawn
	require.True(c.t, c.Has(components.Grounded), "at %v", c.place())
	for range c.hz / 2 {
		c.step(in)
		require.Equal(c.t, before, c.pawn)
	}
}

func TestSlopeNeitherSlowsNorTurnsAWalker(t *testing.T) {
	for _, degrees := range []float32{3, 25, 44} {
		onEveryTrail(t, fmt.Sprint(degrees), rise(incline(2, degrees), incline(-2, degrees), incline(1, degrees)), func(t *testing.T, c *trail) {
			for _, speed := range []float32{6, 12} {
				for _, way := range []float32{30, 210} {
					start := c.place()
					c.launch(way, speed)
					c.requireRun(12/speed, way, 0.98*speed)
					assert.InDelta(t, 0, c.place().Sub(start).Dot(geom.Direction(geom.Degrees(way+90), 0)), 0.08)
				}
			}
		})
	}
}

func TestWalkerRestsAndJumpsInPlaceOnASlope(t *testing.T) {
	onEveryTrail(t, "", rise(incline(9, 40)), func(t *testing.T, c *trail) {
		c.hold(0.7, heading(10))
		c.hold(0.5, components.Input{})
		c.requireRest(components.Input{})
		start := c.place()
		require.Greater(t, start.Y, float32(2))
		c.step(components.Input{Buttons: components.Jump})
		require.False(t, c.Has(components.Grounded))
		c.hold(1, components.Input{})
		assert.InDelta(t, 0, c.place().Distance(start), 0.004)
	})
}

func TestSteepSlopeIsAWall(t *testing.T) {
	for _, degrees := range []float32{47, 70, 89.9, 100} {
		onEveryTrail(t, fmt.Sprint(degrees), rise(incline(5, degrees)), func(t *testing.T, c *trail) {
			c.hold(1, heading(45))
			c.requireRun(1, 45, 2.9)
			assert.InDelta(t, 0, c.place().Y, 0.004)
			c.hold(2, components.Input{Forward: 100, Buttons: components.Jump})
			c.hold(2, components.Input{})
			c.requireRest(components.Input{})
			assert.InDelta(t, 0, c.place().Y, 0.004)
		})
	}
}

func TestWalkerTakesStairsOfAnyProfile(t *testing.T) {
	for name, step := range map[string][]geom.Vec2{
		"plain":       {{Y: 0.2}, {X: 0.25}},
		"highest":     {{Y: 0.45}, {X: 0.5}},
		"bevelled":    {{Y: 0.17}, incline(0.03, 55), {X: 0.25}},
		"rounded":     {{Y: 0.15}, incline(0.03, 75), incline(0.02, 50), incline(0.01, 20), {X: 0.25}},
		"slanted":     {incline(0.3, 60), {X: 0.2}},
		"overhanging": {{Y: 0.16}, {X: -0.03}, {Y: 0.04}, {X: 0.3}},
		"after ramps": {incline(0.4, 30), {Y: 0.4}},
	} {
		onEveryTrail(t, name, rise(slices.Repeat(step, 6)...), func(t *testing.T, c *trail) {
			for _, way := range []float32{0, 180, 35, 215} {
				c.launch(way, 6)
				c.requireRun(1.5, way, 5.8)
			}
			c.movement.Speed, c.Linear = 1, geom.Vec3{}
			c.hold(2.5, heading(0))
			assert.Greater(t, c.place().Y, float32(0.75), "slowly, and from a standstill")
			c.hold(0.5, components.Input{})
			c.requireRest(components.Input{})
		})
	}
}

func TestNoProfileMakesAStairOfMoreThanStepHeight(t *testing.T) {
	for name, step := range map[string][]geom.Vec2{"plain": {{Y: 0.46}}, "bevelled": {{Y: 0.4}, incline(0.06, 55)}, "slanted": {incline(0.46, 60)}} {
		onEveryTrail(t, name, rise(step...), func(t *testing.T, c *trail) {
			c.hold(2, heading(20))
			assert.InDelta(t, 0, c.place().Y, 0.004)
		})
	}
}

func TestWalkerSlidesAlongAWallWithoutCatching(t *testing.T) {
	for name, lean := range map[string]float32{"upright": 0, "leaning away": 4, "overhanging": -0.5} {
		level := append(rise(incline(3, 15), incline(-3, 15)), fence(geom.Vec3{X: lean}, point(0.8, 0, 5), point(0.8, 0, -40))...)
		onEveryTrail(t, name, level, func(_ *testing.T, c *trail) {
			c.hold(1, heading(-40))
			c.requireRun(4, -40, 3)
		})
	}
}

func TestRoundingDoesNotCarryAWalkerIntoAWall(t *testing.T) {
	onEveryTrail(t, "", append(rise(), fence(geom.Vec3{}, point(0.6, 0, 9), point(0.6, 0, -30))...), func(t *testing.T, c *trail) {
		for _, forward := range []int8{2, 100} {
			for _, way := range []float32{0.02, 179.98} {
				c.hold(0.5, heading(-90))
				c.hold(3, components.Input{Forward: forward, Yaw: geom.Degrees(way)})
				assert.Less(t, c.place().X, float32(0.201))
			}
		}
	})
}

func TestWalkerPushedIntoASharpCornerBacksOut(t *testing.T) {
	level := slices.Concat(rise(), fence(geom.Vec3{}, point(0.41, 0, 9), point(0.41, 0, -9)), fence(geom.Vec3{}, point(-1.5, 0, 2), point(0.41, 0, -9)))
	c := &trail{t: t, mesh: geom.NewMesh(level...), hz: 60}
	c.hold(2, heading(0))
	c.Position.Z -= 0.03
	for range 30 {
		c.walk(heading(0))
	}
	c.hold(0.5, heading(0))
	c.requireRest(heading(0))
}

func TestWalkerPushingIntoAnyCornerIsStill(t *testing.T) {
	for _, width := range []float32{20, 60, 90, 135, 160} {
		tip := point(0, 0, -4)
		arm := func(side float32) geom.Vec3 {
			return tip.AddScaled(geom.Direction(geom.Degrees(180+side*width/2), 0), 9)
		}
		for _, floor := range []float32{1, 20} {
			onEveryTrail(t, fmt.Sprint(width, "/", floor), append(rise(incline(3, floor)), fence(geom.Vec3{}, arm(-1), tip, arm(1))...), func(_ *testing.T, c *trail) {
				c.hold(3, heading(4))
				c.requireRest(heading(4))
			})
		}
	}
}

func TestWalkerStandsInAFunnelAndCanJump(t *testing.T) {
	for _, sides := range []int{3, 4, 7, 32} {
		for _, degrees := range []float32{30, 55, 75} {
			onEveryTrail(t, fmt.Sprint(sides, "/", degrees), funnel(sides, degrees), func(t *testing.T, c *trail) {
				c.requireRest(components.Input{})
				bottom := c.place().Y
				c.hold(0.25, components.Input{Buttons: components.Jump})
				assert.Greater(t, c.place().Y, bottom+0.9)
				c.hold(1, components.Input{Forward: 60, Yaw: 5000})
				c.hold(2, components.Input{})
				c.requireRest(components.Input{})
			})
		}
	}
}

func TestWalkerFollowsACreaseBetweenSteepSlopes(t *testing.T) {
	for _, pitch := range []float32{0, 20} {
		tip := point(0, -1.2, 0)
		gutter := placed(track(incline(5, 60), geom.Vec2{}, geom.Vec2{X: -2, Y: 5}), geom.AxisAngle(geom.Vec3{Z: 1}, geom.Degrees(pitch).Radians()), tip)
		onEveryTrail(t, fmt.Sprint(pitch), gutter, func(_ *testing.T, c *trail) {
			c.requireRest(components.Input{})
			for _, way := range []float32{-90, 90, -70, 110} {
				c.hold(0.5, heading(way))
				c.requireRun(1, way, 5)
			}
		})
	}
}

func TestWalkerCrossesTerrainAtFullSpeed(t *testing.T) {
	for cell, roughness := range map[float32]float32{0.2: 0.02, 1: 0.12} {
		onEveryTrail(t, fmt.Sprint(cell), terrain(int(20/cell), cell, roughness), func(_ *testing.T, c *trail) {
			for _, way := range []float32{0, 180, 45, 225, 100} {
				c.launch(way, 6)
				c.requireRun(1.4, way, 5.85)
			}
			c.hold(0.5, components.Input{})
			c.requireRest(components.Input{})
		})
	}
}

func TestWalkerPutOnASlopeByItsMiddleComesOut(t *testing.T) {
	onEveryTrail(t, "", rise(incline(9, 35)), func(_ *testing.T, c *trail) {
		on := incline(3, 35)
		c.Position, c.Bits = c.origin.Add(c.turn.Yaw().Rotate(point(0, on.Y, -1-on.X))), 0
		c.step(components.Input{})
		c.step(components.Input{})
		c.requireRest(components.Input{})
	})
}

// roam gives random inputs and knocks, and then checks that the pawn comes to rest.
func (c *trail) roam(r *geom.Rand) {
	for range 10 {
		if r.IntN(10) == 0 {
			c.Linear = point(r.Range(-80, 80), r.Range(-80, 80), r.Range(-80, 80))
		}
		c.hold(r.Range(0, 0.7), randomWalkInput(r))
	}
	c.hold(0.1, components.Input{})
	for i := 0; i < 8*c.hz && (c.Linear != geom.Vec3{} || !c.Has(components.Grounded)); i++ {
		c.step(components.Input{})
	}
	c.hold(0.5, components.Input{})
	c.requireRest(components.Input{})
}

func newRuin(t testing.TB, r *geom.Rand, hz int, rounded bool) *trail {
	c := &trail{t: t, mesh: geom.NewMesh(ruin(r)...), hz: hz, rounded: rounded}
	c.Position.Y = 2
	return c
}

func TestWalkerNeverEntersATriangleAndAlwaysComesToRest(t *testing.T) {
	for seed := range 24 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := geom.NewRand(uint64(seed))
			c := newRuin(t, &r, []int{20, 60}[seed%2], seed%4 > 1)
			for range 10 {
				c.roam(&r)
				require.True(t, block(-8, -2, -8, 8, 7, 8).Overlaps(geom.Box{Min: c.Position, Max: c.Position}), "%+v left the room", c.pawn)
			}
		})
	}
}

// The sum is the same on amd64, GOAMD64=v3, arm64 and wasm.
func TestEveryTargetWalksTheSameBitsInAMesh(t *testing.T) {
	r, sum := geom.NewRand(1), fnv.New64a()
	c := newRuin(t, &r, 30, false)
	for range 1000 {
		in := randomWalkInput(&r)
		for range 10 {
			c.walk(in)
			require.NoError(t, binary.Write(sum, binary.LittleEndian, c.pawn))
		}
	}
	assert.Equal(t, uint64(0x8a1db525ae303e38), sum.Sum64())
}

func TestWalkInAMeshDoesNotAllocate(t *testing.T) {
	r := geom.NewRand(1)
	c := newRuin(t, &r, 20, false)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for i := range 200 {
			c.walk(heading(float32(i)))
		}
	}))
}

func BenchmarkWalkInMesh(b *testing.B) {
	r := geom.NewRand(1)
	for _, level := range []struct {
		name      string
		triangles []geom.Triangle
	}{{"terrain", append(terrain(174, 1, 0.1), crate(block(-80, -3, -80, 80, 9, 80))...)}, {"ruin", ruin(&r)}} {
		b.Run(level.name, func(b *testing.B) {
			start := trail{mesh: geom.NewMesh(level.triangles...), hz: 20}
			start.Position.Y = 2
			crowd := slices.Repeat([]trail{start}, 64)
			for i := 0; b.Loop(); i++ {
				crowd[i%64].walk(components.Input{Forward: 100, Yaw: geom.Angle(i%64*1000 + i/64*300)})
			}
		})
	}
}
