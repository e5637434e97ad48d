package collide

import (
	"math"

	"github.com/retick/retick/geom"
)

// A sphere is a point with a radius, and a capsule is a segment of them. So each of their contacts comes from asking the
// other shape for its nearest point.

// probe is the contact of a shape with the sphere at a share of a round one's length.
func probe(round *Shape, share float32, b *Shape) Point {
	var p Point
	switch at := round.along(share); b.kind {
	case box:
		p = nearestOnBox(b, at)
	case triangle:
		p = nearestOnTriangle(b, at, toward(b.normal, round.Center.Sub(b.Center)))
	default:
		p = leaving(b.Center.AddScaled(b.axes[1], clamp(at.Sub(b.Center).Dot(b.axes[1]), -b.half[1], b.half[1])), at, b.axes[0])
		p.At, p.Gap = p.At.AddScaled(p.Normal, b.radius), p.Gap-b.radius
	}
	p.Gap -= round.radius
	return p
}

// leaving is the contact from one point to another. If they are the same, it takes a direction that it is given.
func leaving(from, to, otherwise geom.Vec3) Point {
	apart := to.Sub(from)
	if distance := apart.Length(); distance > 1e-6 {
		return Point{Normal: apart.Scale(1 / distance), Gap: distance, At: from}
	}
	return Point{Normal: otherwise, At: from}
}

func nearestOnBox(b *Shape, at geom.Vec3) Point {
	offset := at.Sub(b.Center)
	var outside geom.Vec3
	face := Point{Gap: -math.MaxFloat32}
	for i, axis := range b.axes {
		along := offset.Dot(axis)
		outside = outside.AddScaled(axis, along-clamp(along, -b.half[i], b.half[i]))
		if gap := abs(along) - b.half[i]; gap > face.Gap {
			face.Normal, face.Gap = toward(axis, offset), gap
		}
	}
	if face.Gap > 1e-5 {
		distance := outside.Length()
		face.Normal, face.Gap = outside.Scale(1/distance), distance
	}
	face.At = at.AddScaled(face.Normal, -face.Gap)
	return face
}

// nearestOnTriangle takes the side that the body is on, so the end of a capsule that has gone through is pulled back.
func nearestOnTriangle(t *Shape, at, side geom.Vec3) Point {
	offset := at.Sub(t.Center)
	var nearest geom.Vec3
	least := float32(math.MaxFloat32)
	for i, corner := range t.axes {
		edge, from := t.axes[(i+1)%3].Sub(corner), offset.Sub(corner)
		if edge.Cross(from).Dot(t.normal) >= 0 {
			continue
		}
		on := corner.AddScaled(edge, clamp(from.Dot(edge)/edge.LengthSquared(), 0, 1))
		if distance := offset.Sub(on).LengthSquared(); distance < least {
			nearest, least = on, distance
		}
	}
	if least < math.MaxFloat32 {
		return leaving(t.Center.Add(nearest), at, side)
	}
	gap := offset.Dot(side)
	return Point{Normal: side, Gap: gap, At: at.AddScaled(side, -gap)}
}

// separateRound looks for the nearest point of a capsule by halving, since the gap along it has a single minimum.
func separateRound(a, b *Shape, limit float32) Separation {
	p, share := probe(a, 0, b), float32(0)
	if a.kind == capsule {
		if least := p.Gap - geom.Mul(abs(p.Normal.Dot(a.axes[1])), a.half[1]); least > limit {
			return Separation{Normal: p.Normal, Gap: least}
		}
		end := float32(1)
		if p.Normal.Dot(a.axes[1]) > 0 {
			end = -1
		}
		// past reports whether the gap has begun to grow again on the way from the centre to that end.
		past := func() bool { return geom.Mul(p.Normal.Dot(a.axes[1]), end) > 0 }
		if p, share = probe(a, end, b), end; past() {
			for step := geom.Mul(end, 0.5); abs(step) > 1.0/1024; step = geom.Mul(step, 0.5) {
				if past() {
					share -= step
				} else {
					share += step
				}
				p = probe(a, share, b)
			}
		}
	}
	return Separation{Normal: p.Normal, Gap: p.Gap, share: share}
}

// touchRound gives a capsule that lies along the other shape a point at each end of the stretch on which it does.
func touchRound(points []Point, a, b *Shape, s *Separation, limit float32) []Point {
	nearest := probe(a, s.share, b)
	if a.kind == sphere {
		return append(points, nearest)
	}
	needed := true
	if from, to := stretchOver(a, b, s.Normal); to-from > 0.01 {
		for _, share := range [...]float32{from, to} {
			if p := probe(a, share, b); p.Gap <= limit && p.Normal.Dot(nearest.Normal) > 0 {
				points, needed = append(points, p), needed && p.Gap > nearest.Gap+0.0005
			}
		}
	}
	if needed {
		points = append(points, nearest)
	}
	return points
}

// stretchOver is the shares between which a capsule is over the face of another shape that looks in a direction.
func stretchOver(a, b *Shape, direction geom.Vec3) (from, to float32) {
	from, to = -1, 1
	offset, along := a.Center.Sub(b.Center), a.axes[1].Scale(a.half[1])
	// behind keeps the part that is at most a distance from the other's centre in a direction.
	behind := func(out geom.Vec3, distance float32) {
		switch room, rate := distance-offset.Dot(out), along.Dot(out); {
		case rate > 0:
			to = min(to, room/rate)
		case rate < 0:
			from = max(from, room/rate)
		case room < 0:
			to = -2
		}
	}
	face := b.nearestAxis(direction)
	for i, axis := range b.axes {
		switch {
		case b.kind == triangle:
			out := b.axes[(i+1)%3].Sub(axis).Cross(b.normal)
			behind(out, axis.Dot(out))
		case b.kind == box && i != face, b.kind == capsule && i == 1:
			behind(axis, b.half[i])
			behind(neg(axis), b.half[i])
		}
	}
	if b.kind == capsule && abs(a.axes[1].Dot(b.axes[1])) < 0.95 {
		return 0, 0 // they cross
	}
	return from, to
}
