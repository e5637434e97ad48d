package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/client"
	"github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/physics"
	"github.com/retick/retick/server/servertest"
)

// A testDrive is the server's car of a lone player.
type testDrive struct {
	physics.Rigid
	server *servertest.Server
	client *servertest.Client
	// highest is how high the car has been, and steepest the least Y that its top has pointed to.
	highest, steepest float32
}

var towardOrange, towardASide = geom.Degrees(-90).Yaw(), geom.Quat{W: 1}

func newTestDrive(t *testing.T, at geom.Vec3, rotation geom.Quat) *testDrive {
	s := checked(t)
	c := s.Join(servertest.ClientConfig{})
	s.Run(2 * time.Second)
	d := &testDrive{Rigid: rigid(s.World(), s.Player(c).Controlled()), server: s, client: c, steepest: 1}
	d.Transform.Position, d.Rotation.Value = at.Add(geom.Vec3{Y: d.Transform.Position.Y}), rotation
	return d
}

func (d *testDrive) hold(in game.Input, seconds float32) {
	client.SetInput(d.client.Client, in)
	for range int(seconds * game.TickRate) {
		d.server.RunTicks(1)
		d.highest, d.steepest = max(d.highest, d.Transform.Position.Y), min(d.steepest, d.top().Y)
	}
}

func (d *testDrive) top() geom.Vec3 { return d.Rotation.Value.Rotate(geom.Vec3{Y: 1}) }

func TestACarDrivesStraightBoostsAndStops(t *testing.T) {
	d := newTestDrive(t, geom.Vec3{X: -35, Z: 10}, towardOrange)
	d.hold(game.Input{Throttle: 1}, 1.5)
	assert.InDelta(t, 16, d.Velocity.Linear.X, 0.5)
	d.hold(game.Input{Throttle: 1, Boost: true}, 0.8)
	assert.InDelta(t, 25, d.Velocity.Linear.X, 0.5)
	d.hold(game.Input{Throttle: -1}, 0.7)
	d.hold(game.Input{}, 2)
	assert.InDelta(t, 0, d.Velocity.Linear.X, 0.05)
	assert.InDelta(t, 10, d.Transform.Position.Z, 0.1)
}

func TestACarTurnsRightWithoutSpinningOut(t *testing.T) {
	d := newTestDrive(t, geom.Vec3{X: -35, Z: -15}, towardOrange)
	d.hold(game.Input{Throttle: 1}, 1)
	d.hold(game.Input{Throttle: 1, Steer: 1}, 0.6)
	d.hold(game.Input{Throttle: 1}, 0.5)
	assert.InDelta(t, 16, d.Velocity.Linear.Z, 1)
	assert.Greater(t, d.steepest, float32(0.99))
}

func TestACarJumpsOnceForEachPressAndTwiceAtMost(t *testing.T) {
	for presses, height := range map[int]float32{1: 3, 2: 5.2, 3: 5.2} {
		d := newTestDrive(t, geom.Vec3{X: -20}, towardOrange)
		for range presses - 1 {
			d.hold(game.Input{Jump: true}, 0.25)
			d.hold(game.Input{}, 0.25)
		}
		d.hold(game.Input{Jump: true}, 4)
		assert.InDelta(t, height, d.highest, 0.3, "%d presses", presses)
		assert.Less(t, d.Transform.Position.Y, float32(1))
	}
}

func TestASomersaultGainsSpeedAndLandsOnTheWheels(t *testing.T) {
	d := newTestDrive(t, geom.Vec3{X: -35, Z: 10}, towardOrange)
	d.hold(game.Input{Throttle: 1}, 1)
	for range 2 {
		d.hold(game.Input{Throttle: 1, Jump: true}, 0.1)
		d.hold(game.Input{Throttle: 1}, 0.1)
	}
	d.hold(game.Input{Throttle: 1}, 1)
	assert.Less(t, d.steepest, float32(-0.9))
	assert.Greater(t, d.top().Y, float32(0.95))
	assert.Greater(t, d.Velocity.Linear.X, float32(20))
}

func TestACarFliesWithItsNoseUpAndItsBoostOn(t *testing.T) {
	d := newTestDrive(t, geom.Vec3{X: -35, Z: 10}, towardOrange)
	d.hold(game.Input{Jump: true}, 0.1)
	d.hold(game.Input{Throttle: -1, Boost: true}, 2)
	assert.Greater(t, d.highest, float32(7))
}

func TestACarDrivesUpTheRampAndAlongTheWall(t *testing.T) {
	for _, boost := range []bool{false, true} {
		d := newTestDrive(t, geom.Vec3{X: -20}, towardASide)
		for i := 0; i < 200 && d.Transform.Position.Y < 4; i++ {
			d.hold(game.Input{Throttle: 1, Boost: boost}, 0.02)
		}
		assert.Greater(t, d.Velocity.Linear.Y, float32(12), "the ramp takes little of its speed")
		d.hold(game.Input{Throttle: 1, Steer: 1}, 0.6)
		d.hold(game.Input{Throttle: 1}, 1)
		assert.Greater(t, d.top().Z, float32(0.99))
		assert.Greater(t, d.Transform.Position.Y, float32(4.5))
		assert.Greater(t, d.Velocity.Linear.X, float32(12))
	}
}

func TestACarRightsItself(t *testing.T) {
	for _, axis := range []geom.Vec3{{X: 1}, {Z: 1}, {X: 1, Z: 1}} {
		for _, degrees := range []float32{90, 135, 180, 270} {
			d := newTestDrive(t, geom.Vec3{X: -20, Y: 1}, geom.AxisAngle(axis, geom.Degrees(degrees).Radians()))
			if degrees == 180 {
				d.Transform.Position.Y = d.Body.Half.Y
			}
			d.hold(game.Input{}, 2)
			assert.Greater(t, d.top().Y, float32(0.99), "%v° about %v", degrees, axis)
		}
	}
}
