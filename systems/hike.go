package systems

import "github.com/retick/retick/geom"

const (
	// footholdSkins is how far a body gets onto a stair that it climbs, so that no rounding takes it off again.
	footholdSkins = 4
	// treadProbes is how many places beyond a steep face are tried for a tread.
	treadProbes = 4
	// sharpestCorner is the sine of the angle below which two walls count as a corridor, which a body does not back out of.
	sharpestCorner = 0.05
)

// hasTriangles reports whether a level, or the fixed part of the engine's, is a geom.Surface.
func hasTriangles(level geom.Level) bool {
	if engine, ok := level.(interface{ Fixed() geom.Level }); ok {
		level = engine.Fixed()
	}
	_, ok := level.(geom.Surface)
	return ok
}

// A hiker is a slider among triangles, where surfaces meet at any angle. Other levels keep the slider's own
// moves, on whose every bit their recordings depend.
type hiker struct {
	slider
	// lift is how far a slope raised the last stretch of a move. Past a crest, that leaves the body in the air.
	lift    float32
	metWall bool
}

// travel makes one step's move. The stride is the move that the input asks for, at full speed.
func (h *hiker) travel(move, stride geom.Vec3) {
	start := *h
	h.slide(move)
	moved := flat(h.feet) != flat(start.feet)
	if moved {
		h.keepOffWalls()
	}
	// Speed along one wall of a wide corner would carry a walker on along the other, and so back and forth for ever.
	if (h.metWall || !moved) && start.grounded && move.Dot(stride) > 0 {
		if pushed := start; pushed.slide(stride) {
			h.feet, h.lift, h.velocity = pushed.feet, 0, geom.Vec3{}
		}
	}
	if h.grounded {
		h.velocity.Y, h.grounded = 0, h.keepToGround(flat(h.feet.Sub(start.feet)).Length())
	}
}

// slide goes as far toward a wish as it can, and reports whether that ends in a corner. Each turn starts from the wish
// again, so that the body is never thrown back.
func (h *hiker) slide(wish geom.Vec3) (cornered bool) {
	var met wedge
	for range maxSlideHits {
		move := met.allow(wish, h.grounded)
		if move == (geom.Vec3{}) {
			cornered = met.count > 1
			break
		}
		hit, blocked := h.sweep(h.feet, move)
		if !blocked {
			h.feet, h.lift = h.feet.Add(move), max(move.Y, 0)
			break
		}
		gone := h.approach(move, hit)
		if h.grounded && !isFloor(hit.Normal) && h.climb(flat(move).Scale(hit.Fraction-gone), hit.Normal) {
			wish, met.count = wish.Scale(1-hit.Fraction), 0
			continue
		}
		if gone > 0 {
			wish, met.count = wish.Scale(1-gone), 0
		} else if hit.Fraction == 0 {
			h.standOff(move, hit)
		}
		met.add(hit.Normal)
		h.grounded, h.metWall = h.grounded || met.holds(), h.metWall || !isFloor(hit.Normal)
	}
	if met.count > 0 {
		h.velocity = met.allow(h.velocity, h.grounded)
	}
	return cornered
}

// climb puts the body on a stair whose face it would meet after a way across.
func (h *hiker) climb(across, face geom.Vec3) bool {
	across = across.AddScaled(flat(face).Normalize(), -footholdSkins*h.skin)
	highest := h.highestStair()
	above := h.feet.Add(across).Add(geom.Vec3{Y: highest})
	tread, found := h.sweep(above, geom.Vec3{Y: -highest})
	drop := geom.Mul(highest, tread.Fraction)
	if found && !isFloor(tread.Normal) {
		drop, found = h.treadBeyond(above, drop, tread.Normal)
	}
	return found && drop > 0 && h.mount(geom.Vec3{Y: highest - drop + h.skin}, across)
}

// treadBeyond looks for a floor at the top of a steep face, such as the bevel of a stair, from a place that is a height above
// that face. It returns how far below the place the floor is.
func (h *hiker) treadBeyond(above geom.Vec3, height float32, face geom.Vec3) (drop float32, found bool) {
	run := flat(face).Scale(-geom.Mul(height, face.Y) / flat(face).LengthSquared())
	if !(face.Y > 0 && run.Length() > h.skin) {
		return 0, false
	}
	if wall, blocked := h.sweep(above, run); blocked {
		run = run.Scale(wall.Fraction)
	}
	for i := range treadProbes {
		tread, found := h.sweep(above.AddScaled(run, float32(i+1)/treadProbes), geom.Vec3{Y: -height})
		if found && tread.Fraction > 0 && isFloor(tread.Normal) {
			return geom.Mul(height, tread.Fraction), true
		}
	}
	return 0, false
}

// keepToGround follows the ground down by a stair, and by as much as its slope falls over the distance gone. It reports
// whether there is any.
func (h *hiker) keepToGround(distance float32) bool {
	stair := h.highestStair() + 2*h.skin + h.lift
	down := geom.Vec3{Y: -stair - distance/minFloorNormal}
	hit, found := h.sweep(h.feet, down)
	drop := geom.Mul(-down.Y, hit.Fraction)
	switch {
	case !found:
		return false
	case !isFloor(hit.Normal):
		return drop <= stair && h.standOnSteep(down, hit)
	case drop > stair+geom.Mul(distance, flat(hit.Normal).Length())/hit.Normal.Y:
		return false
	case drop == 0 && h.climb(geom.Vec3{}, geom.Vec3{}):
		// It was sunk, as a box is that a game has put on a slope by its middle.
	case h.approach(down, hit) == 0 && (distance > 0 || drop == 0):
		h.standOff(down, hit)
	}
	return true
}

// standOnSteep keeps the body on a steep face that is the last part of a stair, or else lets it slip by up to a stair to
// where it can stand.
func (h *hiker) standOnSteep(down geom.Vec3, hit geom.Hit) bool {
	trial, highest := *h, h.highestStair()
	trial.approach(down, hit)
	above := h.feet.AddScaled(down, hit.Fraction).Add(geom.Vec3{Y: highest})
	if _, found := h.treadBeyond(above, highest, hit.Normal); !found {
		trial.grounded = false
		trial.slide(geom.Vec3{Y: -highest})
	}
	if trial.grounded {
		h.feet = trial.feet
	}
	return trial.grounded
}

// keepOffWalls restores the skin on every side. No move along a slanted wall runs into it, but the rounding of each can,
// and would in time carry the body through.
func (h *hiker) keepOffWalls() {
	for _, probe := range [...]geom.Vec3{{X: h.skin}, {X: -h.skin}, {Z: h.skin}, {Z: -h.skin}} {
		if hit, found := h.sweep(h.feet, probe); found && !isFloor(hit.Normal) {
			h.standOff(probe, hit)
			h.metWall = true
		}
	}
}

// standOff backs away from what a move hits until a skin is left, if there is room.
func (h *hiker) standOff(move geom.Vec3, hit geom.Hit) {
	lacking := h.skin + geom.Mul(move.Dot(hit.Normal), hit.Fraction)
	if lacking < h.skin/8 {
		return
	}
	out := hit.Normal.Scale(lacking)
	behind, blocked := h.sweep(h.feet, out)
	if blocked {
		// The way out of a sharp corner is along its other side.
		out = hit.Normal.AddScaled(behind.Normal, -hit.Normal.Dot(behind.Normal))
		out = out.Scale(lacking / max(out.Dot(hit.Normal), sharpestCorner*sharpestCorner))
		blocked = !h.isFree(h.feet, out)
	}
	if !blocked {
		h.feet = h.feet.Add(out)
	}
}
