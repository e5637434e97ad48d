package lagcomp

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// catchUp flies a new projectile through the ticks that it missed on its way to the server, each
// stretch against the bodies of its own moment, and ends at the tick being simulated.
func (w *Weapon) catchUp(shot *game.Shot) {
	r, rules, rate := &shot.Record, w.rules(), w.game.Terms().Rate
	_, newest := recorded(w.game)
	now, origin, leg := w.game.Now().Instant(), r.Path.From, At(w.game, shot.Moment)
	granted := leg.at.RenderTime.At
	start := max(granted, now-rate.Instants(rules.CatchUp))
	r.Heading = r.Path.Move.Normalize()
	shot.End, shot.Velocity = origin, r.Heading.Scale(rules.Speed)
	for at, left := start, rules.Range; at < now && left > 0; {
		if at != granted {
			leg.at.RenderTime = history.RenderTimeAt(min(at, newest.Instant()), newest)
		}
		next := (at.Tick() + 1).Instant()
		r.Path.From = shot.End
		r.Path.Move, shot.Velocity = geom.Fall(shot.Velocity, rules.Gravity, rate.Seconds(next-at))
		length := r.Path.Move.Length()
		if length > left {
			r.Path.Move = r.Path.Move.Scale(left / length)
		}
		shot.End, at, left = shot.End.Add(r.Path.Move), next, left-length
		if w.trace(r, &leg); stopped(r) {
			shot.End, shot.Moment.RenderTime = r.Hit.Point, leg.at.RenderTime
			shot.Moment.Requested += leg.at.RenderTime.At - granted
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

func stopped(r *shots.Record) bool { return r.Outcome == shots.Struck || r.Outcome == shots.MetLevel }

// Fly tests one tick of a projectile's flight against the last recorded tick. If that meets anything,
// or is the last stretch of its range, it leaves a record that points back to the launch.
func (w *Weapon) Fly(shooter *game.Player, launch uint64, path rewind.Path, last bool) (rewind.Hit, bool) {
	_, newest := recorded(w.game)
	past := nearest(w.game, newest.Instant())
	path.Radius = w.rules().Radius
	r := shots.Record{Launch: launch, Path: path, Arrival: w.game.Terms().Rate.Time(w.game.Now())}
	if shooter != nil {
		past.at.Except, r.RTT, r.Loss = shooter.LastControlled(), shooter.Motion().RTT, shooter.Motion().Loss
	}
	if w.trace(&r, &past); stopped(&r) || last {
		w.keep(&r, &past, shooter)
	}
	return r.Hit, stopped(&r)
}
