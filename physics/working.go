package physics

import (
	"math"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/physics/internal/collide"
)

// A body is what one tick works out about a member.
type body struct {
	member
	entity ecs.Entity
	role   role
	// active is set in one that moves or may, and so keeps its island awake.
	active         bool
	layer, ignores uint32

	axes  [3]geom.Vec3
	shape collide.Shape
	// move is how far it would go in this tick if it met nothing, and margin how much farther a point of it could, by turning or falling.
	move   geom.Vec3
	margin float32
	bounds geom.Box

	// sunk is how far it overlaps the level.
	sunk         float32
	surroundings uint32
	// slot is its index in the solver.
	slot int32
}

type role uint8

const (
	dynamic role = iota
	walker
	kinematic
	trigger
)

// yields reports whether contacts change its velocity, and so tie it into an island.
func (b *body) yields() bool { return b.role <= walker }

// contactMargin is the gap within which a contact is kept ready, for whatever else may push a body during the tick.
const contactMargin = 0.01

var errParts = invalid("it has a Body, but no Rotation or no Spin; spawn it from the view physics.Rigid")

func (b *body) set(e ecs.Entity, m member, dt, gravity float32) error {
	*b = body{member: m, entity: e, layer: 1, margin: contactMargin}
	if !finite(m.Transform.Position.LengthSquared() + m.Velocity.Linear.LengthSquared()) {
		return errMotion
	}
	var err error
	if m.Body == nil {
		err = b.setWalker(dt)
	} else {
		err = b.setRigid(dt, gravity)
	}
	half := b.shape.Half().Add(geom.Vec3{X: b.margin, Y: b.margin, Z: b.margin})
	b.bounds = sweptBox(b.shape.Center, b.move, half)
	return err
}

func (b *body) setRigid(dt, gravity float32) error {
	if b.Rotation == nil || b.Spin == nil {
		return errParts
	}
	if q := b.Rotation.Value; !finite(q.X + q.Y + q.Z + q.W + b.Spin.Angular.LengthSquared()) {
		return errMotion
	}
	if err := b.Body.check(); err != nil {
		return err
	}
	b.Velocity.Linear, b.Spin.Angular = b.Velocity.Linear.Limit(maxSpeed), b.Spin.Angular.Limit(maxSpin)
	b.layer, b.ignores, b.axes = 1<<b.Body.Layer, b.Body.Ignores, collide.Axes(b.Rotation.Value.Normalize())
	b.shape, b.move = b.Body.shape(b.Transform.Position, b.axes), b.Velocity.Linear.Scale(dt)
	b.active = b.Velocity.Linear != geom.Vec3{} || b.Spin.Angular != geom.Vec3{}
	if inner, outer := b.Body.radii(); b.Body.Shape != geom.SphereShape {
		b.margin += min(geom.Mul(geom.Mul(b.Spin.Angular.Length(), dt), outer), outer-inner)
	}
	switch {
	case b.Body.Trigger:
		b.role = trigger
	case b.Body.Kinematic:
		b.role = kinematic
	case b.active && b.Body.Asleep():
		b.Body.wake()
		fallthrough
	default:
		b.active, b.margin = !b.Body.Asleep(), b.margin+geom.Mul(geom.Mul(max(gravity, -gravity), dt), dt)
	}
	return nil
}

func finite(x float32) bool { return math.Abs(float64(x)) <= math.MaxFloat32 }

func sweptBox(from, move, half geom.Vec3) geom.Box {
	to := from.Add(move)
	return geom.Box{
		Min: geom.Vec3{X: min(from.X, to.X), Y: min(from.Y, to.Y), Z: min(from.Z, to.Z)}.Sub(half),
		Max: geom.Vec3{X: max(from.X, to.X), Y: max(from.Y, to.Y), Z: max(from.Z, to.Z)}.Add(half),
	}
}

// advance moves a rigid body, and turns it about an axis by that axis's length. It returns that rotation.
func (b *body) advance(move, turn geom.Vec3) (q geom.Quat) {
	if b.Transform.Position = b.Transform.Position.Add(move); turn != (geom.Vec3{}) {
		q = geom.AxisAngle(turn, turn.Length())
		b.Rotation.Value = q.Mul(b.Rotation.Value).Normalize()
	}
	return q
}
