package schema_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

type Drone struct {
	Plain   float32
	Coarse  float32 `net:"step=0.3"`
	Wide    float64 `net:"step=0.001"`
	Turn    geom.Quat
	Heading geom.Angle
	Gear    float32 `net:"snap"`
	Ammo    int16
}

func TestRoundingGivesWhatIsSentAndThenChangesNothing(t *testing.T) {
	fine := parse[Drone](t)
	require.NoError(t, fine.Refine())
	random := rand.New(rand.NewPCG(1, 2))
	number := func() float32 { return float32(math.Ldexp(random.NormFloat64(), random.IntN(30)-12)) }
	// Parts that are nearly equal can change which is the largest.
	part := func() float32 { return float32(random.IntN(3)-1) + number()*1e-7 }
	for _, typ := range []*schema.Type{parse[Drone](t), fine} {
		for range 50_000 {
			v := Drone{number(), number(), float64(number()), geom.Quat{X: part(), Y: part(), Z: part(), W: part()}.Normalize(), 7, number(), 9}
			sent, _, _ := send(t, typ, v)
			rounded := v
			typ.Round(schema.ValueOf(&rounded))
			again := rounded
			typ.Round(schema.ValueOf(&again))
			received, _, _ := send(t, typ, rounded)
			if sent.Turn = rounded.Turn; rounded != sent || again != rounded || received != rounded || degreesBetween(v.Turn, rounded.Turn) > 3*maxDegrees {
				require.Failf(t, "wrong rounding", "%v became %v, then %v, and arrived as %v", v, rounded, again, received)
			}
		}
	}
}

func TestRoundingCleansAndCountsWhatIsNotFinite(t *testing.T) {
	nan := float32(math.NaN())
	v := Drone{Plain: nan, Wide: math.NaN(), Turn: geom.Quat{X: nan}}
	assert.Equal(t, 3, parse[Drone](t).Round(schema.ValueOf(&v)))
	assert.Equal(t, Drone{Turn: geom.Quat{W: 1}}, v)
}

func TestRefiningLeavesADeclaredStepAlone(t *testing.T) {
	typ := parse[Drone](t)
	words := len(typ.Words)
	require.NoError(t, typ.Refine())
	got, _, _ := send(t, typ, Drone{Plain: 0.001, Coarse: 0.4})
	assert.Equal(t, [2]float32{1.0 / 1024, 0.3}, [2]float32{got.Plain, got.Coarse})
	assert.Len(t, typ.Words, words)
}

func TestADifferenceIsAddedToWhatInterpolates(t *testing.T) {
	typ := parse[Drone](t)
	exact := func(v Drone) []int32 {
		words := make([]int32, typ.ExactWords)
		typ.Save(schema.ValueOf(&v), words)
		return words
	}
	tilt, roll := geom.AxisAngle(geom.Vec3{X: 1}, 1), geom.AxisAngle(geom.Vec3{Z: 1}, 2)
	yaw := func(degrees float32) geom.Quat { return geom.Degrees(degrees).Yaw() }
	sum := exact(Drone{Plain: 10, Wide: 20, Turn: roll, Heading: 100, Gear: 1, Ammo: 1})
	a := exact(Drone{Plain: 5, Wide: 1, Turn: yaw(60).Mul(tilt), Heading: 33536, Gear: 9, Ammo: 9})
	b := exact(Drone{Plain: 1, Wide: 3, Turn: tilt, Heading: 32000})

	var got Drone
	typ.AddDifference(sum, a, b, 0.5)
	typ.Load(schema.ValueOf(&got), sum)
	assert.Less(t, degreesBetween(yaw(30).Mul(roll), got.Turn), 0.01)
	assert.Equal(t, Drone{Plain: 12, Wide: 19, Turn: got.Turn, Heading: 100 + 768, Gear: 1, Ammo: 1}, got, "an angle goes the short way")

	before, zeros := slices.Clone(sum), make([]int32, len(sum))
	typ.AddDifference(sum, zeros, zeros, 1)
	assert.Equal(t, before, sum)
}

func TestASharedInputHoldsOnlyWhatOthersMayKnow(t *testing.T) {
	type steering struct {
		Plan  geom.Vec2 `net:"private"`
		Wheel float32   `net:"min=-1,max=1"`
		Dash  bool      `net:"or,release"`
	}
	type ballot struct {
		For uint8 `net:"min=2,max=9"`
	}
	types := []*schema.Type{parse[steering](t), parse[ballot](t)}
	plan, err := schema.PlanInputs(types)
	require.NoError(t, err)
	shared, err := schema.NewSharedInput(types, &plan)
	require.NoError(t, err)

	var component struct {
		Steering steering
		Ballot   ballot
	}
	shared.Share(schema.ValueOf(&component), []int32{11, 12, -50, 1, 7}, 1<<0)
	assert.Equal(t, steering{Wheel: -0.5, Dash: true}, component.Steering)
	assert.Equal(t, ballot{For: 2}, component.Ballot, "a type that is not shared is at rest")

	guess := make([]int32, len(plan.Words))
	shared.Recover(guess, schema.ValueOf(&component))
	assert.Equal(t, []int32{0, 0, -50, 1, 2}, guess)
	plan.Repeat(guess)
	assert.Equal(t, []int32{0, 0, -50, 0, 2}, guess, "the dash is released")
}
