// Package solver moves a group of touching bodies through one tick, by sequential impulses in small substeps.
//
// It remembers nothing from one tick to the next, so that a client can simulate from any snapshot. In place of the usual warm start
// from the last tick's impulses, the first substep starts from a guess at the loads, and each later one from the one before.
package solver

import "github.com/retick/retick/geom"

type motion struct{ velocity, spin geom.Vec3 }

// A Body is what the solver knows of one. With no inverse mass or inertia, nothing changes its velocity.
type Body struct {
	Velocity, Spin geom.Vec3
	// Move and Turn are how far it has gone since the tick began.
	Move, Turn geom.Vec3

	// Height is that of its centre.
	Height      float32
	InverseMass float32
	// InverseInertia is a symmetric matrix in the world's axes.
	InverseInertia [3]geom.Vec3
	// Acceleration and SpinUp act all through the tick, and Drag and SpinDrag take that share of the speed away in a second.
	Acceleration, SpinUp geom.Vec3
	Drag, SpinDrag       float32
}

// Turned is the change of spin that an angular impulse gives the body.
func (b *Body) Turned(impulse geom.Vec3) geom.Vec3 {
	return geom.Vec3{X: b.InverseInertia[0].Dot(impulse), Y: b.InverseInertia[1].Dot(impulse), Z: b.InverseInertia[2].Dot(impulse)}
}

// A Solver holds the bodies and contacts of one group. The zero value is ready, and one that is reused stops allocating.
type Solver struct {
	Bodies   []Body
	Contacts []Contact
	// Up is 1 if gravity pulls down, -1 if it pulls up, and otherwise 0.
	Up float32

	// held is parallel to Bodies. Between substeps it has the change of velocity and spin from all the contacts' impulses, so
	// that a warm start costs one sum for each body. Within a substep it has the motion that those then add to.
	held            []motion
	struck, rolling []*Contact
	loads           loads
}

// bouncePasses shares a bounce out among the corners of a face.
const bouncePasses = 8

// Reset empties the solver.
func (s *Solver) Reset() { s.Bodies, s.Contacts = s.Bodies[:0], s.Contacts[:0] }

// Add adds a body, and returns its index.
func (s *Solver) Add(b Body) int32 {
	s.Bodies = append(s.Bodies, b)
	return int32(len(s.Bodies) - 1)
}

// Run simulates a time in a number of substeps.
func (s *Solver) Run(dt float32, substeps int) {
	h := dt / float32(substeps)
	s.guessLoads(h)
	for range substeps {
		for i := range s.Contacts {
			c := &s.Contacts[i]
			c.begin(&s.Bodies[c.a], &s.Bodies[c.b], h)
		}
		s.accelerate(h)
		s.pass()
		for i := range s.Bodies {
			b := &s.Bodies[i]
			b.Move, b.Turn = b.Move.AddScaled(b.Velocity, h), b.Turn.AddScaled(b.Spin, h)
		}
		s.relax()
		s.bounce()
		s.hold()
	}
}

// accelerate applies the forces, and the impulses that the contacts ended the last substep with.
func (s *Solver) accelerate(h float32) {
	for i := range s.Bodies {
		b, held := &s.Bodies[i], &s.held[i]
		free := motion{
			b.Velocity.AddScaled(b.Acceleration, h).Scale(1 / (1 + geom.Mul(h, b.Drag))),
			b.Spin.AddScaled(b.SpinUp, h).Scale(1 / (1 + geom.Mul(h, b.SpinDrag))),
		}
		b.Velocity, b.Spin, *held = free.velocity.Add(held.velocity), free.spin.Add(held.spin), free
	}
}

func (s *Solver) pass() {
	for i := range s.Contacts {
		c := &s.Contacts[i]
		c.solve(&s.Bodies[c.a], &s.Bodies[c.b], c.allowed)
	}
}

// relax follows the move. It stops what has just closed its gap, and notes the impacts.
func (s *Solver) relax() {
	s.struck, s.rolling = s.struck[:0], s.rolling[:0]
	for i := len(s.Contacts) - 1; i >= 0; i-- {
		c := &s.Contacts[i]
		if c.normal.impulse == 0 {
			continue
		}
		if c.allowed != 0 || c.closing > bounceSpeed {
			c.solve(&s.Bodies[c.a], &s.Bodies[c.b], 0)
		}
		if c.Rolling > 0 {
			s.rolling = append(s.rolling, c)
		}
		if c.Impulse += c.normal.impulse; c.closing > c.Speed {
			c.Speed = c.closing
		}
		if c.closing > bounceSpeed {
			s.struck = append(s.struck, c)
		}
	}
}

// bounce parts what has struck in this substep.
func (s *Solver) bounce() {
	for range bouncePasses {
		for _, c := range s.struck {
			// A contact that another has already parted takes its own impulse back, or the two would give more than came in.
			before := c.normal.impulse
			c.normal.push(&s.Bodies[c.a], &s.Bodies[c.b], geom.Mul(c.Restitution, c.closing))
			c.Impulse += c.normal.impulse - before
		}
	}
}

// hold ends a substep. Neither an impact nor rolling resistance is a start for the next.
func (s *Solver) hold() {
	for i := range s.Bodies {
		b, held := &s.Bodies[i], &s.held[i]
		held.velocity, held.spin = b.Velocity.Sub(held.velocity), b.Spin.Sub(held.spin)
	}
	for _, c := range s.rolling {
		c.resistRolling(&s.Bodies[c.a], &s.Bodies[c.b])
	}
	for _, c := range s.struck {
		s.addHeld(c, -1)
		c.normal.impulse, c.tangents[0].impulse, c.tangents[1].impulse = 0, 0, 0
	}
}

// addHeld adds a contact's impulses to its bodies' warm start, or with -1 takes them out.
func (s *Solver) addHeld(c *Contact, sign float32) {
	a, b, n, u, v := &s.held[c.a], &s.held[c.b], &c.normal, &c.tangents[0], &c.tangents[1]
	x, y, z := geom.Mul(sign, n.impulse), geom.Mul(sign, u.impulse), geom.Mul(sign, v.impulse)
	impulse := n.direction.Scale(x).AddScaled(u.direction, y).AddScaled(v.direction, z)
	a.velocity, a.spin = a.velocity.AddScaled(impulse, s.Bodies[c.a].InverseMass), a.spin.AddScaled(n.turnA, x).AddScaled(u.turnA, y).AddScaled(v.turnA, z)
	b.velocity, b.spin = b.velocity.AddScaled(impulse, -s.Bodies[c.b].InverseMass), b.spin.AddScaled(n.turnB, -x).AddScaled(u.turnB, -y).AddScaled(v.turnB, -z)
}
