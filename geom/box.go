package geom

import "math"

// Box is an axis-aligned box.
type Box struct{ Min, Max Vec3 }

// Hit is where a sweep first touches something.
type Hit struct {
	// Fraction is how much of the move was free, from 0 to 1.
	Fraction float32
	// Normal is the unit vector that points out of the surface.
	Normal Vec3
}

// BoxAround returns the box that reaches half either way from center.
func BoxAround(center, half Vec3) Box { return Box{center.Sub(half), center.Add(half)} }

// Center returns the middle of the box.
func (b Box) Center() Vec3 { return b.Min.Add(b.Max).Scale(0.5) }

// Half returns half the box's size on each axis.
func (b Box) Half() Vec3 { return b.Max.Sub(b.Min).Scale(0.5) }

// Overlaps reports whether the boxes reach into each other. Touching is not overlapping.
func (b Box) Overlaps(other Box) bool {
	return b.Min.X < other.Max.X && other.Min.X < b.Max.X &&
		b.Min.Z < other.Max.Z && other.Min.Z < b.Max.Z &&
		b.Min.Y < other.Max.Y && other.Min.Y < b.Max.Y
}

// meets is Overlaps with touching included.
func (b *Box) meets(other *Box) bool {
	return b.Min.X <= other.Max.X && other.Min.X <= b.Max.X &&
		b.Min.Z <= other.Max.Z && other.Min.Z <= b.Max.Z &&
		b.Min.Y <= other.Max.Y && other.Min.Y <= b.Max.Y
}

// Sweep moves a box of half size half, centred at from, by move, and reports where it hits b. A
// zero half makes it a ray.
//
// Touching a face while moving along it or away from it is no hit. So a ray can run exactly down the
// seam of two boxes; let the boxes of one wall overlap a little.
//
// A ray that starts strictly inside hits at 0. A box that starts overlapping hits at 0 only if it
// moves deeper through the nearest face, so that a closing door never traps a player.
func (b Box) Sweep(from, move, half Vec3) (Hit, bool) {
	hit, touch := b.sweep(&boxPath{from, move, half})
	return hit, touch != missed
}

// boxPath is the arguments of a sweep.
type boxPath struct{ from, move, half Vec3 }

// contact says how a sweep met a box. Of two at the same fraction, the greater is more telling.
type contact uint8

const (
	missed contact = iota
	onEdge
	// onRim is a box's face or edge meeting a triangle's corner or edge, with one normal that fits.
	onRim
	onFace
)

// firstHit is the best hit so far among the parts of a level.
type firstHit struct {
	hit     Hit
	contact contact
	order   int32
}

func (f *firstHit) offer(hit Hit, touch contact, order int32) {
	if touch != missed && f.isBeatenBy(hit, touch, order) {
		*f = firstHit{hit, touch, order}
	}
}

func (f *firstHit) isBeatenBy(hit Hit, touch contact, order int32) bool {
	switch {
	case f.contact == missed:
		return true
	case hit.Fraction != f.hit.Fraction:
		return hit.Fraction < f.hit.Fraction
	case touch != f.contact:
		return touch > f.contact
	}
	return order < f.order
}

func (b *Box) sweep(p *boxPath) (Hit, contact) {
	grown := Box{b.Min.Sub(p.half), b.Max.Add(p.half)}
	enterX, exitX := slab(grown.Min.X, grown.Max.X, p.from.X, p.move.X)
	enterY, exitY := slab(grown.Min.Y, grown.Max.Y, p.from.Y, p.move.Y)
	enterZ, exitZ := slab(grown.Min.Z, grown.Max.Z, p.from.Z, p.move.Z)
	enter, exit := max(enterX, enterY, enterZ), min(exitX, exitY, exitZ)
	if crosses := enter <= exit && enter <= 1 && exit > 0; !crosses {
		return Hit{}, missed
	}
	switch {
	case enter < 0:
		return grown.sweepFromInside(p)
	case enter == enterY:
		return Hit{enter, Vec3{Y: against(p.move.Y)}}, edgeIf(enter == enterX || enter == enterZ)
	case enter == enterX:
		return Hit{enter, Vec3{X: against(p.move.X)}}, edgeIf(enter == enterZ)
	}
	return Hit{enter, Vec3{Z: against(p.move.Z)}}, onFace
}

// slab returns the fractions of a move between which it is inside lo..hi on one axis. It divides,
// where a reciprocal would be faster, so that a move found free cannot be rounded into the box.
func slab(lo, hi, from, move float32) (enter, exit float32) {
	switch {
	case move > 0:
		return (lo - from) / move, (hi - from) / move
	case move < 0:
		return (from - hi) / -move, (from - lo) / -move
	case move == 0 && lo < from && from < hi:
		return -math.MaxFloat32, math.MaxFloat32
	}
	return math.MaxFloat32, -math.MaxFloat32
}

func (b *Box) sweepFromInside(p *boxPath) (Hit, contact) {
	depthX, outX := wayOut(b.Min.X, b.Max.X, p.from.X, p.move.X)
	depthY, outY := wayOut(b.Min.Y, b.Max.Y, p.from.Y, p.move.Y)
	depthZ, outZ := wayOut(b.Min.Z, b.Max.Z, p.from.Z, p.move.Z)
	normal := Vec3{Z: outZ}
	switch min(depthX, depthY, depthZ) {
	case depthY:
		normal = Vec3{Y: outY}
	case depthX:
		normal = Vec3{X: outX}
	}
	if p.half == (Vec3{}) || p.move.Dot(normal) < 0 {
		return Hit{Normal: normal}, onFace
	}
	return Hit{}, missed
}

// wayOut returns how far, and in which direction, the nearer end of lo..hi is. From the very middle,
// it is the end that the move heads for.
func wayOut(lo, hi, from, move float32) (depth, direction float32) {
	below, above := from-lo, hi-from
	if below < above || below == above && move < 0 {
		return below, -1
	}
	return above, 1
}

func against(move float32) float32 {
	if move > 0 {
		return -1
	}
	return 1
}

func edgeIf(tied bool) contact {
	if tied {
		return onEdge
	}
	return onFace
}
