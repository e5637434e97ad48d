package physics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/physics"
)

func TestASlidingBoxDoesNotCatchOnTheFacetsOfARamp(t *testing.T) {
	const radius = 4.5
	outline := []geom.Vec3{vec(0, 0, 50)}
	for degrees := float32(0); degrees <= 90; degrees += 15 {
		sin, cos := geom.Degrees(degrees).SinCos()
		outline = append(outline, vec(0, radius*(1-cos), -radius*sin))
	}
	outline = append(outline, vec(0, 50, -radius))
	var ramp []geom.Triangle
	for i, to := range outline[1:] {
		from, side := outline[i], vec(30, 0, 0)
		ramp = append(ramp, geom.Triangle{from.Sub(side), from.Add(side), to.Add(side)}, geom.Triangle{from.Sub(side), to.Add(side), to.Sub(side)})
	}
	body := physics.Box(vec(1, 0.45, 1.6), 100)
	body.Friction = 0
	random := geom.NewRand(1)
	for range 200 {
		l := openLab(t, 60, geom.NewMesh(ramp...), physics.Config{})
		speed, yaw := random.Range(15, 30), geom.Degrees(random.Range(-20, 20)).Yaw()
		e := l.throw(body, vec(random.Range(-5, 5), 0.45, random.Range(3, 4)), yaw.Rotate(vec(0, 0, -speed)))
		l.get(e).Rotation.Value = yaw
		for i := 0; i < 60 && l.at(e).Y < 3; i++ {
			l.step()
		}
		assert.Greater(t, l.get(e).Velocity.Linear.Length(), speed/2, "from %v m/s", speed)
	}
}

func TestABoxThatBrushesTheEndOfAWallGoesOn(t *testing.T) {
	for i := range 40 {
		l := openLab(t, 60, geom.NewMesh(geom.Triangle{vec(0.508, -5, 0), vec(0.508, 5, 0), vec(9, 0, 0)}), physics.Config{Weightless: true})
		way := float32(1 - i%2*2)
		e := l.throw(physics.Box(vec(0.5, 0.5, 0.5), 1), vec(0, 0, -way*(2+float32(i)/100)), vec(0, 0, way*20))
		l.run(time.Second / 2)
		assert.InDelta(t, way*20, l.get(e).Velocity.Linear.Z, 0.01)
	}
}
