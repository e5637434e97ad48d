package game

import (
	"math"

	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
)

// Input is a player's controls.
type Input struct {
	// Throttle is negative to brake and reverse, or in the air to raise the nose. Steer is positive to the right.
	Throttle, Steer float32 `net:"min=-1,max=1,step=0.125"`
	Jump, Boost     bool    `net:"or"`
}

// Car is all that driving remembers, beside the rigid body.
type Car struct {
	// Wheel follows the steering, from -1 to 1.
	Wheel float32
	// Fuel is what is left of the boost, from 0 to 1.
	Fuel     float32
	Boosting bool
	// A jump takes a new press, so a client that guesses that the button stays down does not repeat it.
	JumpHeld, AirJump bool
	// Flip and Wait are the seconds left of a somersault, and of a kickoff. The step counts them down, so clients predict their end.
	Flip, Wait float32
}

const (
	// Speeds are in metres a second, and accelerations in metres a second squared.
	topSpeed, boostSpeed, reverseSpeed, jumpSpeed, flipSpeed = 16, 25, 9, 8, 7
	engine, booster, brakes, downforce                       = 18, 24, 32, 9
	// turnRate is in radians a second, at turnSpeed or more.
	turnRate, turnSpeed = 2.6, 6
	// These are the rates, for each second, at which a difference dies away.
	grip, wheelRate, yawRate, airRate, levelRate = 9, 12, 20, 14, 5
	// In seconds. A full tank lasts for burnTime.
	burnTime, refillTime, flipTime = 2, 6, 0.6
	// A spring reaches springLength down from the car's middle. Its stiffness and damping are for each kilogram.
	springLength, stiffness, damping = 0.95, 55, 5
	rideHeight                       = springLength - (gravity+downforce)/(4.0*stiffness)
)

var (
	ahead, above, right = geom.Vec3{Z: -1}, geom.Vec3{Y: 1}, geom.Vec3{X: 1}
	wheels              = [...]geom.Vec3{{X: -0.9, Z: -1.2}, {X: 0.9, Z: -1.2}, {X: -0.9, Z: 1.2}, {X: 0.9, Z: 1.2}}
)

type car struct {
	Transform *components.Transform
	Rotation  *components.Rotation
	Velocity  *components.Velocity
	Spin      *components.Spin
	Body      *physics.Body
	Car       *Car
}

func (c car) rigid() physics.Rigid {
	return physics.Rigid{Transform: c.Transform, Rotation: c.Rotation, Velocity: c.Velocity, Spin: c.Spin, Body: c.Body}
}

// axis turns a direction of the car's own into one of the world.
func (c car) axis(own geom.Vec3) geom.Vec3 { return c.Rotation.Value.Rotate(own) }

func (c car) push(along geom.Vec3, speed float32) {
	c.Velocity.Linear = c.Velocity.Linear.AddScaled(along, speed)
}

// drive is the predicted step. It only changes the car's velocity and spin, and physics then moves it. A client runs it for
// the other cars too, with the last input that it has heard of.
func drive(s netsys.Step, in Input, c car) {
	c.Car.Flip, c.Car.Wait = max(c.Car.Flip-s.Dt, 0), max(c.Car.Wait-s.Dt, 0)
	if c.Car.Wait > 0 {
		in = Input{}
	}
	c.Car.Wheel += geom.Mul(in.Steer-c.Car.Wheel, wheelRate*s.Dt)
	grounded := c.Car.Flip == 0 && c.suspend(s) >= 2
	if grounded {
		c.roll(in, s.Dt)
	} else if c.Car.Flip == 0 {
		c.fly(in, s.Dt)
	}
	c.jump(in, grounded)
	c.boost(in.Boost, s.Dt)
}

// suspend casts a ray for each wheel, which pushes as a spring does. It returns how many touch the level.
func (c car) suspend(s netsys.Step) (touching int) {
	body, reach := c.rigid(), c.axis(above).Scale(-springLength)
	var force, torque geom.Vec3
	for _, wheel := range wheels {
		arm := c.axis(wheel)
		at := c.Transform.Position.Add(arm)
		if hit, ok := s.Level.Sweep(at, reach, geom.Vec3{}); ok {
			spring := geom.Mul(stiffness*springLength, 1-hit.Fraction) - geom.Mul(damping, body.VelocityAt(at).Dot(hit.Normal))
			push := hit.Normal.Scale(max(spring, 0))
			force, torque, touching = force.Add(push), torque.Add(arm.Cross(push)), touching+1
		}
	}
	// They push together, or each would feel the one before it and the car would lean.
	c.push(force, s.Dt)
	body.ApplyAngularImpulse(torque.Scale(c.Body.Mass * s.Dt))
	return touching
}

// roll is what the tyres do. Downforce holds the car to a wall, but is too weak for the ceiling.
func (c car) roll(in Input, dt float32) {
	forward, up, side := c.axis(ahead), c.axis(above), c.axis(right)
	speed := c.Velocity.Linear.Dot(forward)
	c.push(forward, acceleration(in.Throttle, speed)*dt)
	c.push(side, -c.Velocity.Linear.Dot(side)*grip*dt)
	c.push(up, -downforce*dt)

	// The throttle alone turns a car a little, or one with its nose against a post would be stuck.
	bite := min(max(abs(speed)/turnSpeed, abs(in.Throttle)/2), 1)
	if speed < 0 && in.Throttle <= 0 {
		bite = -bite
	}
	yaw := geom.Mul(-c.Car.Wheel, bite*turnRate)
	c.Spin.Angular = c.Spin.Angular.AddScaled(up, (yaw-c.Spin.Angular.Dot(up))*yawRate*dt)
}

func acceleration(throttle, speed float32) float32 {
	switch {
	case throttle*speed < 0:
		return throttle * brakes
	case throttle == 0 || speed > topSpeed || speed < -reverseSpeed:
		return -min(max(speed*grip, -3), 3)
	}
	return throttle * engine
}

// fly turns the wheels toward the floor, which also rights a car that lies on its roof.
func (c car) fly(in Input, dt float32) {
	up := c.axis(above)
	tilt := up.Cross(above)
	if forward := c.axis(ahead); up.Y < 0 {
		tilt = tilt.AddScaled(forward, float32(math.Copysign(float64(up.Y), float64(tilt.Dot(forward)))))
	}
	want := tilt.AddScaled(c.axis(right), 0.8*max(-in.Throttle, 0)).Scale(levelRate).AddScaled(above, -c.Car.Wheel*turnRate)
	c.Spin.Angular = c.Spin.Angular.Lerp(want, airRate*dt)
}

// jump leaves the ground. A second press jumps again, or somersaults the way that the player is steering.
func (c car) jump(in Input, grounded bool) {
	pressed := in.Jump && !c.Car.JumpHeld
	c.Car.JumpHeld, c.Car.AirJump = in.Jump, c.Car.AirJump || grounded
	if !pressed || !c.Car.AirJump {
		return
	}
	c.Car.AirJump = grounded
	up, way := c.axis(above), c.axis(geom.Vec3{X: in.Steer, Z: -max(in.Throttle, 0)}.Normalize())
	if grounded || way == (geom.Vec3{}) {
		c.push(up, max(jumpSpeed-max(c.Velocity.Linear.Dot(up), 0), 0))
		return
	}
	c.Velocity.Linear = c.Velocity.Linear.AddScaled(way, flipSpeed).Limit(boostSpeed + flipSpeed/2)
	c.Car.Flip, c.Spin.Angular = flipTime, up.Cross(way).Scale(2*math.Pi/flipTime)
}

func (c car) boost(held bool, dt float32) {
	if c.Car.Boosting = held && c.Car.Fuel > 0; held {
		c.Car.Fuel = max(c.Car.Fuel-geom.Mul(dt, 1.0/burnTime), 0)
	} else {
		c.Car.Fuel = min(c.Car.Fuel+geom.Mul(dt, 1.0/refillTime), 1)
	}
	if forward := c.axis(ahead); c.Car.Boosting && c.Velocity.Linear.Dot(forward) < boostSpeed {
		c.push(forward, booster*dt)
	}
}

func abs(x float32) float32 { return max(x, -x) }
