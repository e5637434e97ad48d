package systems

import (
	"cmp"

	"github.com/retick/retick/geom"
)

// A liftingLevel tells its solid entities, which may have moved into a body, from its fixed geometry. The
// engine's level is one.
type liftingLevel interface {
	// SolidsIn lists the solids that a box overlaps, in no order and until the next call.
	SolidsIn(center, half geom.Vec3) []geom.Box
	// SweepOut is Sweep through the solids that the box starts in.
	SweepOut(from, move, half geom.Vec3) (geom.Hit, bool)
}

// solidPrecision is how much higher a client may find a solid's top than the server does, since its position and
// its size are sent rounded. Lifting by less would mispredict a walker who stands still on a solid at rest.
const solidPrecision = 0.01

// rideLift puts the body on top of a solid that has risen into it, or as near to that as a ceiling allows.
func (s *slider) rideLift() {
	level, ok := s.level.(liftingLevel)
	if !ok {
		return
	}
	depth := s.depthInLift(level)
	if !(depth > solidPrecision+s.skin) {
		return
	}
	up := geom.Vec3{Y: depth + s.skin}
	if ceiling, blocked := level.SweepOut(s.center(s.feet), up, s.half); blocked {
		s.approach(up, ceiling)
	} else {
		s.feet = s.feet.Add(up)
	}
	// A jump or a knock-back goes on. This sweep also tells the engine that the step met a solid.
	s.grounded = !s.isFree(s.feet, geom.Vec3{Y: -4 * s.skin}) && s.velocity.Y <= 0
}

// depthInLift is how far the feet are below the top of a solid that has come from beneath, or zero. A step cannot
// know how a solid has moved, so it goes by where the solid is.
func (s *slider) depthInLift(level liftingLevel) float32 {
	center, stair := s.center(s.feet), s.highestStair()
	solids := level.SolidsIn(center, s.half)
	if len(solids) == 0 {
		return 0
	}
	floor, found := level.SweepOut(center, geom.Vec3{Y: -stair}, s.half)
	supported, drop := found && isFloor(floor.Normal), geom.Mul(stair, floor.Fraction)

	var shallow, deep float32
	for _, solid := range solids {
		depth, bottom := solid.Max.Y-s.feet.Y, solid.Min.Y-s.feet.Y
		switch {
		case supported && max(drop, bottom, -bottom) <= 3*s.skin:
			// It stands on the walker's own floor, so it has come from the side or from above.
		case depth <= stair:
			shallow = max(shallow, depth, s.skin)
		case !supported && solid.Center().Y < center.Y && (s.grounded || s.landsOn(solid)):
			// The walker has nothing else to stand on, so this is no door but a floor that rose by more than a stair.
			if deep == 0 || depth < deep {
				deep = depth
			}
		}
	}
	return cmp.Or(shallow, deep)
}

// landsOn reports whether the top is the nearest way out of a box that the body overlaps.
func (s *slider) landsOn(box geom.Box) bool {
	hit, found := box.Sweep(s.center(s.feet), geom.Vec3{Y: -1}, s.half)
	return found && isFloor(hit.Normal)
}
