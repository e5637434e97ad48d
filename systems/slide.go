package systems

import (
	"math"

	"github.com/retick/retick/geom"
)

const (
	// maxSlideHits bounds the surfaces and stairs met in one step. What is left of the move is lost.
	maxSlideHits = 16
	// minFloorNormal is the cosine of the steepest slope that can be stood on, about 45°.
	minFloorNormal = 0.7
)

// skinAt is the gap, in metres, that a body at a place leaves to what stops it. Without one, rounding would sink
// it into a wall, and it would catch on the seam to the next. The gap is a millimetre while a float32 resolves
// that. From 16,384 m on it is two of the float's steps, so that it still holds where the steps double.
func skinAt(at geom.Vec3) float32 {
	const exponentBits = 0x7f800000
	farthest := max(at.X, -at.X, at.Y, -at.Y, at.Z, -at.Z)
	if farthest < 1<<14 {
		return 1.0 / 1024
	}
	return math.Float32frombits(math.Float32bits(farthest)&exponentBits) / (1 << 22)
}

// slider moves an upright box through a level. It only ever goes where a sweep found room.
type slider struct {
	level          geom.Level
	half           geom.Vec3
	stepHeight     float32
	skin           float32
	feet, velocity geom.Vec3
	grounded       bool
}

// slide goes as far along move as it can, turning along surfaces and climbing stairs.
func (s *slider) slide(move geom.Vec3) {
	var previous geom.Vec3
	for range maxSlideHits {
		if move == (geom.Vec3{}) {
			return
		}
		hit, blocked := s.sweep(s.feet, move)
		if !blocked {
			s.feet = s.feet.Add(move)
			return
		}
		if s.grounded && !isFloor(hit.Normal) && s.climb(move, hit) {
			move = move.Scale(1 - hit.Fraction)
			continue
		}
		if hit.Fraction == 0 {
			s.easeOut(hit.Normal)
		}
		move = move.Scale(1 - s.approach(move, hit))
		normal := s.meet(hit.Normal, previous)
		move, previous = deflect(move, normal, previous), normal
	}
}

// approach goes along move until a skin is left to the hit, and returns the fraction gone. From
// within two skins it stays put, so that resting on a surface or pushing at one changes no bit.
func (s *slider) approach(move geom.Vec3, hit geom.Hit) float32 {
	closing := -move.Dot(hit.Normal)
	if geom.Mul(closing, hit.Fraction) > 2*s.skin {
		fraction := hit.Fraction - s.skin/closing
		s.feet = s.feet.AddScaled(move, fraction)
		return fraction
	}
	return 0
}

// meet lands on a floor or loses speed to any other surface. It returns the normal to slide along.
func (s *slider) meet(normal, previous geom.Vec3) geom.Vec3 {
	if isFloor(normal) {
		s.grounded = true
		return normal
	}
	if s.grounded && normal.Y > 0 {
		// Sliding along a steep slope as it is would carry a walker up it.
		normal = flat(normal).Normalize()
	}
	s.velocity = deflect(s.velocity, normal, previous)
	return normal
}

// deflect removes the part of v that runs into a surface. If that turns it into the previous
// surface, only the part along their crease remains.
func deflect(v, normal, previous geom.Vec3) geom.Vec3 {
	into := v.Dot(normal)
	if into >= 0 {
		return v
	}
	along := v.AddScaled(normal, -into)
	if along.Dot(previous) >= 0 || normal.Dot(previous) > 0.999 {
		return along
	}
	crease := normal.Cross(previous).Normalize()
	return crease.Scale(v.Dot(crease))
}

// climb puts the body on the edge of what it hit, if that is a stair. It looks for the tread first:
// that rules out a wall with one sweep, and needs no more headroom than this stair does.
func (s *slider) climb(move geom.Vec3, hit geom.Hit) bool {
	across := move.Scale(hit.Fraction).AddScaled(hit.Normal, -s.skin)
	across.Y = 0
	highest := s.highestStair()
	tread, found := s.sweep(s.feet.Add(across).Add(geom.Vec3{Y: highest}), geom.Vec3{Y: -highest})
	if !found || tread.Fraction == 0 || !isFloor(tread.Normal) {
		return false
	}
	return s.mount(geom.Vec3{Y: geom.Mul(highest, 1-tread.Fraction) + s.skin}, across)
}

func (s *slider) highestStair() float32 { return s.stepHeight + 2*s.skin }

// mount rises and then goes across, if there is room for both.
func (s *slider) mount(rise, across geom.Vec3) bool {
	raised := s.feet.Add(rise)
	if !s.isFree(raised, across) || !s.isFree(s.feet, rise) {
		return false
	}
	s.feet = raised.Add(across)
	return true
}

// keepToGround follows the floor down by up to a stair, or finds that there is none.
func (s *slider) keepToGround() {
	down := geom.Vec3{Y: -s.stepHeight - 4*s.skin}
	hit, found := s.sweep(s.feet, down)
	s.velocity.Y, s.grounded = 0, found && isFloor(hit.Normal)
	if s.grounded {
		s.approach(down, hit)
	}
}

// easeOut backs a skin out of a surface that the body overlaps, as after a teleport or a push. One
// that it only touches, it does not reach again before the very end of the way back.
func (s *slider) easeOut(normal geom.Vec3) {
	out := s.feet.AddScaled(normal, s.skin)
	back := s.center(s.feet).Sub(s.center(out))
	if hit, found := s.sweep(out, back); found && hit.Fraction < 1 && s.isFree(s.feet, out.Sub(s.feet)) {
		s.feet = out
	}
}

func (s *slider) isFree(feet, move geom.Vec3) bool {
	_, blocked := s.sweep(feet, move)
	return !blocked
}

func (s *slider) sweep(feet, move geom.Vec3) (geom.Hit, bool) {
	if s.level == nil {
		return geom.Hit{}, false
	}
	return s.level.Sweep(s.center(feet), move, s.half)
}

func (s *slider) center(feet geom.Vec3) geom.Vec3 {
	feet.Y += s.half.Y
	return feet
}

func isFloor(normal geom.Vec3) bool { return normal.Y >= minFloorNormal }
