package geom

import "math"

const (
	// glancing is the sine of the angle within which a move may be meant to run along a surface.
	glancing = 1.0 / (1 << 12)
	// parallel is the cosine from which two axes count as one.
	parallel = 1 - 1.0/(1<<20)
)

var boxAxes = [...]wide{{y: 1}, {x: 1}, {z: 1}}

// boxCast tests one moving box against triangles. The two overlap while no axis separates them, and 13 axes can: the
// box's three, the triangle's normal, and those across an edge of each.
type boxCast struct {
	line
	half wide
	// extent bounds the coordinates that the box reaches, and so their rounding.
	extent wide
	// along is the most that a move along a surface may close on it.
	along float64
	// sunk is how deep the box starts in a face, and excused how deep it may be in the faces that it moves along.
	sunk, excused float64

	// The rest describes the triangle at hand.
	axes        [13]separatingAxis
	count       int
	enter, exit float64
}

// faceAxis is the index of the triangle's normal. The box's axes come first, since they rule out most triangles cheaply.
const faceAxis = len(boxAxes)

// A separatingAxis is a unit direction along which the box and a triangle are compared.
type separatingAxis struct {
	direction wide
	// The box is clear of the triangle after going ahead, or back, this far.
	ahead, back float64
	// speed is how far the whole move goes ahead, and radius how far the box reaches from its centre.
	speed, radius float64
	// slack is the overlap that rounding explains, which still counts as touching.
	slack float64
}

// An escape is the shorter way out of a triangle along one axis.
type escape struct {
	normal         wide
	depth, closing float64
}

func (c *boxCast) start(path line, half, extent wide) {
	c.line, c.half, c.extent, c.along = path, half, extent, mul64(path.move.length(), glancing)
}

// excuseSunkFaces lets a box that starts in a face pass the other triangles of that face, whose edges it would otherwise
// run into. It reports whether there is such a face.
func (c *boxCast) excuseSunkFaces() bool {
	c.excused = mul64(c.sunk, 1.125)
	return c.sunk > 0
}

func (c *boxCast) sweep(t *Triangle) (Hit, contact) {
	if !c.overlaps(t) {
		return Hit{}, missed
	}
	at, span := max(c.enter, 0), min(c.exit, 1)-max(c.enter, 0)
	face, slack := c.axes[faceAxis].escapeAt(at), c.axes[faceAxis].slack
	if c.grazes(face, span, slack+c.excused) {
		c.noteDepth(face)
		return Hit{}, missed
	}
	nearest := face
	for i := range c.count {
		a := &c.axes[i]
		way := a.escapeAt(at)
		// A box with no width on an axis would slip between two triangles that it only touched.
		beside := way.depth < a.radius
		if i == faceAxis || !beside && way.closing <= 0 {
			continue
		}
		if beside && c.grazes(way, span, a.slack) {
			return Hit{}, missed
		}
		if way.depth < nearest.depth {
			nearest = way
		}
	}

	// Where a surface cuts the box, one of its triangles is at least 1/√3 as deep on every axis, or reaches the box's
	// core. So this finds the surface's own normal, and not that of an edge which lies within it.
	core := mul64(min(c.half.x, c.half.y, c.half.z), 0.5)
	touch := onRim
	if face.depth <= mul64(nearest.depth, 2)+slack || nearest.depth > core+slack {
		nearest, touch = face, onFace
		c.noteDepth(face)
	}
	if nearest.closing <= 0 || c.enter < 0 && c.grazes(nearest, span, nearest.depth+slack) {
		return Hit{}, missed
	}
	if c.touchesElsewhere(nearest.normal, at, slack) {
		touch = onEdge
	}
	return Hit{float32(at), nearest.normal.narrow()}, touch
}

// touchesElsewhere reports whether another normal fits as well, so that a neighbour's hit is the more telling.
func (c *boxCast) touchesElsewhere(normal wide, fraction, slack float64) bool {
	for i := range c.count {
		if way := c.axes[i].escapeAt(fraction); way.depth <= slack && math.Abs(way.normal.dot(normal)) < parallel {
			return true
		}
	}
	return false
}

func (c *boxCast) noteDepth(face escape) {
	if c.enter < 0 {
		c.sunk = max(c.sunk, face.depth)
	}
}

// grazes reports whether the box moves along or away, and gets no deeper than a limit during a span of the move.
func (c *boxCast) grazes(way escape, span, limit float64) bool {
	return way.closing <= c.along && way.depth+mul64(max(way.closing, 0), span) <= limit
}

func (a *separatingAxis) escapeAt(fraction float64) escape {
	gone := mul64(a.speed, fraction)
	lead := a.ahead - a.back
	// A box with no width is on neither side of what it touches, so it keeps the side that it came from.
	if a.radius > a.slack {
		lead -= mul64(gone, 2)
	}
	if lead < 0 || lead == 0 && a.speed >= 0 {
		return escape{wide{}.add(a.direction), a.ahead - gone, -a.speed}
	}
	return escape{wide{}.sub(a.direction), a.back + gone, a.speed}
}

// overlaps lists the axes, and finds the fractions between which the box overlaps or touches the triangle.
func (c *boxCast) overlaps(t *Triangle) bool {
	c.count, c.enter, c.exit = 0, math.Inf(-1), math.Inf(1)
	// These round as Box.Sweep does, so they need no slack.
	bounds, half := t.Bounds(), c.half.narrow()
	ahead, back := widen(bounds.Max.Add(half)).sub(c.from), c.from.sub(widen(bounds.Min.Sub(half)))
	if !c.add(&boxAxes[0], ahead.y, back.y, c.move.y, c.half.y, 0) ||
		!c.add(&boxAxes[1], ahead.x, back.x, c.move.x, c.half.x, 0) ||
		!c.add(&boxAxes[2], ahead.z, back.z, c.move.z, c.half.z, 0) {
		return false
	}

	lo, hi := widen(bounds.Min), widen(bounds.Max)
	extent := wide{max(-lo.x, hi.x, c.extent.x), max(-lo.y, hi.y, c.extent.y), max(-lo.z, hi.z, c.extent.z)}
	corners := [3]wide{widen(t[0]).sub(c.from), widen(t[1]).sub(c.from), widen(t[2]).sub(c.from)}
	if !c.addFace(t.normal(), hi.sub(lo), &corners, extent) {
		return false
	}
	for i := range t {
		edge := widen(t[(i+1)%3]).sub(widen(t[i]))
		for _, axis := range boxAxes {
			across := edge.cross(axis)
			if !across.isAligned() && !c.project(across.unit(), &corners, extent) {
				return false
			}
		}
	}
	return true
}

func (c *boxCast) addFace(normal, size wide, corners *[3]wide, extent wide) bool {
	for i := range faceAxis {
		if a := &c.axes[i]; size.dot(a.direction) == 0 {
			// It takes over the rounding of the box's axis, so that it ties with the edges that lie in it.
			return c.add(&a.direction, a.ahead, a.back, a.speed, a.radius, mul64(extent.dot(a.direction), float32Error))
		}
	}
	overlaps := c.project(normal.unit(), corners, extent)
	// Rounding tips a narrow triangle, and the box reaches far beyond it.
	face, width := &c.axes[faceAxis], normal.length()/size.taxicab()
	face.slack += mul64(min(face.slack/width, glancing), c.half.taxicab())
	return overlaps
}

func (c *boxCast) project(direction wide, corners *[3]wide, extent wide) bool {
	p, q, r := direction.dot(corners[0]), direction.dot(corners[1]), direction.dot(corners[2])
	// What has been turned has the error of its largest coordinate in each.
	radius, slack := direction.abs().dot(c.half), mul64(max(extent.x, extent.y, extent.z), float32Error*math.Sqrt2)
	return c.add(&direction, max(p, q, r)+radius, radius-min(p, q, r), direction.dot(c.move), radius, slack)
}

// add reports whether the two can still overlap during the move.
func (c *boxCast) add(direction *wide, ahead, back, speed, radius, slack float64) bool {
	a := &c.axes[c.count]
	a.direction, a.ahead, a.back, a.speed, a.radius, a.slack = *direction, ahead, back, speed, radius, slack
	c.count++
	switch {
	case a.speed > 0:
		c.enter, c.exit = max(c.enter, -a.back/a.speed), min(c.exit, a.ahead/a.speed)
	case a.speed < 0:
		c.enter, c.exit = max(c.enter, a.ahead/a.speed), min(c.exit, -a.back/a.speed)
	case a.ahead < 0 || a.back < 0:
		return false
	}
	return c.enter <= c.exit && c.enter <= 1 && c.exit > 0
}
