package physics

import (
	"iter"
	"slices"
)

// islands sorts the bodies into groups that cannot affect each other in this tick. Each is solved, and sleeps, on its own.
type islands struct {
	// leader leads, by one or more steps, to the lowest body of each one's island.
	leader []int32
	active []bool
	// bodies and pairs hold an island's leader above each index, and are sorted.
	bodies, pairs []uint64
	group         group
}

// A group is an island's bodies, and the pairs that they are in. Both are in ascending order.
type group struct {
	bodies []int32
	pairs  []pair
	// disturbed is set if a walker or a kinematic body moves in it.
	disturbed bool
}

func (s *islands) find(i int32) int32 {
	for s.leader[i] != i {
		s.leader[i] = s.leader[s.leader[i]]
		i = s.leader[i]
	}
	return i
}

// of is the island of a pair, or -1 if neither can push the other.
func (s *islands) of(bodies []body, p pair) int32 {
	switch a, b := &bodies[p.first()], &bodies[p.second()]; {
	case a.role == trigger || b.role == trigger:
		return -1
	case a.yields():
		return s.find(p.first())
	}
	return s.find(p.second())
}

func (s *islands) join(bodies []body, pairs []pair) {
	s.leader, s.active = s.leader[:0], slices.Grow(s.active[:0], len(bodies))[:len(bodies)]
	clear(s.active)
	for i := range bodies {
		s.leader = append(s.leader, int32(i))
	}
	for _, p := range pairs {
		if bodies[p.first()].yields() && bodies[p.second()].yields() {
			a, b := s.find(p.first()), s.find(p.second())
			s.leader[max(a, b)] = min(a, b)
		}
	}
	for i := range bodies {
		if b := &bodies[i]; b.role == dynamic && b.active {
			s.active[s.find(int32(i))] = true
		}
	}
	for _, p := range pairs {
		if island := s.of(bodies, p); island >= 0 && (bodies[p.first()].active || bodies[p.second()].active) {
			s.active[island] = true
		}
	}
}

// awake yields each island in which anything moves. A group lasts until the next.
func (s *islands) awake(bodies []body, pairs []pair) iter.Seq[*group] {
	return func(yield func(*group) bool) {
		s.sort(bodies, pairs)
		g, members, links := &s.group, s.bodies, s.pairs
		for len(members) > 0 {
			island := members[0] >> 32
			g.bodies, g.pairs, g.disturbed = g.bodies[:0], g.pairs[:0], false
			for ; len(members) > 0 && members[0]>>32 == island; members = members[1:] {
				g.bodies = append(g.bodies, int32(uint32(members[0])))
			}
			for ; len(links) > 0 && links[0]>>32 == island; links = links[1:] {
				p := pairs[uint32(links[0])]
				g.pairs, g.disturbed = append(g.pairs, p), g.disturbed || bodies[p.first()].drives() || bodies[p.second()].drives()
			}
			if !yield(g) {
				return
			}
		}
	}
}

func (s *islands) sort(bodies []body, pairs []pair) {
	s.join(bodies, pairs)
	s.bodies, s.pairs = s.bodies[:0], s.pairs[:0]
	for i := range bodies {
		if island := s.find(int32(i)); bodies[i].yields() && s.active[island] {
			s.bodies = append(s.bodies, uint64(island)<<32|uint64(i))
		}
	}
	for i, p := range pairs {
		if island := s.of(bodies, p); island >= 0 && s.active[island] {
			s.pairs = append(s.pairs, uint64(island)<<32|uint64(i))
		}
	}
	slices.Sort(s.bodies)
	slices.Sort(s.pairs)
}

// drives reports whether a body moves by something other than physics.
func (b *body) drives() bool { return b.active && b.role != dynamic }
