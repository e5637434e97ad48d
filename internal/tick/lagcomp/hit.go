package lagcomp

import (
	"cmp"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// trace is hit registration: it follows a record's path through a past, and fills in what it met and what that means.
func (w *Weapon) trace(r *shots.Record, past *Past) {
	bodies := past.near(r.Path)
	w.meet(r, past, bodies)
	// A projectile flies on through what does not count, and must still meet what is behind that.
	for w.rules().Speed > 0 && (r.Outcome == shots.TargetGone || r.Outcome == shots.TargetSpared) {
		bodies = bodies[1:]
		w.meet(r, past, bodies)
	}
}

// meet tests a record's path against some bodies, and moves the one that it met to their front.
func (w *Weapon) meet(r *shots.Record, past *Past, bodies []rewind.Body) {
	r.Hit, r.Met = past.castAmong(r.Path, bodies)
	noteTargets(r, bodies, past)
	switch {
	case !r.Met:
		r.Outcome = shots.MetNothing
	case r.Hit.Entity == 0:
		r.Outcome = shots.MetLevel
	case r.Hit.Gone:
		r.Outcome = shots.TargetGone
	case w.rules().SpareBehindCover && covered(w.game, r.Path.From, &r.Hit, &r.Targets[0]):
		r.Outcome = shots.TargetSpared
	default:
		r.Outcome = shots.Struck
	}
}

// noteTargets keeps the bodies that were nearest to the path, the one hit first.
func noteTargets(r *shots.Record, bodies []rewind.Body, past *Past) {
	rank := func(b rewind.Body) float32 {
		if b.Entity == r.Hit.Entity {
			return -1
		}
		return r.Path.Nearest(b.Pose.Position).Distance(b.Pose.Position)
	}
	slices.SortStableFunc(bodies, func(a, b rewind.Body) int { return cmp.Compare(rank(a), rank(b)) })
	r.TargetCount = min(len(bodies), shots.MaxTargets)
	clear(r.Targets[:])
	for i, b := range bodies[:r.TargetCount] {
		r.Targets[i].Past, r.Targets[i].Predicted = b, past.follows(b.Entity, game.MaxLinks)
		r.Targets[i].Present, r.Targets[i].Exists = past.game.Space().Body(b.Entity)
	}
}

// covered reports whether the level now hides from a point the middle of every part of a target, and
// the spot that was hit. Without the spot, a shoulder that sticks out could never be hit.
func covered(g *game.Game, from geom.Vec3, hit *rewind.Hit, target *shots.Target) bool {
	shapes, level := &g.Rules().Shapes, g.Level()
	var spot geom.Vec3
	for part := range shapes.Parts(&target.Past) {
		if part.Name == hit.Part {
			spot = hit.Point.Sub(part.Shape.Center)
		}
	}
	level.Mover = hit.Entity
	defer func() { level.Mover = 0 }()
	hidden := false
	for part := range shapes.Parts(&target.Present) {
		middle := part.Shape.Center
		if hidden = level.Blocks(from, middle) && (part.Name != hit.Part || level.Blocks(from, middle.Add(spot))); !hidden {
			break
		}
	}
	return hidden
}
