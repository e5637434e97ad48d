package schema_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
)

type Turn struct{ Q geom.Quat }

// maxDegrees is the bound that docs/formats/protocol.md states. It is approached where all four parts are
// near a half and the three that are sent each round by half a step in one direction.
const maxDegrees = 0.0086

// degreesBetween is the angle of the rotation from one to the other.
func degreesBetween(a, b geom.Quat) float64 {
	p := [4]float64{float64(a.X), float64(a.Y), float64(a.Z), float64(a.W)}
	q := [4]float64{float64(b.X), float64(b.Y), float64(b.Z), float64(b.W)}
	var pq, pp, qq float64
	for i := range p {
		pq, pp, qq = pq+p[i]*q[i], pp+p[i]*p[i], qq+q[i]*q[i]
	}
	return 2 * math.Acos(min(math.Abs(pq)/math.Sqrt(pp*qq), 1)) * 180 / math.Pi
}

func TestIdentityIsExactAndStandsInForNoRotation(t *testing.T) {
	typ := parse[Turn](t)
	for q, wantSanitized := range map[geom.Quat]int{
		{W: 1}: 0, {W: -1}: 0, {W: 5}: 0, {}: 0,
		{X: float32(math.NaN())}: 1, {Y: float32(math.Inf(-1)), W: 1}: 1,
	} {
		got, bits, sanitized := send(t, typ, Turn{q})
		assert.Equal(t, geom.Quat{W: 1}, got.Q, q)
		assert.Equal(t, 2+3*15, bits)
		assert.Equal(t, wantSanitized, sanitized, q)
	}
}

func TestRotationsStayWithinTheBound(t *testing.T) {
	typ, worst := parse[Turn](t), 0.0
	try := func(q geom.Quat) {
		got, bits, _ := send(t, typ, Turn{q})
		opposite, _, _ := send(t, typ, Turn{geom.Quat{X: -q.X, Y: -q.Y, Z: -q.Z, W: -q.W}})
		if bits != 47 || degreesBetween(got.Q, opposite.Q) > 1e-5 {
			require.Failf(t, "wrong rotation", "%v gave %v in %d bits, and its negative %v", q, got.Q, bits, opposite.Q)
		}
		worst = max(worst, degreesBetween(q, got.Q))
	}
	// Every tie among the parts, with every choice of signs.
	for i := range 81 {
		if q := (geom.Quat{X: float32(i%3 - 1), Y: float32(i/3%3 - 1), Z: float32(i/9%3 - 1), W: float32(i/27 - 1)}); q != (geom.Quat{}) {
			try(q.Normalize())
		}
	}
	try(geom.Quat{X: 0.1, Y: -0.9, Z: 0.3, W: 0.2})
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		part := func() float32 { return float32(random.NormFloat64()) }
		try(geom.Quat{X: part(), Y: part(), Z: part(), W: part()})
		half := func() float32 { return 0.5 + part()/1000 }
		try(geom.Quat{X: half(), Y: half(), Z: half(), W: half()})
	}
	t.Logf("the worst error is %.5f°", worst)
	assert.Less(t, worst, maxDegrees)
	assert.Greater(t, worst, 0.95*maxDegrees, "the bound is tight")
}
