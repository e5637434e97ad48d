package shotreport

import (
	"cmp"
	"slices"
	"strings"

	"github.com/retick/retick/geom"
)

// maxFacets is how many triangles a panel draws of one layer: those nearest to the path.
const maxFacets = 2000

// A layer is the part of the world from lo to hi along an axis.
type layer struct {
	origin, axis geom.Vec3
	lo, hi       float32
}

// drawMesh draws where a plane cuts the level, and faintly what else could have stopped the shot or hidden its target.
// It reports whether it left triangles out.
func (p *panel) drawMesh(mesh *geom.Mesh) (partial bool) {
	const thin = 0.001
	around := p.meshLayer()
	if around.hi > around.lo {
		partial = p.drawLayer(mesh, around, offCoverFill)
	}
	section := around
	section.lo, section.hi = -thin, thin
	return p.drawLayer(mesh, section, sectionStyle) || partial
}

// meshLayer has its origin in the plane of the section. From above and from the side that plane holds the path, so the
// shot stops on a line of the picture.
func (p *panel) meshLayer() layer {
	const steep = 0.9
	s, radius := p.scene, p.scene.Path.Radius
	forward, across := s.heading()
	aim := cmp.Or(s.direction(), forward)
	switch {
	case p.side == fromTheSide:
		return layer{s.Path.From, across, -radius, radius}
	case p.side == fromTheShooter:
		// A little short of the subject, or a wall that stopped the shot would lie in the plane.
		const short = 0.05
		depth := p.center.Sub(s.Path.From).Dot(aim) - short
		// It reaches back past where the shot stopped, but not behind the shooter.
		nearest := max(min(s.travelled(), depth)-p.reach(), 0)
		return layer{p.center.AddScaled(aim, -short), aim, nearest - depth, radius + 2*short}
	case aim.Y > steep || aim.Y < -steep:
		// A plane that held this path would be seen on edge.
		return layer{s.along(s.travelled() / 2), geom.Vec3{Y: 1}, 0, 0}
	}
	return layer{s.Path.From, aim.Cross(across), -radius, radius}
}

func (p *panel) drawLayer(mesh *geom.Mesh, l layer, style string) (partial bool) {
	wide, high := float32((p.width/2+4)/p.scale), float32((p.height/2+4)/p.scale)
	facets, partial := p.nearestFacets(mesh, []layer{l, {p.center, p.right, -wide, wide}, {p.center, p.down, -high, high}})
	// The outlines all turn one way, so one path fills them evenly where they overlap.
	var data strings.Builder
	for _, f := range facets {
		dots := make([]dot, len(f.corners))
		for i, corner := range f.corners {
			dots[i] = p.project(corner)
		}
		verb := "M"
		for _, d := range hull(dots) {
			data.WriteString(verb + d.String())
			verb = "L"
		}
		data.WriteString("Z")
	}
	if len(facets) > 0 {
		p.path(data.String(), style)
	}
	return partial
}

// A facet is what a panel shows of a triangle.
type facet struct {
	corners []geom.Vec3
	gap     float32
}

// nearestFacets goes through the whole mesh, since the box around a long, slanted shot may hold it all anyway.
func (p *panel) nearestFacets(mesh *geom.Mesh, within []layer) (facets []facet, partial bool) {
	trim := func() {
		if len(facets) > maxFacets {
			slices.SortStableFunc(facets, func(a, b facet) int { return cmp.Compare(a.gap, b.gap) })
			facets, partial = facets[:maxFacets], true
		}
	}
	for t := range mesh.All() {
		corners := clip(t, within)
		if len(corners) == 0 {
			continue
		}
		var radius float32
		for _, corner := range corners {
			radius = max(radius, corner.Distance(corners[0]))
		}
		facets = append(facets, facet{corners, geom.Sphere(corners[0], radius).Gap(p.scene.Path.From, p.scene.Path.Move)})
		if len(facets) == 2*maxFacets {
			trim()
		}
	}
	trim()
	return facets, partial
}

// clip allocates nothing for the many triangles that lie wholly outside a layer.
func clip(t geom.Triangle, within []layer) []geom.Vec3 {
	for _, l := range within {
		a, b, c := t[0].Sub(l.origin).Dot(l.axis), t[1].Sub(l.origin).Dot(l.axis), t[2].Sub(l.origin).Dot(l.axis)
		if max(a, b, c) < l.lo || min(a, b, c) > l.hi {
			return nil
		}
	}
	corners := slices.Clone(t[:])
	for _, l := range within {
		corners = slab(corners, l.origin, l.axis, l.lo, l.hi)
	}
	return corners
}
