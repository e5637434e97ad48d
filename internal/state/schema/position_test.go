package schema_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

type Place struct {
	At geom.Vec3 `net:"position"`
}

func TestPositionTakesSixteenBitsAnAxisInsideTheCube(t *testing.T) {
	typ := parse[Place](t)
	for steps := -32767; steps <= 32767; steps++ {
		x := float32(float64(steps) * 0.01)
		got, bits, _ := send(t, typ, Place{geom.Vec3{X: x, Y: -x, Z: x + 0.004}})
		if want := (geom.Vec3{X: x, Y: -x, Z: x}); got.At != want || bits != 48 {
			require.Failf(t, "wrong position", "%v came back as %v in %d bits", want, got.At, bits)
		}
	}
}

func TestPositionOutsideTheCubeCostsMoreAndNeverWraps(t *testing.T) {
	typ := parse[Place](t)
	for _, x := range []float32{327.68, -327.68, 327.69, 655.36, -655.36, 1e4, -2e7} {
		got, bits, sanitized := send(t, typ, Place{geom.Vec3{X: x}})
		assert.InDelta(t, x, got.At.X, 0.005)
		assert.Equal(t, 48+32, bits, x)
		assert.Zero(t, sanitized)
	}
}

func TestValueThatIsNotFiniteIsCleanedAndCounted(t *testing.T) {
	typ := parse[Place](t)
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	const edge = math.MaxInt32 * 0.01

	got, _, sanitized := send(t, typ, Place{geom.Vec3{X: nan, Y: inf, Z: -inf}})
	assert.Equal(t, geom.Vec3{Y: edge, Z: -edge}, got.At)
	assert.Equal(t, 3, sanitized)

	got, _, sanitized = send(t, typ, Place{geom.Vec3{X: 1e30}})
	assert.Equal(t, geom.Vec3{X: edge}, got.At)
	assert.Equal(t, 1, sanitized)

	exact := sendExact(typ, Place{geom.Vec3{X: nan, Y: inf, Z: -inf}})
	assert.Equal(t, geom.Vec3{Y: math.MaxFloat32, Z: -math.MaxFloat32}, exact.At)

	type Wide struct{ A, B float64 }
	wide, _, sanitized := send(t, parse[Wide](t), Wide{math.NaN(), math.Inf(-1)})
	assert.InDeltaSlice(t, []float64{0, -edge}, []float64{wide.A, wide.B}, 1e-6)
	assert.Equal(t, 2, sanitized)
	assert.Equal(t, Wide{0, -math.MaxFloat64}, sendExact(parse[Wide](t), Wide{math.NaN(), math.Inf(-1)}))
}

func TestFlatPositionLiesOnTheGround(t *testing.T) {
	type Token struct {
		At geom.Vec2 `net:"position,step=1"`
	}
	typ, v := parse[Token](t), Token{geom.Vec2{X: 1, Y: 2}}
	s := schema.Schema{Components: []*schema.Type{typ}}
	require.NoError(t, s.Seal())
	layout, _ := s.LayoutOf(1)
	words := make([]int32, len(layout.Words))
	typ.Quantize(schema.ValueOf(&v), layout.Parts[0].Of(words))

	pose := layout.Pose(words)
	assert.Equal(t, geom.Vec3{X: 1, Z: 2}, pose.Position)
	assert.Equal(t, pose.Position, typ.Position(schema.ValueOf(&v)))
	var drawn Token
	typ.WritePose(schema.ValueOf(&drawn), &pose)
	assert.Equal(t, v, drawn)
}
