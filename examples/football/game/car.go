package game

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Input is a player's controls.
type Input struct {
	// Throttle is negative to brake and reverse. Steer turns from X toward Y, which is to the right on the page.
	Throttle, Steer float32 `net:"min=-1,max=1,step=0.125"`
	Boost           bool    `net:"or"`
}

// Car is all that driving remembers, beside the Body.
type Car struct {
	// Heading is the angle from X toward Y.
	Heading geom.Angle
	// Wheel follows the steering, from -1 to 1.
	Wheel float32
	// Fuel is what is left of the boost, from 0 to 1.
	Fuel     float32
	Boosting bool
	// Wait is the seconds for which a kickoff still holds the car. The step counts it down, so clients predict the start.
	Wait float32
}

const (
	// Speeds are in metres a second, and accelerations in metres a second squared.
	topSpeed, boostSpeed, reverseSpeed = 15, 23, 8
	engine, booster, brakes            = 18, 30, 32
	// turnRate is in radians a second, at turnSpeed or more.
	turnRate, turnSpeed = 2.8, 6
	// These are the shares of a skid, and of the wheel's way to the steering, that a second would take away.
	grip, wheelRate = 8, 12
	// A full tank lasts for burnTime seconds, and fills in refillTime.
	burnTime, refillTime = 1.5, 6
)

type driven struct {
	Body *Body
	Car  *Car
}

// drive is the predicted step. A client runs it for the other cars too, with the last input that it has heard of.
func drive(s netsys.Step, in Input, d driven) {
	car := d.Car
	if car.Wait = max(car.Wait-s.Dt, 0); car.Wait > 0 {
		return
	}
	car.burn(in.Boost, s.Dt)
	car.steer(in, d.Body.Velocity.Dot(car.forward()), s.Dt)

	forward := car.forward()
	speed := d.Body.Velocity.Dot(forward)
	skid := d.Body.Velocity.AddScaled(forward, -speed).Scale(max(1-geom.Mul(grip, s.Dt), 0))
	d.Body.Velocity = skid.AddScaled(forward, car.accelerate(in.Throttle, speed, s.Dt))
}

func (c *Car) forward() geom.Vec2 {
	sin, cos := c.Heading.SinCos()
	return geom.Vec2{X: cos, Y: sin}
}

func (c *Car) burn(held bool, dt float32) {
	if c.Boosting = held && c.Fuel > 0; held {
		c.Fuel = max(c.Fuel-dt/burnTime, 0)
	} else {
		c.Fuel = min(c.Fuel+dt/refillTime, 1)
	}
}

func (c *Car) steer(in Input, speed, dt float32) {
	c.Wheel += geom.Mul(in.Steer-c.Wheel, min(wheelRate*dt, 1))
	// The throttle alone turns a car a little, or one with its nose against a wall would be stuck.
	bite := min(max(abs(speed)/turnSpeed, abs(in.Throttle)/2), 1)
	if speed < 0 && in.Throttle < 0 {
		bite = -bite
	}
	c.Heading += geom.Radians(c.Wheel * bite * turnRate * dt)
}

// accelerate returns the new forward speed. What is beyond a limit is left to drag.
func (c *Car) accelerate(throttle, speed, dt float32) float32 {
	push := geom.Mul(throttle, engine)
	switch {
	case c.Boosting:
		return max(speed, min(speed+geom.Mul(booster, dt), boostSpeed))
	case throttle*speed < 0:
		push = geom.Mul(throttle, brakes)
	}
	return min(max(speed+geom.Mul(push, dt), min(speed, -reverseSpeed)), max(speed, topSpeed))
}

func abs(x float32) float32 { return max(x, -x) }
