package solver

import (
	"math"
	"slices"

	"github.com/retick/retick/geom"
)

// Sequential impulses carry a weight down a stack by only a part of a box in each pass. Other engines start from the last
// tick's impulses. Here they are worked out anew, as a builder would: from the top down, each body is set on those under it as if
// they could not move, and they take over its load. For a stack at rest that is the answer, whatever the masses.

// loads is the room for that.
type loads struct {
	// supports holds each contact that a body rests on, under that body's index. bodies holds each such body's first, under its depth.
	supports, bodies []uint64
	oneSided         []Contact
}

const (
	// minSupport is the least that a contact's normal must point up, or down, to carry weight.
	minSupport = 0.2
	// loadPasses shares a body's load out among its supports.
	loadPasses = 8
	// stillSpeed is that above which a body is going somewhere, and a rough guess will do.
	stillSpeed = 0.05
)

// guessLoads gives the contacts the impulses that would hold the bodies still for a substep.
func (s *Solver) guessLoads(h float32) {
	s.held = slices.Grow(s.held[:0], len(s.Bodies))[:len(s.Bodies)]
	clear(s.held)
	s.findSupports()
	for _, key := range s.loads.bodies {
		supports := s.loads.supports[uint32(key):]
		n := 1
		for n < len(supports) && supports[n]>>32 == supports[0]>>32 {
			n++
		}
		s.rest(int32(supports[0]>>32), supports[:n], h)
	}
}

func (s *Solver) findSupports() {
	l := &s.loads
	l.supports, l.bodies = l.supports[:0], l.bodies[:0]
	for i := range s.Contacts {
		c := &s.Contacts[i]
		upper, rise := c.a, geom.Mul(c.normal.direction.Y, s.Up)
		if rise < 0 {
			upper, rise = c.b, -rise
		}
		if rise > minSupport && c.gap < slop && s.Bodies[upper].InverseMass > 0 && c.normal.speed(&s.Bodies[c.a], &s.Bodies[c.b]) < bounceSpeed {
			l.supports = append(l.supports, uint64(upper)<<32|uint64(i))
		}
	}
	slices.Sort(l.supports)
	for i, key := range l.supports {
		if i == 0 || key>>32 != l.supports[i-1]>>32 {
			l.bodies = append(l.bodies, uint64(ordered(geom.Mul(s.Bodies[key>>32].Height, -s.Up)))<<32|uint64(i))
		}
	}
	slices.Sort(l.bodies)
}

// ordered turns a float into an integer that sorts as it does.
func ordered(x float32) uint32 {
	bits := math.Float32bits(x)
	return bits ^ (uint32(int32(bits)>>31) | 1<<31)
}

// rest sets a body on its supports, and hands its load on to the bodies under it.
func (s *Solver) rest(body int32, supports []uint64, h float32) {
	upper, immovable, passes := s.Bodies[body], Body{}, loadPasses
	if len(supports) == 1 || upper.Velocity.LengthSquared() > stillSpeed*stillSpeed {
		passes = min(len(supports), 2)
	}
	upper.Velocity, upper.Spin = s.held[body].velocity.AddScaled(upper.Acceleration, h), s.held[body].spin.AddScaled(upper.SpinUp, h)
	oneSided := slices.Grow(s.loads.oneSided[:0], len(supports))[:len(supports)]
	s.loads.oneSided = oneSided
	for i, key := range supports {
		c, one := &s.Contacts[uint32(key)], &oneSided[i]
		one.Material = c.Material
		one.normal.setSideOf(&c.normal, &upper, c.a == body)
		one.tangents[0].setSideOf(&c.tangents[0], &upper, c.a == body)
		one.tangents[1].setSideOf(&c.tangents[1], &upper, c.a == body)
	}
	for range passes {
		for i := range oneSided {
			oneSided[i].solve(&upper, &immovable, 0)
		}
	}
	for i, key := range supports {
		c, one := &s.Contacts[uint32(key)], &oneSided[i]
		c.normal.impulse, c.tangents[0].impulse, c.tangents[1].impulse = one.normal.impulse, one.tangents[0].impulse, one.tangents[1].impulse
		s.addHeld(c, 1)
	}
}

// setSideOf makes it another row as one of that one's bodies meets it, if the other cannot move.
func (r *row) setSideOf(whole *row, b *Body, first bool) {
	if first {
		r.direction, r.armA, r.turnA = whole.direction, whole.armA, whole.turnA
	} else {
		r.direction, r.armA, r.turnA = whole.direction.Scale(-1), whole.armB.Scale(-1), whole.turnB.Scale(-1)
	}
	r.mass, r.impulse = 1/(b.InverseMass+r.armA.Dot(r.turnA)), 0
}
