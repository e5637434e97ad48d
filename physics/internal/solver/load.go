package solver

import (
	"cmp"
	"slices"

	"github.com/retick/retick/geom"
)

// Sequential impulses carry a weight down a stack by only a part of a box in each pass. Other engines start from the last
// tick's impulses. Here they are worked out anew, as a builder would: from the top down, each body is set on those under it as if
// they could not move, and they take over its load. For a stack at rest that is the answer, whatever the masses.

// A support is a contact that one of its bodies rests on.
type support struct {
	height        float32
	body, contact int32
}

const (
	// minSupport is the least that a contact's normal must point up, or down, to carry weight.
	minSupport = 0.2
	// loadPasses shares a body's load out among its supports.
	loadPasses = 8
)

// guessLoads gives the contacts the impulses that would hold the bodies still for a substep.
func (s *Solver) guessLoads(h float32) {
	s.supports, s.loaded = s.supports[:0], append(s.loaded[:0], s.Bodies...)
	for i := range s.Contacts {
		c := &s.Contacts[i]
		upper, rise := c.a, geom.Mul(c.normal.direction.Y, s.Up)
		if rise < 0 {
			upper, rise = c.b, -rise
		}
		if speed := c.normal.speed(&s.Bodies[c.a], &s.Bodies[c.b]); rise > minSupport && c.gap < slop && speed < bounceSpeed && s.Bodies[upper].InverseMass > 0 {
			s.supports = append(s.supports, support{geom.Mul(s.Bodies[upper].Height, s.Up), upper, int32(i)})
		}
	}
	slices.SortFunc(s.supports, func(a, b support) int {
		return cmp.Or(cmp.Compare(b.height, a.height), cmp.Compare(a.body, b.body), cmp.Compare(a.contact, b.contact))
	})
	for i := range s.loaded {
		b := &s.loaded[i]
		b.Velocity, b.Spin = b.Acceleration.Scale(h), b.SpinUp.Scale(h)
	}
	for rest := s.supports; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].body == rest[0].body {
			n++
		}
		s.rest(&s.loaded[rest[0].body], rest[:n])
		rest = rest[n:]
	}
}

// rest sets a body on its supports, and hands its load on to the bodies under it.
func (s *Solver) rest(upper *Body, supports []support) {
	var immovable Body
	s.oneSided = slices.Grow(s.oneSided[:0], len(supports))[:len(supports)]
	for i, sup := range supports {
		c, one := &s.Contacts[sup.contact], &s.oneSided[i]
		one.Material = c.Material
		one.normal, one.tangents = c.normal.sideOf(upper, c.a == sup.body), [2]row{c.tangents[0].sideOf(upper, c.a == sup.body), c.tangents[1].sideOf(upper, c.a == sup.body)}
	}
	for pass := 0; pass == 0 || pass < loadPasses && len(supports) > 1; pass++ {
		for i := range s.oneSided {
			s.oneSided[i].solve(upper, &immovable, 0)
		}
	}
	for i, sup := range supports {
		c, one := &s.Contacts[sup.contact], &s.oneSided[i]
		c.normal.impulse, c.tangents[0].impulse, c.tangents[1].impulse = one.normal.impulse, one.tangents[0].impulse, one.tangents[1].impulse
		c.warmStart(&s.loaded[c.a], &s.loaded[c.b]) // the upper is done with
	}
}

// sideOf is the row as one of its bodies meets it, if the other cannot move.
func (r *row) sideOf(b *Body, first bool) row {
	one := row{direction: r.direction, armA: r.armA, turnA: r.turnA}
	if !first {
		one = row{direction: r.direction.Scale(-1), armA: r.armB.Scale(-1), turnA: r.turnB.Scale(-1)}
	}
	one.mass = 1 / (b.InverseMass + one.armA.Dot(one.turnA))
	return one
}
