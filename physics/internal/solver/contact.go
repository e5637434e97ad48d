package solver

import (
	"slices"

	"github.com/retick/retick/geom"
)

// A Material is how two bodies act on each other.
type Material struct {
	Friction, Restitution float32
	// Rolling is the arm, in metres, with which the load resists their turning against each other.
	Rolling float32
}

// A Contact keeps a point of one body from going into another.
type Contact struct {
	Material
	// Impulse is all that it has pushed with, and Speed the fastest that it has been struck at.
	Impulse, Speed float32

	a, b     int32
	gap      float32
	normal   row
	tangents [2]row
	// closing is the speed of the point at the start of the substep, and allowed, as a negative number, the speed that would just close its gap.
	closing, allowed float32
}

// A row constrains the bodies' relative speed at a point, along one direction.
type row struct {
	direction geom.Vec3
	// armA and armB are each body's arm crossed with that, and turnA and turnB the spin that a unit of impulse gives it.
	armA, armB, turnA, turnB geom.Vec3
	mass, impulse            float32
}

const (
	// slop is the gap or the overlap that counts as touching. It is over the precision of a position, so that rounding neither
	// drops a body at rest nor pushes it about.
	slop = 0.00125
	// Of a deeper overlap, pushShare is undone in each substep, and at most maxPush in a second.
	pushShare, maxPush = 0.2, 3
	// bounceSpeed is the least at which anything bounces. Without one, nothing would come to rest.
	bounceSpeed = 0.5
)

// Touch adds a contact between two bodies, with an arm from the centre of each. The normal points out of the second.
func (s *Solver) Touch(a, b int32, armA, armB, normal geom.Vec3, gap float32, m Material) {
	s.Contacts = slices.Grow(s.Contacts, 1)[:len(s.Contacts)+1]
	c, one, other := &s.Contacts[len(s.Contacts)-1], &s.Bodies[a], &s.Bodies[b]
	c.Material, c.Impulse, c.Speed, c.a, c.b, c.gap = m, 0, 0, a, b, gap
	across := geom.Vec3{Y: normal.Z, Z: -normal.Y}
	if geom.Mul(normal.X, normal.X) > 0.5 {
		across = geom.Vec3{X: normal.Y, Y: -normal.X}
	}
	across = across.Scale(1 / across.Length())
	c.normal.set(one, other, armA, armB, normal)
	c.tangents[0].set(one, other, armA, armB, across)
	c.tangents[1].set(one, other, armA, armB, normal.Cross(across))
}

func (r *row) set(a, b *Body, armA, armB, direction geom.Vec3) {
	r.direction, r.armA, r.armB = direction, armA.Cross(direction), armB.Cross(direction)
	r.turnA, r.turnB = a.Turned(r.armA), b.Turned(r.armB)
	r.mass, r.impulse = 1/(a.InverseMass+b.InverseMass+r.armA.Dot(r.turnA)+r.armB.Dot(r.turnB)), 0
}

// speed is how fast the bodies part along the row.
func (r *row) speed(a, b *Body) float32 {
	return a.Velocity.Sub(b.Velocity).Dot(r.direction) + a.Spin.Dot(r.armA) - b.Spin.Dot(r.armB)
}

func (r *row) apply(a, b *Body, impulse float32) {
	a.Velocity, a.Spin = a.Velocity.AddScaled(r.direction, geom.Mul(impulse, a.InverseMass)), a.Spin.AddScaled(r.turnA, impulse)
	b.Velocity, b.Spin = b.Velocity.AddScaled(r.direction, -geom.Mul(impulse, b.InverseMass)), b.Spin.AddScaled(r.turnB, -impulse)
}

// push makes the bodies part at least at a speed, with an impulse that never pulls in all.
func (r *row) push(a, b *Body, least float32) {
	total := r.impulse + geom.Mul(r.mass, least-r.speed(a, b))
	if total <= 0 {
		total = 0
	}
	if total != r.impulse {
		r.apply(a, b, total-r.impulse)
		r.impulse = total
	}
}

// begin starts a substep of some length. It also undoes a part of any overlap, by moving the bodies: a speed that did so would
// be energy from nowhere.
func (c *Contact) begin(a, b *Body, h float32) {
	n := &c.normal
	c.closing, c.allowed = -n.speed(a, b), 0
	switch gap := c.gap + a.Move.Sub(b.Move).Dot(n.direction) + a.Turn.Dot(n.armA) - b.Turn.Dot(n.armB); {
	case gap > slop:
		c.allowed = -gap / h
	case gap < -slop:
		push := geom.Mul(n.mass, min(geom.Mul(-gap, pushShare), geom.Mul(maxPush, h)))
		a.Move, a.Turn = a.Move.AddScaled(n.direction, geom.Mul(push, a.InverseMass)), a.Turn.AddScaled(n.turnA, push)
		b.Move, b.Turn = b.Move.AddScaled(n.direction, -geom.Mul(push, b.InverseMass)), b.Turn.AddScaled(n.turnB, -push)
	}
}

// rub applies an impulse along each tangent.
func (c *Contact) rub(a, b *Body, x, y float32) {
	u, v := &c.tangents[0], &c.tangents[1]
	impulse := u.direction.Scale(x).AddScaled(v.direction, y)
	a.Velocity, a.Spin = a.Velocity.AddScaled(impulse, a.InverseMass), a.Spin.AddScaled(u.turnA, x).AddScaled(v.turnA, y)
	b.Velocity, b.Spin = b.Velocity.AddScaled(impulse, -b.InverseMass), b.Spin.AddScaled(u.turnB, -x).AddScaled(v.turnB, -y)
}

func (c *Contact) solve(a, b *Body, least float32) {
	u, v, loaded := &c.tangents[0], &c.tangents[1], c.normal.impulse > 0
	if c.normal.push(a, b, least); !loaded && c.normal.impulse == 0 {
		return
	}
	// One mass for both directions keeps sliding friction opposite to the slide.
	mass := u.mass
	if v.mass < mass {
		mass = v.mass
	}
	x, y := u.impulse-geom.Mul(mass, u.speed(a, b)), v.impulse-geom.Mul(mass, v.speed(a, b))
	limit, square := geom.Mul(c.Friction, c.normal.impulse), geom.Mul(x, x)+geom.Mul(y, y)
	if square > geom.Mul(limit, limit) {
		share := limit / geom.Sqrt(square)
		x, y = geom.Mul(x, share), geom.Mul(y, share)
	}
	c.rub(a, b, x-u.impulse, y-v.impulse)
	u.impulse, v.impulse = x, y
}

func (c *Contact) resistRolling(a, b *Body) {
	spin := a.Spin.Sub(b.Spin)
	rate := spin.Length()
	axis := spin.Scale(1 / rate)
	turnA, turnB := a.Turned(axis), b.Turned(axis)
	if give := axis.Dot(turnA.Add(turnB)); rate > 1e-6 && give > 0 {
		impulse := min(rate/give, geom.Mul(c.Rolling, c.normal.impulse))
		a.Spin, b.Spin = a.Spin.AddScaled(turnA, -impulse), b.Spin.AddScaled(turnB, impulse)
	}
}
