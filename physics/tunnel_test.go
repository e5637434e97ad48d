package physics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/physics"
)

var thinWall = geom.NewMesh(geom.Triangle{vec(0, -500, -500), vec(0, -500, 500), vec(0, 500, 0)})

func TestNothingFastPassesAWallOfOneTriangle(t *testing.T) {
	random := geom.NewRand(1)
	for _, hz := range []int{20, 60} {
		l := openLab(t, hz, thinWall, physics.Config{})
		for i := range 3000 {
			body := [...]physics.Body{physics.Sphere(0.05, 1), physics.Capsule(0.05, 0.5, 1), physics.Box(vec(0.05, 0.3, 0.01), 1)}[i%3]
			body.Restitution = float32(i / 3 % 3 / 2.0)
			side := float32(i%2*2 - 1)
			direction := vec(-side, random.Range(-2, 2), random.Range(-2, 2)).Normalize()
			e := l.throw(body, vec(side*random.Range(0.4, 3), 0, 0), direction.Scale(100))
			l.get(e).Spin.Angular = anyDirection(&random).Scale(30)
			l.run(300*time.Millisecond, func() { require.Positive(t, side*l.at(e).X, "shot %d at %d Hz", i, hz) })
			l.World().Despawn(e)
		}
	}
}

func TestAFastBallBouncesOffAThinWallByItsRestitution(t *testing.T) {
	l := openLab(t, 60, thinWall, physics.Config{Weightless: true})
	ball := physics.Sphere(0.05, 1)
	ball.Restitution = 0.5
	e := l.throw(ball, vec(-2.5, 0, 0), vec(100, 0, 0))
	l.run(100 * time.Millisecond)
	assert.InDelta(t, -50, l.get(e).Velocity.Linear.X, 0.01)
	assert.InDelta(t, -0.05-50*(0.1-0.0245), l.at(e).X, 0.15)
}

func TestABodyThatIsStruckOrCrushedStaysOnItsSideOfAWall(t *testing.T) {
	for name, speed := range map[string]float32{"struck": 100, "crushed": 1} {
		for _, gap := range []float32{0.06, 0.2, 0.6} {
			l := openLab(t, 60, thinWall, physics.Config{Weightless: true})
			ball, ram := l.put(physics.Sphere(0.05, 0.1), vec(-gap, 0, 0)), physics.Box(vec(0.5, 0.5, 0.5), 1000)
			ram.Kinematic, ram.Restitution = speed == 1, 1
			l.throw(ram, vec(-1.5, 0, 0), vec(speed, 0, 0))
			l.run(3*time.Second, func() { require.Negative(t, l.at(ball).X, "%s from %v", name, gap) })
		}
	}
}

func TestFastBodiesMeetEachOther(t *testing.T) {
	for _, from := range []float32{2, 2.4, 2.9, 3.3} {
		l := openLab(t, 60, nil, physics.Config{Weightless: true})
		a, b := l.throw(physics.Sphere(0.05, 1), vec(-from, 0, 0), vec(100, 0, 0)), l.throw(physics.Box(vec(0.01, 0.2, 0.2), 1), vec(1, 0, 0), vec(-100, 0, 0))
		l.run(200 * time.Millisecond)
		assert.InDelta(t, 0.06, l.at(b).X-l.at(a).X, 0.01)
	}
}

func TestAFastBodyThatOnlyPassesByIsNotTouched(t *testing.T) {
	post := geom.NewBoxes(geom.BoxAround(vec(0, 0, 1.26), vec(0.2, 5, 1)))
	for name, body := range shapes {
		for i := range 20 {
			l := openLab(t, 60, post, physics.Config{Weightless: true})
			bystander := l.put(physics.Sphere(0.5, 1), vec(3, 0, -0.76))
			e := l.throw(body, vec(-3-float32(i)/20, 0, 0), vec(60, 0, 0))
			l.run(200 * time.Millisecond)
			require.Equal(t, vec(60, 0, 0), l.get(e).Velocity.Linear, name)
			require.Zero(t, l.get(bystander).Velocity.Linear, name)
		}
	}
}

func TestNothingCatchesOnTheSeamsOfAFloor(t *testing.T) {
	onEachFloor(t, func(t *testing.T, l *lab) {
		for name, body := range shapes {
			for _, speed := range []float32{2, 25} {
				body.Friction = 0
				velocity := vec(0.8, 0, 0.6).Scale(speed)
				e := l.throw(body, vec(-20, 0.25, -15), velocity)
				if body.Shape == geom.CapsuleShape {
					l.get(e).Rotation.Value, l.get(e).Transform.Position.Y = geom.AxisAngle(vec(1, 0, 0.3), geom.Degrees(90).Radians()), 0.2
				}
				l.run(2*time.Second, func() {
					require.InDelta(t, 0, l.get(e).Velocity.Linear.Distance(velocity), 0.03, "%s at %v", name, speed)
				})
				l.World().Despawn(e)
			}
		}
	})
}

func TestABallRunsUpACurvedRampAndBack(t *testing.T) {
	// The floor bends into a quarter pipe of 6 m, in facets of about 3°.
	pipe := grid(6, 48, func(x, _ float32) float32 { return 6 - geom.Sqrt(36-max(x, 0)*max(x, 0)*0.99) })
	l := openLab(t, 60, geom.NewMesh(pipe...), physics.Config{})
	ball := physics.Sphere(0.5, 1)
	ball.Friction = 0
	e, top := l.throw(ball, vec(-3, 0.5, 0.1), vec(7, 0, 0)), float32(0)
	l.run(2500*time.Millisecond, func() { top = max(top, l.at(e).Y-0.5) })
	assert.InEpsilon(t, 49/(2*gravity), top, 0.06)
	assert.InDelta(t, 0.1, l.at(e).Z, 0.01)
	assert.Negative(t, l.get(e).Velocity.Linear.X)
}
