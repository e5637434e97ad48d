package physics

import (
	"errors"

	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/physics/internal/collide"
	"github.com/retick/retick/physics/internal/solver"
)

// A Body makes an entity rigid. Its centre of mass is the entity's position. Like all that is predicted, its floats are
// rounded to 1/1024.
type Body struct {
	// Shape, Radius and Half are as in a geom.Shape, except that a box has no rounded edges. A capsule lies along its Y axis.
	Shape  geom.ShapeKind
	Radius float32   `net:"snap"`
	Half   geom.Vec3 `net:"snap"`
	// Mass is in kilograms, and spread evenly.
	Mass float32 `net:"snap"`

	// Friction is the coefficient against the level. Between two bodies the geometric mean counts.
	Friction float32 `net:"snap"`
	// Restitution is the share of its speed that a bounce gives back, from 0 to 1. Between two bodies the greater counts.
	Restitution float32 `net:"snap"`
	// RollingResistance is the coefficient that brings a sphere or a capsule to rest, such as 0.05 on grass.
	RollingResistance float32 `net:"snap"`
	// Drag and SpinDrag are the rates, for each second, at which its velocity and its spin die away.
	Drag, SpinDrag float32 `net:"snap"`

	// Kinematic makes it move by its velocity and spin alone. It pushes others and needs no mass, so at rest it is an obstacle.
	Kinematic bool
	// Trigger is like Kinematic, but it only reports the bodies and walkers that overlap it.
	Trigger bool
	// Upright keeps contacts and impulses from turning it.
	Upright bool

	// Layer is from 0 to 31. Ignores has the bit 1<<n set for each layer n whose bodies this one passes through.
	Layer   uint8
	Ignores uint32

	// rest counts the ticks for which it has hardly moved, or is asleep. Then surroundings sums up what is around it, or is zero.
	rest         uint8
	surroundings uint16
}

const defaultFriction = 0.5

// Sphere is a body with a friction of 0.5 and no bounce.
func Sphere(radius, mass float32) Body {
	return Body{Shape: geom.SphereShape, Radius: radius, Mass: mass, Friction: defaultFriction}
}

// Capsule is like [Sphere], for a capsule that is a height from tip to tip.
func Capsule(radius, height, mass float32) Body {
	b := Sphere(radius, mass)
	b.Shape, b.Half.Y = geom.CapsuleShape, max(geom.Mul(height, 0.5)-radius, 0)
	return b
}

// Box is like [Sphere], for a box that reaches half either way.
func Box(half geom.Vec3, mass float32) Body {
	return Body{Shape: geom.BoxShape, Half: half, Mass: mass, Friction: defaultFriction}
}

// Asleep reports whether the body has come to rest, and so costs no bytes and little time. It wakes by itself when it is given a
// velocity, is moved, or anything around it moves, comes or goes.
func (b *Body) Asleep() bool { return b.rest == asleep }

// The limits of a body, within which floats keep their precision and a tick's work is bounded.
const (
	maxSize, maxMass  = 1000, 1e6
	maxSpeed, maxSpin = 500, 500
	maxCoefficient    = 1000
	layers            = 32
)

func (b *Body) dynamic() bool { return !b.Kinematic && !b.Trigger }

// length is how far a capsule's segment reaches either way.
func (b *Body) length() float32 {
	if b.Shape == geom.CapsuleShape {
		return b.Half.Y
	}
	return 0
}

// radii are those of the largest sphere inside the body, and of the smallest around it.
func (b *Body) radii() (inner, outer float32) {
	if b.Shape == geom.BoxShape {
		return min(b.Half.X, b.Half.Y, b.Half.Z), b.Half.Length()
	}
	return b.Radius, b.Radius + b.length()
}

func invalid(why string) error { return errors.New("is left out of physics, since " + why) }

var (
	errShape    = invalid("its Body has an unknown Shape, or a Layer over 31")
	errSize     = invalid("its Body has no size, or one over 1,000 m; make it with physics.Sphere, Capsule or Box")
	errMass     = invalid("its Body needs a Mass from 0.001 to 1,000,000 kg, unless it is Kinematic or a Trigger")
	errMaterial = invalid("its Body has a Restitution outside 0 to 1, or a friction, a resistance or a drag outside 0 to 1,000")
	errMotion   = invalid("its position, rotation, velocity or spin is not a finite number")
)

// check is written so that a NaN fails it.
func (b *Body) check() error {
	inner, outer := b.radii()
	least, most := min(b.Friction, b.Restitution, b.RollingResistance, b.Drag, b.SpinDrag), max(b.Friction, b.RollingResistance, b.Drag, b.SpinDrag)
	switch {
	case b.Shape > geom.BoxShape || b.Layer >= layers:
		return errShape
	case !(inner >= 0.0005 && outer >= inner && outer <= maxSize):
		return errSize
	case b.dynamic() && !(b.Mass >= 0.0005 && b.Mass <= maxMass):
		return errMass
	case !(least >= 0 && most <= maxCoefficient && b.Restitution <= 1):
		return errMaterial
	}
	return nil
}

func (b *Body) shape(center geom.Vec3, axes [3]geom.Vec3) collide.Shape {
	if b.Shape == geom.BoxShape {
		return collide.Cuboid(center, axes, b.Half)
	}
	return collide.Round(center, axes, b.length(), b.Radius)
}

// inertia is the body's about each of its own axes, for each kilogram.
func (b *Body) inertia() [3]float32 {
	square := func(x float32) float32 { return geom.Mul(x, x) }
	if b.Shape == geom.BoxShape {
		x, y, z := square(b.Half.X), square(b.Half.Y), square(b.Half.Z)
		return [3]float32{(y + z) / 3, (x + z) / 3, (x + y) / 3}
	}
	// A capsule is a cylinder and the two halves of a sphere, which share the mass by volume.
	r, h := b.Radius, b.length()
	tube := h / (h + geom.Mul(r, 2.0/3))
	ball := geom.Mul(0.4, square(r))
	along := geom.Mul(tube, geom.Mul(0.5, square(r))) + geom.Mul(1-tube, ball)
	across := geom.Mul(tube, geom.Mul(0.25, square(r))+square(h)/3) + geom.Mul(1-tube, ball+square(h)+geom.Mul(0.75, geom.Mul(h, r)))
	return [3]float32{across, along, across}
}

// massive is the body as impulses meet it, when it is turned to some axes.
func (b *Body) massive(axes [3]geom.Vec3) (s solver.Body) {
	if !b.dynamic() {
		return s
	}
	if s.InverseMass = 1 / b.Mass; b.Upright {
		return s
	}
	for i, inertia := range b.inertia() {
		turned, m := axes[i].Scale(s.InverseMass/inertia), &s.InverseInertia
		m[0], m[1], m[2] = m[0].AddScaled(turned, axes[i].X), m[1].AddScaled(turned, axes[i].Y), m[2].AddScaled(turned, axes[i].Z)
	}
	return s
}

// Rigid is the view of a rigid body. A view cannot embed it, so one of your own that has these components makes
// a Rigid from its fields.
type Rigid struct {
	Transform *components.Transform
	Rotation  *components.Rotation
	Velocity  *components.Velocity
	Spin      *components.Spin
	Body      *Body
}

// ApplyImpulse pushes the body at a point of the world, which turns it unless that is its position. For a force, pass
// it times the tick's Dt. It does nothing to a body that is kinematic or invalid.
func (r Rigid) ApplyImpulse(impulse, at geom.Vec3) {
	r.apply(impulse, at.Sub(r.Transform.Position).Cross(impulse))
}

// ApplyAngularImpulse turns the body about an axis of the world. For a torque, pass it times the tick's Dt.
func (r Rigid) ApplyAngularImpulse(impulse geom.Vec3) { r.apply(geom.Vec3{}, impulse) }

func (r Rigid) apply(linear, angular geom.Vec3) {
	if r.Body.check() == nil {
		b := r.Body.massive(collide.Axes(r.Rotation.Value))
		r.Velocity.Linear, r.Spin.Angular = r.Velocity.Linear.AddScaled(linear, b.InverseMass), r.Spin.Angular.Add(b.Turned(angular))
	}
}

// VelocityAt is that of the body's point which is at a point of the world.
func (r Rigid) VelocityAt(at geom.Vec3) geom.Vec3 {
	return r.Velocity.Linear.Add(r.Spin.Angular.Cross(at.Sub(r.Transform.Position)))
}
