package shotreport

import (
	"cmp"
	"slices"

	"github.com/retick/retick/geom"
)

// maxCover is how many boxes a panel draws: those nearest to the path.
const maxCover = 200

// drawBoxes draws the level as a section, since whole boxes would bury the shot: from above the floor
// would fill the panel, and from the side any long wall would.
func (p *panel) drawBoxes(cover *geom.Boxes) (partial bool) {
	boxes, partial := p.nearbyCover(cover)
	for _, b := range boxes {
		if outline, style := p.section(b); len(outline) > 0 {
			var points []geom.Vec3
			top, bottom := min(b.Max.Y, p.center.Y+2*p.reach()), max(b.Min.Y, p.center.Y-2*p.reach())
			for _, corner := range outline {
				points = append(points, geom.Vec3{X: corner.X, Y: bottom, Z: corner.Z}, geom.Vec3{X: corner.X, Y: top, Z: corner.Z})
			}
			p.path(p.outline(0, points...), style)
		}
	}
	return partial
}

func (p *panel) nearbyCover(cover *geom.Boxes) (boxes []geom.Box, partial bool) {
	type ranked struct {
		geom.Box
		gap float32
	}
	var near []ranked
	reach := p.reach()
	for b := range cover.Near(geom.BoxAround(p.center, geom.Vec3{X: reach, Y: reach, Z: reach})) {
		near = append(near, ranked{b, boxShape(b).Gap(p.scene.Path.From, p.scene.Path.Move)})
	}
	slices.SortStableFunc(near, func(a, b ranked) int { return cmp.Compare(a.gap, b.gap) })
	boxes = make([]geom.Box, min(len(near), maxCover))
	for i := range boxes {
		boxes[i] = near[i].Box
	}
	return boxes, len(near) > maxCover
}

func boxShape(b geom.Box) geom.Shape { return geom.OrientedBox(b.Center(), b.Half(), geom.Quat{}) }

// section returns the part of a box's footprint that this panel shows, and how to paint it.
func (p *panel) section(b geom.Box) (outline []geom.Vec3, style string) {
	s, reach := p.scene, p.reach()
	forward, across := s.heading()
	outline = footprint(b, p.center, 2*reach)
	switch p.side {
	case fromTheSide:
		half := s.Path.Radius + 0.01
		return slab(outline, s.Path.From, across, -half, half), coverStyle
	case fromTheShooter:
		// Only what lies just before the subject, which is what could have hidden it.
		return slab(outline, p.center, forward, -reach, s.Path.Radius+0.05), offCoverStyle
	}
	start, stop := s.Path.From, s.along(s.travelled())
	if under(b, start) && under(b, stop) {
		return nil, ""
	}
	// A box that the shot passes over or under is fainter, or it would seem to be shot through.
	y, margin := s.Path.Nearest(b.Center()).Y, s.Path.Radius+0.01
	if y > b.Min.Y-margin && y < b.Max.Y+margin || s.Met && boxShape(b).Distance(stop) < margin {
		return outline, coverStyle
	}
	return outline, offCoverStyle
}

// under reports whether a box's footprint holds a point, as a floor's or a ceiling's does.
func under(b geom.Box, p geom.Vec3) bool {
	return b.Min.X < p.X && p.X < b.Max.X && b.Min.Z < p.Z && p.Z < b.Max.Z
}

// footprint is a box's ground plan, cut to a square about a point so that a vast box stays precise.
func footprint(b geom.Box, about geom.Vec3, half float32) []geom.Vec3 {
	x0, x1 := max(b.Min.X, about.X-half), min(b.Max.X, about.X+half)
	z0, z1 := max(b.Min.Z, about.Z-half), min(b.Max.Z, about.Z+half)
	return []geom.Vec3{{X: x0, Z: z0}, {X: x1, Z: z0}, {X: x1, Z: z1}, {X: x0, Z: z1}}
}

// slab keeps the part of a convex polygon that lies from lo to hi along an axis.
func slab(polygon []geom.Vec3, origin, axis geom.Vec3, lo, hi float32) []geom.Vec3 {
	polygon = cut(polygon, func(p geom.Vec3) float32 { return p.Sub(origin).Dot(axis) - lo })
	return cut(polygon, func(p geom.Vec3) float32 { return hi - p.Sub(origin).Dot(axis) })
}

// cut keeps the part of a convex polygon where depth is not negative.
func cut(polygon []geom.Vec3, depth func(geom.Vec3) float32) (kept []geom.Vec3) {
	for i, a := range polygon {
		b := polygon[(i+1)%len(polygon)]
		if depth(a) >= 0 {
			kept = append(kept, a)
		}
		if (depth(a) >= 0) != (depth(b) >= 0) {
			kept = append(kept, a.Lerp(b, depth(a)/(depth(a)-depth(b))))
		}
	}
	return kept
}
