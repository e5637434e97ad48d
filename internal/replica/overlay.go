package replica

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// An overlay draws the predicted components over what the interpolator has drawn, and keeps every field of them
// continuous. Whenever an entity would jump, because it is corrected or because it enters or leaves prediction, the
// difference becomes an error that is added to the picture and fades.
type overlay struct {
	picture *mirror
	decoder *snapshot.Decoder
	exact   *game.Exact

	// entities holds the predicted ones, and those that are still on their way back to the render time. It is in ascending order.
	entities []overlaid
	// These are room for exact states.
	target, other, zeros []int32
}

type overlaid struct {
	entity ecs.Entity
	// life is that in the entity's track which it is drawn in, and jumps its count of teleports there.
	life, jumps int32
	// drawn is what is on the screen. If crossing is set, the next frame must start from that.
	drawn    []int32
	crossing bool

	// err is the error as it was at its largest, and offset its position.
	err    []int32
	offset geom.Vec3
	fade
	// jump is how far fading and snapping move the entity in this frame.
	jump float32
}

func newOverlay(picture *mirror, decoder *snapshot.Decoder) overlay {
	exact := &picture.game.Rules().Predicted
	room := func() []int32 { return make([]int32, exact.Words) }
	return overlay{picture: picture, decoder: decoder, exact: exact, target: room(), other: room(), zeros: room()}
}

func (o *overlay) find(e ecs.Entity) (int, bool) {
	return slices.BinarySearchFunc(o.entities, e, func(d overlaid, e ecs.Entity) int { return cmp.Compare(d.entity, e) })
}

// pass begins a frame.
func (o *overlay) pass(dt time.Duration) {
	for i := range o.entities {
		d := &o.entities[i]
		before := d.share()
		d.pass(dt)
		d.jump = d.offset.Length() * (before - d.share())
	}
}

// addError adds what is left of an entity's error to an exact state.
func (o *overlay) addError(exact []int32, d *overlaid) {
	if d.left > 0 {
		o.exact.AddDifference(exact, d.err, o.zeros, d.share())
	}
}

// enter starts the entities that a scene has and an earlier one lacks from where the interpolator has just drawn them.
func (o *overlay) enter(now, before *scene) {
	for _, p := range now.entities {
		if before.find(p.entity) != nil {
			continue
		}
		i, found := o.find(p.entity)
		if !found {
			o.entities = slices.Insert(o.entities, i, overlaid{entity: p.entity, drawn: slices.Clone(o.zeros), err: slices.Clone(o.zeros)})
		}
		d, shown := &o.entities[i], o.picture.find(p.entity)
		o.exact.Save(o.picture.world, p.entity, d.drawn)
		o.addError(d.drawn, d)
		// A teleport that is still to be drawn happens now, and what the player controls starts in its place.
		d.life, d.jumps, d.left = newestOf(o.decoder, p.entity).Life(), p.jumps, 0
		d.crossing = shown.generation != 0 && shown.life == d.life && (p.entity != o.picture.controlled || !o.picture.isNew(p.entity))
	}
}

// correct follows a rollback. A frame is that share of a tick.
func (o *overlay) correct(before, now stride, frame float32) {
	rules := o.picture.game.Rules()
	for i := range before.to.entities {
		was := &before.to.entities[i]
		at, found := o.find(was.entity)
		if !found {
			continue
		}
		d, is := &o.entities[at], now.to.find(was.entity)
		if is == nil {
			// Nothing will move it on for this frame, so it is carried on.
			stride{before.from, before.to, before.fraction + frame}.blend(o.exact, d.drawn, was)
			o.addError(d.drawn, d)
			d.crossing = true
			continue
		}
		moved := before.position(was).Sub(now.position(is))
		switch size := moved.Length(); {
		case was.jumps != is.jumps: // the frame drops its error
		case !(size <= rules.SnapDistance):
			d.left, d.jump = 0, d.jump+size
		default:
			before.blend(o.exact, o.other, was)
			now.blend(o.exact, o.target, is)
			o.addCorrection(d, was.components^is.components, moved, rules.Rollback.Smoothing)
		}
	}
}

// addCorrection adds other minus target to an entity's error, and starts its fading anew.
func (o *overlay) addCorrection(d *overlaid, addedOrRemoved schema.Mask, moved geom.Vec3, over time.Duration) {
	if o.exact.Copy(o.other, o.target, addedOrRemoved); slices.Equal(o.other, o.target) {
		return
	}
	// The old error goes on first, as it does on the screen, since the order matters to a rotation.
	o.addError(o.other, d)
	clear(d.err)
	o.exact.AddDifference(d.err, o.other, o.target, 1)
	d.offset = d.offset.Scale(d.share()).Add(moved)
	d.fade = fadeOver(max(d.left, over))
}

// draw writes the picture. The other entities have been drawn from the snapshot of a tick. It appends each predicted entity's jump.
func (o *overlay) draw(predicted stride, snapshot history.Tick, crossing time.Duration, jumps []float32) []float32 {
	kept := 0
	for i := range o.entities {
		d := &o.entities[i]
		if p := predicted.to.find(d.entity); p != nil {
			if d.jumps != p.jumps {
				d.jumps, d.left, d.crossing = p.jumps, 0, false
			}
			if state := newestOf(o.decoder, d.entity); state != nil {
				d.life = state.Life()
			}
			predicted.blend(o.exact, o.target, p)
			o.show(d, crossing)
			o.exact.LoadBlobs(o.picture.world, d.entity, p.blobs)
			jumps = append(jumps, d.jump)
		} else if !o.drawLeaving(d, snapshot, crossing) {
			continue
		}
		o.picture.redraw(d.entity)
		o.entities[kept], kept = *d, kept+1
	}
	o.entities = slices.Delete(o.entities, kept, len(o.entities))
	return jumps
}

// drawLeaving draws an entity that is no longer predicted, and reports false once the interpolator needs no help with it.
func (o *overlay) drawLeaving(d *overlaid, snapshot history.Tick, crossing time.Duration) bool {
	shown := o.picture.find(d.entity)
	early := snapshot < shown.lead
	switch {
	case early && shown.life != d.life:
		// It has been seen to teleport, and waits for the render time to get there.
		o.exact.Load(o.picture.world, d.entity, d.drawn)
		return true
	case shown.generation == 0 || shown.life != d.life || !early && !d.crossing && d.left == 0:
		return false
	}
	if o.exact.Save(o.picture.world, d.entity, o.target); early {
		// What does not interpolate would go back to values that the player has seen pass, so that stays as it is.
		copy(o.other, d.drawn)
		o.exact.AddDifference(o.other, o.target, d.drawn, 1)
		copy(o.target, o.other)
	}
	o.show(d, crossing)
	return true
}

// show draws an entity at the target, plus its error.
func (o *overlay) show(d *overlaid, crossing time.Duration) {
	world, space := o.picture.world, o.picture.game.Space()
	if d.crossing {
		clear(d.err)
		o.exact.AddDifference(d.err, d.drawn, o.target, 1)
		o.exact.Load(world, d.entity, d.drawn)
		from := space.Position(d.entity)
		o.exact.Load(world, d.entity, o.target)
		d.offset, d.fade, d.crossing = from.Sub(space.Position(d.entity)), fadeOver(crossing), false
	}
	copy(d.drawn, o.target)
	o.addError(d.drawn, d)
	o.exact.Load(world, d.entity, d.drawn)
}
