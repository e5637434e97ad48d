package geom

import "math"

// float32Error bounds, as a share of a coordinate, what the few roundings of a position and a corner add up to.
const float32Error = 1.0 / (1 << 22)

// meshSearch finds the first hit of one sweep in a Mesh.
type meshSearch struct {
	mesh  *Mesh
	isRay bool
	ray   rayCast
	box   boxCast
	// The mover starts between lo and hi, with a margin that keeps rounding from hiding a triangle.
	lo, hi  wide
	perMove wide
	// region holds the whole of a move that is shorter than the box. It bounds that nearly as well, and is cheaper to test.
	region  Box
	isShort bool

	firstHit
}

func (s *meshSearch) run(from, move, half Vec3) {
	path, reach := line{widen(from), widen(move)}, widen(half).abs()
	extent := path.from.abs().add(path.move.abs()).add(reach)
	size := extent.x + extent.y + extent.z
	if !finite(size) || move == (Vec3{}) {
		return
	}
	reach = reach.addScaled(wide{size, size, size}, float32Error)
	s.lo, s.hi = path.from.sub(reach), path.from.add(reach)
	s.perMove = wide{reciprocal(path.move.x), reciprocal(path.move.y), reciprocal(path.move.z)}

	if s.isShort = path.move.taxicab() < reach.taxicab(); s.isShort {
		middle, halfway := path.at(0.5), reach.addScaled(path.move.abs(), 0.5)
		s.region = Box{middle.sub(halfway).narrow(), middle.add(halfway).narrow()}
	}

	resolved := wide{resolve(half.X, extent.x), resolve(half.Y, extent.y), resolve(half.Z, extent.z)}
	if s.isRay = resolved == (wide{}); s.isRay {
		s.ray = rayCast{path, widen(from.Add(move))}
	} else {
		s.box.start(path, resolved, extent)
	}
	root := &s.mesh.tree.nodes[0]
	s.visit(root)
	if s.contact != missed && s.box.excuseSunkFaces() {
		s.firstHit = firstHit{}
		s.visit(root)
	}
}

// resolve drops a half size that is lost in the rounding of a coordinate.
func resolve(half float32, coordinate float64) float64 {
	if size := math.Abs(float64(half)); size > mul64(coordinate, float32Error) {
		return size
	}
	return 0
}

// reciprocal stays finite, since zero times infinity is not a number.
func reciprocal(x float64) float64 {
	if x == 0 {
		return 1e200
	}
	return 1 / x
}

// visit searches the nearer child first, so that a hit there rules out the other.
func (s *meshSearch) visit(n *node) {
	if n.isLeaf() {
		s.test(s.mesh.tree.leaf(n))
		return
	}
	near, far := s.mesh.tree.children(n)
	if s.isShort {
		if near.meets(&s.region) {
			s.visit(near)
		}
		if far.meets(&s.region) {
			s.visit(far)
		}
		return
	}
	enterNear, enterFar := s.enter(&near.Box), s.enter(&far.Box)
	if enterFar < enterNear {
		near, far, enterNear, enterFar = far, near, enterFar, enterNear
	}
	if enterNear <= s.limit() {
		s.visit(near)
	}
	if enterFar <= s.limit() {
		s.visit(far)
	}
}

func (s *meshSearch) limit() float64 {
	if s.contact == missed {
		return 1
	}
	return float64(s.hit.Fraction)
}

// enter returns the fraction at which the mover reaches a box, or infinity.
func (s *meshSearch) enter(b *Box) float64 {
	enter, exit := narrowSpan(0, 1, float64(b.Min.X)-s.hi.x, float64(b.Max.X)-s.lo.x, s.perMove.x)
	enter, exit = narrowSpan(enter, exit, float64(b.Min.Y)-s.hi.y, float64(b.Max.Y)-s.lo.y, s.perMove.y)
	enter, exit = narrowSpan(enter, exit, float64(b.Min.Z)-s.hi.z, float64(b.Max.Z)-s.lo.z, s.perMove.z)
	if enter > exit {
		return math.Inf(1)
	}
	return enter
}

// narrowSpan cuts a span of fractions down to those at which the mover has gone between lo and hi on one axis.
func narrowSpan(enter, exit, lo, hi, perMove float64) (float64, float64) {
	if perMove < 0 {
		lo, hi = hi, lo
	}
	if t := mul64(lo, perMove); t > enter {
		enter = t
	}
	if t := mul64(hi, perMove); t < exit {
		exit = t
	}
	return enter, exit
}

func (s *meshSearch) test(leaf []int32) {
	for _, i := range leaf {
		var hit Hit
		var touch contact
		if t := &s.mesh.all[i]; s.isRay {
			hit, touch = s.ray.sweep(t)
		} else if bounds := t.Bounds(); s.enter(&bounds) <= s.limit() {
			hit, touch = s.box.sweep(t)
		}
		s.offer(hit, touch, i)
	}
}
