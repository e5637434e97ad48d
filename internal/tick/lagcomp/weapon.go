package lagcomp

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// A Weapon turns what predicted steps fire into shots with a result. Its fields are unexported because
// netsys.Weapon has the same ones.
type Weapon struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	game  *game.Game
	index int
}

// NewWeapon declares a weapon.
func NewWeapon(g *game.Game, b game.Ballistics) *Weapon {
	return &Weapon{game: g, index: g.Rules().AddWeapon(b)}
}

func (w *Weapon) rules() *game.Ballistics { return &w.game.Rules().Weapons[w.index] }

// Fire fires from an offset to the step's entity, or notes why the game would not. It returns where
// the shot starts.
func (w *Weapon) Fire(s *game.Step, offset, direction geom.Vec3, refusal string) geom.Vec3 {
	rules, aim := w.rules(), &s.Move.Aim
	path := rewind.Path{From: w.game.Space().Position(s.Entity), Move: direction.Normalize().Scale(rules.Range), Radius: rules.Radius}
	var originError float32
	var walked rewind.Trail
	switch {
	case aim.Placed && s.Player != nil:
		walked = trail(s)
		path.From, originError = w.checkOrigin(&walked, aim.Origin, offset)
	case aim.Placed:
		path.From = aim.Origin
	}
	path.From = path.From.Add(offset)
	if s.Player == nil {
		if !s.Replay && refusal == "" {
			s.Predicted.Shots = append(s.Predicted.Shots, game.Fired{Weapon: rules, Input: s.Move.Number, Path: path, RenderTime: aim.RenderTime})
		}
		return path.From
	}
	shot := game.Shot{Shooter: s.Player, Moment: Aimed(s), Projectile: s.Spawned, Record: shots.Record{
		Input: s.Move.Number, Arrival: aim.Arrival, RTT: aim.RTT, Loss: aim.Loss,
		Path: path, OriginError: originError, Refusal: refusal,
		Excused: originError > 0 && (walked.InDoubt() || mayBeAstray(s.Player.Motion(), s.Move)),
	}}
	if rules.HitUnseen {
		shot.Moment.Witness = nil
	}
	pending := &w.game.State().Shots.Pending[w.index]
	*pending = append(*pending, shot)
	return path.From
}

// trail is where a step's player can have drawn its entity. With shared prediction the input says when that was, but
// any other player can have made it a misprediction, so it is always in doubt. A passenger is drawn on its parent,
// in any game.
func trail(s *game.Step) rewind.Trail {
	t, past := s.Player.Motion().Trail, At(s.Game, Aimed(s))
	if past.mixesTimes() || past.attached(s.Entity) {
		if b, ok := past.body(s.Entity, game.MaxLinks); ok {
			t.Restart(b.Pose.Position)
		}
	}
	return t
}

// checkOrigin accepts a claimed position that is close to the player's trail, with no wall or door between.
// Otherwise it returns the nearest point of the trail, and how far off the claim was.
func (w *Weapon) checkOrigin(t *rewind.Trail, claim, offset geom.Vec3) (origin geom.Vec3, off float32) {
	origin = t.Nearest(claim)
	off = origin.Distance(claim)
	if !(off <= w.rules().OriginTolerance+t.Slack) || off > 0 && w.game.Level().Blocks(origin.Add(offset), claim.Add(offset)) {
		return origin, off
	}
	return claim, 0
}

// mayBeAstray reports whether an honest client could have aimed a move from far off its trail.
func mayBeAstray(m *game.Motion, move *game.Move) bool {
	return m.Disturbed || move.Unforeseen || move.Aim.Requested == m.Frame
}

// Len is the number of this tick's shots.
func (w *Weapon) Len() int {
	if pending := w.game.State().Shots.Pending; pending != nil { // which it is not during set-up
		return len(pending[w.index])
	}
	return 0
}

// Shot returns one of this tick's shots with the past that it was tested in, and registers its hit if that is still
// to do. That is left so late because an earlier shot of the same tick may have ended its target's life.
func (w *Weapon) Shot(i int) (*game.Shot, Past) {
	shot := &w.game.State().Shots.Pending[w.index][i]
	if !shot.Registered {
		shot.Registered = true
		w.register(shot)
	}
	return shot, At(w.game, shot.Moment)
}

func (w *Weapon) register(shot *game.Shot) {
	r, rules, clamped := &shot.Record, w.rules(), shot.Moment.Clamp != rewind.NotClamped
	if now := w.game.History().Now(); clamped && rules.Clamped == game.TestInPresent {
		shot.Moment.RenderTime = history.RenderTimeAt(now.Instant(), now)
	}
	// Catching up moves the shot's moment on to that of an impact. The record keeps that of the firing.
	fired := At(w.game, shot.Moment)
	switch {
	case r.Refusal != "":
		r.Outcome = shots.RefusedByGame
	case clamped && rules.Clamped == game.RefuseClamped:
		r.Outcome = shots.RefusedAsClamped
	case rules.Speed > 0:
		w.catchUp(shot)
	default:
		w.trace(r, &fired)
	}
	w.keep(r, &fired, shot.Shooter)
}

// keep completes a record and adds it to the tick's.
func (w *Weapon) keep(r *shots.Record, past *Past, shooter *game.Player) {
	kept, rules, now := &w.game.State().Shots, w.rules(), w.game.Now()
	kept.LastID++
	r.ID, r.Tick, r.Weapon, r.RenderTime = kept.LastID, now, rules.Name, past.at.RenderTime
	r.Applied, r.Projectile = w.game.Terms().Rate.Time(now), rules.Speed > 0
	r.Requested, r.Used, r.Clamp = past.Times()
	if shooter != nil {
		r.Player, r.Account = uint32(shooter.ID()), shooter.Account()
	}
	r.Level = w.game.State().Level.Current
	kept.Records = append(kept.Records, *r)
}
