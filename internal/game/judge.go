package game

import (
	"cmp"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// trace follows a record's path through a past, and fills in what it met and what that means.
func (w *Weapon) trace(r *shots.Record, past *Past) {
	past.near(r.Path)
	w.meet(r, past)
	// A projectile flies on through what does not count, and must still meet what is behind that.
	for w.rules.Speed > 0 && (r.Outcome == shots.TargetGone || r.Outcome == shots.TargetSpared) {
		w.game.bodies = w.game.bodies[:copy(w.game.bodies, w.game.bodies[1:])]
		w.meet(r, past)
	}
}

// meet judges a record's path against the bodies of the last query, and moves the one that it met to
// their front.
func (w *Weapon) meet(r *shots.Record, past *Past) {
	r.Hit, r.Met = past.castAmong(r.Path, w.game.bodies)
	w.game.noteTargets(r)
	switch {
	case !r.Met:
		r.Outcome = shots.MetNothing
	case r.Hit.Entity == 0:
		r.Outcome = shots.MetLevel
	case r.Hit.Gone:
		r.Outcome = shots.TargetGone
	case w.rules.SpareBehindCover && w.game.covered(r.Path.From, &r.Hit, &r.Targets[0]):
		r.Outcome = shots.TargetSpared
	default:
		r.Outcome = shots.Struck
	}
}

// noteTargets keeps the bodies of the last query that were nearest to the path, the one hit first.
func (g *Game) noteTargets(r *shots.Record) {
	rank := func(b rewind.Body) float32 {
		if b.Entity == r.Hit.Entity {
			return -1
		}
		return r.Path.Nearest(b.Pose.Position).Distance(b.Pose.Position)
	}
	slices.SortStableFunc(g.bodies, func(a, b rewind.Body) int { return cmp.Compare(rank(a), rank(b)) })
	r.TargetCount = min(len(g.bodies), shots.MaxTargets)
	clear(r.Targets[:])
	for i, b := range g.bodies[:r.TargetCount] {
		r.Targets[i].Past = b
		r.Targets[i].Present, r.Targets[i].Exists = g.Body(b.Entity)
	}
}

// covered reports whether the level now hides from a point the middle of every part of a target, and
// the spot that was hit. Without the spot, a shoulder that sticks out could never be hit.
func (g *Game) covered(from geom.Vec3, hit *rewind.Hit, target *shots.Target) bool {
	var spot geom.Vec3
	for part := range g.shapes.Parts(&target.Past) {
		if part.Name == hit.Part {
			spot = hit.Point.Sub(part.Shape.Center)
		}
	}
	g.level.mover = hit.Entity
	defer func() { g.level.mover = 0 }()
	hidden := false
	for part := range g.shapes.Parts(&target.Present) {
		middle := part.Shape.Center
		if hidden = g.level.blocks(from, middle) && (part.Name != hit.Part || g.level.blocks(from, middle.Add(spot))); !hidden {
			break
		}
	}
	return hidden
}

// fall is one stretch of a projectile's flight: how far it moves, and its velocity at the end.
func (b *Ballistics) fall(velocity geom.Vec3, seconds float32) (move, after geom.Vec3) {
	after = velocity
	after.Y -= geom.Mul(b.Gravity, seconds)
	return velocity.Add(after).Scale(geom.Mul(seconds, 0.5)), after
}

// catchUp flies a new projectile through the ticks that it missed on its way to the server, each
// stretch against the bodies of its own moment, and ends at the tick being simulated.
func (w *Weapon) catchUp(shot *Shot) {
	g, r, rate := w.game, &shot.Record, w.game.config.Rate
	now, origin, leg := g.tick.Instant(), r.Path.From, shot.Past
	granted := leg.view.At
	start := max(granted, now-rate.Instants(w.rules.CatchUp))
	r.Heading = r.Path.Move.Normalize()
	shot.End, shot.Velocity = origin, r.Heading.Scale(w.rules.Speed)
	for at, left := start, w.rules.Range; at < now && left > 0; {
		if at != granted {
			leg.view = history.ViewAt(min(at, g.history.Now().Instant()), g.history.Now())
		}
		next := (at.Tick() + 1).Instant()
		r.Path.From = shot.End
		r.Path.Move, shot.Velocity = w.rules.fall(shot.Velocity, rate.Seconds(next-at))
		length := r.Path.Move.Length()
		if length > left {
			r.Path.Move = r.Path.Move.Scale(left / length)
		}
		shot.End, at, left = shot.End.Add(r.Path.Move), next, left-length
		if w.trace(r, &leg); r.Outcome == shots.Struck || r.Outcome == shots.MetLevel {
			shot.End, shot.Past.view = r.Hit.Point, leg.view
			shot.Past.requested += leg.view.At - granted
			break
		}
	}
	r.Path.From, r.Path.Move = origin, shot.End.Sub(origin)
	if r.Met {
		r.Hit.Distance = r.Path.Move.Length()
	} else {
		r.Outcome = shots.Launched
	}
}

// Land tests one tick of a projectile's flight against the last recorded tick. If that meets anything,
// or is the last stretch of its range, it leaves a record that points back to the launch.
func (w *Weapon) Land(shooter *Player, launch uint64, path rewind.Path, last bool) (rewind.Hit, bool) {
	g := w.game
	past := g.pastAt(g.history.Now().Instant())
	if shooter != nil {
		past.except = shooter.controlled
	}
	path.Radius = w.rules.Radius
	r := shots.Record{Launch: launch, Path: path, Arrival: g.config.Rate.Time(g.tick)}
	if shooter != nil {
		r.RTT, r.Loss = shooter.rtt, shooter.loss
	}
	w.trace(&r, &past)
	stopped := r.Outcome == shots.Struck || r.Outcome == shots.MetLevel
	if stopped || last {
		w.file(&r, &past, shooter)
	}
	return r.Hit, stopped
}
