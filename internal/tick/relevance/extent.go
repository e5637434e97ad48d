package relevance

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/rewind"
)

// An Extent is what the relevance of an entity goes by, beside its position. Most have the zero value.
type Extent struct {
	// Half is half the size of the box around a large entity, and zero for one that goes by its centre.
	Half geom.Vec3
	// Touchable marks an entity that a predicted one can meet.
	Touchable bool
}

func (e Extent) large() bool { return e.Half != geom.Vec3{} }

// These are shares of the radius.
const (
	// largeShare is the reach above which an entity is tested by its extent.
	largeShare = 0.1
	// touchShare is how far around a predicted entity the touchable ones are relevant. With the default radius that is
	// 25 m, or a second at 90 km/h.
	touchShare = 0.5
)

// HalfOf is the Half of a body's extent. Hitboxes turn with their entity, so they count as a cube of their reach.
func (s *Scene) HalfOf(shapes *rewind.Shapes, b *rewind.Body) geom.Vec3 {
	if !(shapes.Reach(b) > s.largeReach) {
		return geom.Vec3{}
	}
	reach := shapes.Reach(&rewind.Body{Set: b.Set})
	return geom.Vec3{X: max(b.Solid.X, reach), Y: max(b.Solid.Y, reach), Z: max(b.Solid.Z, reach)}
}

// extend notes an entity's extent, and reports whether that now reaches players who cannot wait for their turn. Slow
// growth is like a slow move, and can.
func (s *Scene) extend(index uint32, extent Extent) (sudden bool) {
	was := s.extents[index]
	if extent == (Extent{}) && was == extent {
		return false
	}
	s.extents[index] = extent
	s.large.Put(index, extent.large())
	s.touchable.Put(index, extent.Touchable)
	growth := extent.Half.Sub(was.Half)
	return max(growth.X, growth.Y, growth.Z) > s.largeReach || extent.Touchable && !was.Touchable
}

// A sight is all the ways in which an entity can be relevant to an eye.
type sight struct {
	scene *Scene
	eye   Eye
	// view looks from the eye, and touch from its predicted entity, if that is apart.
	view, touch gaze
}

func (s *Scene) sightOf(eye Eye) sight {
	v := sight{scene: s, eye: eye, view: s.gazeOf(eye)}
	if eye.Apart {
		v.touch = gaze{x: eye.Predicted.X, y: eye.Predicted.Y, z: eye.Predicted.Z, byState: s.touchByState}
	}
	return v
}

// test is gaze.test for an entity of any extent.
func (v *sight) test(at geom.Vec3, extent Extent, was uint64) (near, in uint64) {
	near, in = v.view.testNearest(at, extent, was)
	if v.eye.Apart && extent.Touchable {
		touched, _ := v.touch.testNearest(at, extent, was)
		near, in = near|touched, in|touched
	}
	if in == 0 && extent.large() {
		in = bit(v.edgeMeets(geom.BoxAround(at, extent.Half), was))
	}
	return near, in
}

func (g *gaze) testNearest(at geom.Vec3, extent Extent, was uint64) (near, in uint64) {
	if extent.large() {
		at = geom.Vec3{X: g.x, Y: g.y, Z: g.z}.Clamp(at.Sub(extent.Half), at.Add(extent.Half))
	}
	return g.test(at.X, at.Y, at.Z, was)
}

// edgeMeets reports whether the left or the right edge of the view meets a box within the far limit. If a box's nearest
// point is out of view, the nearest that is in view lies on one of those, so no part of it is overlooked.
func (v *sight) edgeMeets(box geom.Box, was uint64) bool {
	from, ahead := v.eye.Position, v.eye.Forward
	gap, far := from.Clamp(box.Min, box.Max).Sub(from), v.view.byState[was&1].far
	if ahead == (geom.Vec3{}) || !(gap.LengthSquared() <= far) {
		return false
	}
	// The view has no upper or lower edge, so the height only uses up some of the distance.
	length := geom.Sqrt(far - geom.Mul(gap.Y, gap.Y))
	from.Y, box.Min.Y, box.Max.Y = 0, -1, 1
	sin, cos := v.scene.halfViews[was&1].SinCos()
	for _, side := range [...]float32{-sin, sin} {
		edge := ahead.Scale(cos).AddScaled(geom.Vec3{X: -ahead.Z, Z: ahead.X}, side)
		if _, met := box.Sweep(from, edge.Scale(length), geom.Vec3{}); met {
			return true
		}
	}
	return false
}

// gatherExtents adds to what gather found from the eye by centres.
func (s *Scene) gatherExtents(eye Eye, was, in, near bitset.Set) {
	if !s.anyLarge && !eye.Apart {
		return
	}
	v := s.sightOf(eye)
	for index := range s.large.All() {
		if !near.Has(index) {
			w, place := index>>6, index&63
			isNear, isIn := v.test(s.position(index), s.extents[index], was[w]>>place)
			in[w] |= isIn << place
			near[w] |= isNear << place
		}
	}
	for w, touchable := range s.touchable {
		if eye.Apart && touchable != 0 {
			var unused, touched [1]uint64
			sweep(&v.touch, s.blocks[w:w+1], was[w:], unused[:], touched[:])
			in[w] |= touched[0] & touchable
			near[w] |= touched[0] & touchable
		}
	}
}
