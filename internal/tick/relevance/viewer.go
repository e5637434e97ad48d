package relevance

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// An Eye is where a player looks from. The zero value is nowhere, and sees everything.
type Eye struct {
	Placed   bool
	Position geom.Vec3
	// Forward is the level direction of view, or zero for one who sees only the radius.
	Forward geom.Vec3
	// Apart is set for a player who predicts another entity than it looks from, and Predicted is where that is.
	Apart     bool
	Predicted geom.Vec3
}

// EyeOf is the eye of an entity with a layout, in a pose.
func EyeOf(l *schema.Layout, pose schema.Pose) Eye {
	eye := Eye{Placed: l.Position.Len > 0, Position: pose.Position}
	switch {
	case l.Rotation.Len > 0:
		forward := pose.Rotation.Rotate(geom.Vec3{Z: -1})
		eye.Forward = geom.Vec3{X: forward.X, Z: forward.Z}.Normalize()
	case l.Yaw.Len > 0:
		eye.Forward = geom.Direction(pose.Yaw, 0)
	}
	return eye
}

// A Veto can hide an entity that distance alone would show, by returning false for its index.
type Veto func(index uint32) (visible bool)

// A Viewer is one player's relevant entities.
type Viewer struct {
	Relevant bitset.Set
	// Near is those within the radius, with the same leeway.
	Near bitset.Set
	// Coarse says which of them are sent at the lower precision.
	Coarse bitset.Set

	evaluated          bool
	eye                Eye        // at the last evaluation
	shown, shownCoarse bitset.Set // Relevant and Coarse as of the last tick
	flips              []flip
}

// A flip is a shootable entity's entering or leaving one of those.
type flip struct {
	tick  uint32 // the low bits
	index uint32
}

func (f flip) after(tick history.Tick) bool { return history.Expand(f.tick, tick) > tick }

const (
	// sharpTurn is the cosine of a turn that does not wait for the next evaluation: 20°.
	sharpTurn = 0.94
	// manyFresh is where testing new entities one by one stops being cheaper than evaluating all.
	manyFresh = 256
	// usualFlips is room for a player who spins in a crowd, so that the list need not grow during play.
	usualFlips = 1024
)

// Update brings the viewer up to the scene. It evaluates every entity if that is due or the eye has
// changed much, and otherwise only the fresh ones. The veto may be nil.
func (v *Viewer) Update(s *Scene, eye Eye, due bool, veto Veto) {
	if words := len(s.Alive); len(v.shown) < words {
		v.grow(words)
	}
	if v.flips == nil {
		v.flips = make([]flip, 0, min(128*len(s.Alive), usualFlips))
	}
	eye.Apart = eye.Apart && s.anyTouchable
	turned := eye.Forward != v.eye.Forward && eye.Forward.Dot(v.eye.Forward) < sharpTurn
	if due || turned || !v.evaluated || len(s.fresh) > manyFresh || v.moved(s, eye) {
		if v.evaluate(s, eye, veto); s.detailed() {
			v.sortByDetail(s)
		}
		return
	}
	if s.anyPrivate {
		v.Relevant.Subtract(s.Private)
	}
	sight, extended := s.sightOf(eye), s.anyLarge || eye.Apart
	for _, p := range s.fresh {
		near, in := sight.view.test(p.Position.X, p.Position.Y, p.Position.Z, 0)
		if extended && near == 0 {
			near, in = sight.test(p.Position, s.extents[p.ID], 0)
		}
		if in |= bit(!eye.Placed); veto != nil && in != 0 {
			in = bit(veto(p.ID))
		}
		w, place := p.ID>>6, p.ID&63
		v.Near[w] = v.Near[w]&^(1<<place) | near<<place
		v.Relevant[w] = v.Relevant[w]&^(1<<place) | in<<place
		v.Coarse.Remove(p.ID)
	}
}

// prefetch asks for what every tick touches.
func (v *Viewer) prefetch(s *Scene) {
	sets := []bitset.Set{v.Relevant, v.shown, v.Near, v.Coarse, v.shownCoarse}
	if !s.detailed() {
		sets = sets[:3]
	}
	for _, set := range sets {
		prefetch.Slice(set[:min(len(set), prefetch.MostWords)])
	}
	prefetch.Tail(v.flips, 8)
}

// grow keeps the sets in one piece of memory, with some room for the world to grow further.
func (v *Viewer) grow(words int) {
	sets := [...]*bitset.Set{&v.Relevant, &v.shown, &v.Near, &v.Coarse, &v.shownCoarse}
	if room := words + words/8 + 1; cap(v.shown) < words {
		all := make(bitset.Set, len(sets)*room)
		for i, set := range sets {
			*set = append(all[i*room:i*room:(i+1)*room], *set...)
		}
	}
	for _, set := range sets {
		set.Grow(words)
	}
}

// Include makes an entity relevant, near and fine, between Update and Settle.
func (v *Viewer) Include(index uint32) {
	v.Relevant.Add(index)
	v.Near.Add(index)
	v.Coarse.Remove(index)
}

// LastEye is where the viewer was at its last evaluation.
func (v *Viewer) LastEye() Eye { return v.eye }

func (v *Viewer) moved(s *Scene, eye Eye) bool {
	const slack = (stayFactor - 1) * (stayFactor - 1)
	far := func(a, b geom.Vec3) bool { return a.Sub(b).LengthSquared() > s.byState[0].radius*slack }
	return eye.Placed != v.eye.Placed || far(eye.Position, v.eye.Position) ||
		eye.Apart && (!v.eye.Apart || far(eye.Predicted, v.eye.Predicted))
}

func (v *Viewer) evaluate(s *Scene, eye Eye, veto Veto) {
	v.evaluated, v.eye = true, eye
	if eye.Placed {
		s.gather(eye, v.shown, v.Relevant, v.Near)
		s.gatherExtents(eye, v.shown, v.Relevant, v.Near)
	} else {
		copy(v.Relevant, s.placed)
		clear(v.Near)
	}
	if veto == nil {
		return
	}
	for index := range v.Relevant.All() {
		if !veto(index) {
			v.Relevant.Remove(index)
		}
	}
}

// Settle ends a tick, after the caller has added what the player is always sent. It remembers the
// changes from oldest onward.
func (v *Viewer) Settle(s *Scene, tick, oldest history.Tick) {
	// Old flips are dropped in batches, in time to leave room for this tick's.
	if 4*len(v.flips) > 3*cap(v.flips) && !v.flips[len(v.flips)/8].after(oldest-1) {
		kept, _ := slices.BinarySearchFunc(v.flips, oldest, func(f flip, oldest history.Tick) int { return int(int32(f.tick - uint32(oldest))) })
		v.flips = v.flips[:copy(v.flips, v.flips[kept:])]
	}
	words := len(s.Alive)
	relevant, shown, everywhere, shootable := v.Relevant[:words], v.shown[:words], s.Everywhere[:words], s.everShootable[:words]
	for w, alive := range s.Alive {
		now := relevant[w]&alive | everywhere[w]
		v.noteFlips(tick, w, (now^shown[w])&shootable[w], 0)
		relevant[w], shown[w] = now, now
	}
	if s.detailed() {
		v.settleDetail(s, tick)
	}
}

func (v *Viewer) noteFlips(tick history.Tick, w int, flipped uint64, mark uint32) {
	for ; flipped != 0; flipped &= flipped - 1 {
		v.flips = append(v.flips, flip{uint32(tick), uint32(w<<6+bits.TrailingZeros64(flipped)) | mark})
	}
}

// Saw reports whether a shootable entity was relevant at a recent tick.
func (v *Viewer) Saw(index uint32, tick history.Tick) bool {
	return v.shown.Has(index) != v.flippedAfter(index, tick)
}

func (v *Viewer) flippedAfter(index uint32, tick history.Tick) (flipped bool) {
	for i := len(v.flips) - 1; i >= 0 && v.flips[i].after(tick); i-- {
		flipped = flipped != (v.flips[i].index == index)
	}
	return flipped
}
