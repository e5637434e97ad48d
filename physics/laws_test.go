package physics_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/physics"
)

// These tests compare with closed forms, at 60 Hz and with the rounding on.

func within3Percent(t *testing.T, want, got float32, what string) {
	t.Helper()
	assert.InEpsilon(t, want, got, 0.03, what)
	t.Logf("%s is off by %+.2f%%", what, 100*(got-want)/want)
}

var shapes = map[string]physics.Body{
	"a sphere": physics.Sphere(0.25, 2), "a capsule": physics.Capsule(0.2, 0.5, 2), "a box": physics.Box(vec(0.3, 0.25, 0.2), 2),
}

func TestABounceReachesTheSquareOfTheRestitution(t *testing.T) {
	onEachFloor(t, func(t *testing.T, l *lab) {
		for name, body := range shapes {
			for _, restitution := range []float32{0.5, 0.8} {
				for _, height := range []float32{1, 2.37, 5} {
					body.Restitution = restitution
					e, rising, top := l.put(body, vec(0.1, height+0.25, 0.2)), false, float32(0)
					for r := l.get(e); !rising || r.Velocity.Linear.Y > 0; top = r.Transform.Position.Y - 0.25 {
						l.step()
						rising = rising || r.Velocity.Linear.Y > 0
					}
					within3Percent(t, restitution*restitution*height, top, fmt.Sprint("the bounce of ", name, " at ", restitution, " from ", height))
					l.World().Despawn(e)
				}
			}
		}
	})
}

func TestASlidingBoxStopsWhereFrictionSays(t *testing.T) {
	onEachFloor(t, func(t *testing.T, l *lab) {
		for _, friction := range []float32{0.2, 0.5, 0.8} {
			for _, velocity := range []geom.Vec3{vec(3, 0, 0), vec(6, 0, -8)} {
				body := physics.Box(vec(0.5, 0.2, 0.4), 10)
				body.Friction = friction
				from := vec(-10, 0.2, 10.1)
				e := l.throw(body, from, velocity)
				l.run(7*time.Second, func() { require.InDelta(t, 0.2, l.at(e).Y, 0.004, "it catches on no seam") })
				within3Percent(t, velocity.LengthSquared()/(2*friction*gravity), l.at(e).Distance(from), fmt.Sprint("the slide at ", friction, " from ", velocity))
				assert.Greater(t, l.at(e).Sub(from).Normalize().Dot(velocity.Normalize()), float32(0.9999))
				assert.True(t, l.get(e).Body.Asleep())
				l.World().Despawn(e)
			}
		}
	})
}

func TestASphereRollsDownASlopeAtFiveSeventhsOfGravity(t *testing.T) {
	for _, degrees := range []float32{5, 20, 35} {
		sin, cos := geom.Degrees(degrees).SinCos()
		l := openLab(t, 60, geom.NewMesh(grid(30, 46, func(x, _ float32) float32 { return -x * sin / cos })...), physics.Config{})
		from := vec(sin, cos, 0.7).Scale(0.3)
		e := l.put(physics.Sphere(0.3, 1), from)
		l.run(3 * time.Second)
		within3Percent(t, 5.0/7*gravity*sin*9/2, l.at(e).Distance(from), fmt.Sprint("the roll at ", degrees))
		assert.InEpsilon(t, l.get(e).Velocity.Linear.Length()/0.3, l.get(e).Spin.Angular.Length(), 0.01, "it does not slip")
	}
}

func TestACollisionKeepsMomentum(t *testing.T) {
	for nameA, a := range shapes {
		for nameB, b := range shapes {
			for _, aside := range []float32{0, 0.15} {
				l := openLab(t, 60, nil, physics.Config{Weightless: true})
				a.Restitution, b.Mass = 0.6, 7
				first, second := l.throw(a, vec(-2, aside, aside), vec(9, 0, 0)), l.throw(b, vec(0, 0, 0), vec(-1, 0, 0))
				one, other := l.get(first), l.get(second)
				l.run(time.Second)
				momentum := one.Velocity.Linear.Scale(2).AddScaled(other.Velocity.Linear, 7)
				assert.InDelta(t, 0, momentum.Distance(vec(11, 0, 0)), 0.011, "%s on %s", nameA, nameB)
				assert.Less(t, one.Velocity.Linear.X, float32(5))
				if aside == 0 {
					within3Percent(t, 0.6*10, other.Velocity.Linear.X-one.Velocity.Linear.X, "the parting speed of "+nameA+" and "+nameB)
				}
			}
		}
	}
}

func TestRollingResistanceStopsABall(t *testing.T) {
	onEachFloor(t, func(t *testing.T, l *lab) {
		ball := physics.Sphere(0.25, 1)
		ball.RollingResistance = 0.125
		e := l.throw(ball, vec(-10, 0.25, 0.3), vec(5, 0, 0))
		l.get(e).Spin.Angular.Z = -20
		l.run(8*time.Second, func() { require.InDelta(t, 0.25, l.at(e).Y, 0.003) })
		within3Percent(t, 25/(2*0.125*gravity*5/7), l.at(e).X+10, "the roll")
		assert.True(t, l.get(e).Body.Asleep())
	})
}

func TestImpulsesAndDrag(t *testing.T) {
	l := openLab(t, 60, nil, physics.Config{Weightless: true})
	plank := physics.Box(vec(1, 0.5, 0.25), 6)
	plank.Drag, plank.SpinDrag = 1, 2
	r := l.get(l.put(plank, vec(5, 0, 0)))
	r.Rotation.Value = geom.Degrees(90).Yaw()
	r.ApplyImpulse(vec(0, 12, 0), vec(5, 0, 1))
	assert.Equal(t, vec(0, 2, 0), r.Velocity.Linear)
	assert.InDelta(t, 0, r.Spin.Angular.Distance(vec(-12/(6*1.25/3), 0, 0)), 1e-4)
	assert.InDelta(t, 2+4.8, r.VelocityAt(vec(5, 0, 1)).Y, 1e-4)
	r.ApplyAngularImpulse(vec(2, 0, 0))
	l.run(time.Second)
	within3Percent(t, 2/math.E, r.Velocity.Linear.Y, "the drag")
	within3Percent(t, -4/math.E/math.E, r.Spin.Angular.X, "the spin's drag")
}

// energyOf takes each body's inertia from the spin that an angular impulse gives it.
func energyOf(l *lab) (total float64) {
	for _, r := range l.bodies.All() {
		spin := r.Spin.Angular
		total += float64(r.Body.Mass * (gravity*r.Transform.Position.Y + r.Velocity.Linear.LengthSquared()/2))
		for _, axis := range []geom.Vec3{{X: 1}, {Y: 1}, {Z: 1}} {
			axis, r.Spin.Angular = r.Rotation.Value.Rotate(axis), geom.Vec3{}
			r.ApplyAngularImpulse(axis)
			total += float64(spin.Dot(axis) * spin.Dot(axis) / r.Spin.Angular.Length() / 2)
		}
		r.Spin.Angular = spin
	}
	return total
}

func TestAClosedBoxOfBouncingBodiesNeverGainsEnergy(t *testing.T) {
	workload.SkipUnlessFull(t, "it simulates 100 bodies for two minutes")
	for _, restitution := range []float32{0.5, 0.9, 1} {
		for _, friction := range []float32{0, 0.5} {
			l := openLab(t, 60, room(3), physics.Config{})
			l.fill(100, 5, 1, func(r physics.Rigid, random *geom.Rand) {
				r.Body.Restitution, r.Body.Friction, r.Velocity.Linear = restitution, friction, anyDirection(random).Scale(8)
			})
			start := energyOf(l)
			least, gain := start, 0.0
			l.run(20*time.Second, func() {
				energy := energyOf(l)
				least, gain = min(least, energy), max(gain, energy-least)
			})
			// A body's height is rounded to a millimetre, and one that was pressed into another is let out again.
			assert.Less(t, gain/start, 0.002, "with restitution %v and friction %v", restitution, friction)
			t.Logf("restitution %v, friction %v: it rose by at most %.4f%% above its lowest, and ended at %.1f%%", restitution, friction, 100*gain/start, 100*energyOf(l)/start)
			for e := range l.bodies.All() {
				require.Equal(t, l.at(e).Clamp(vec(-3, 0, -3), vec(3, 6, 3)), l.at(e))
			}
		}
	}
}
