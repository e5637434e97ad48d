package game

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// ClampPolicy is what becomes of a shot whose time was clamped.
type ClampPolicy uint8

// The policies.
const (
	JudgeAtLimit ClampPolicy = iota
	JudgeInPresent
	RefuseClamped
)

// Ballistics is a weapon's reach and its policies. netsys.WeaponRules explains the fields.
type Ballistics struct {
	Name             string
	Range, Radius    float32
	Speed, Gravity   float32
	CatchUp          time.Duration
	Clamped          ClampPolicy
	SpareBehindCover bool
	HitUnseen        bool
	OriginTolerance  float32
}

const (
	defaultOriginTolerance = 0.25
	maxCatchUp             = time.Second
)

// A Weapon turns what predicted steps fire into judged shots. Its fields are unexported because
// netsys.Weapon has the same ones.
type Weapon struct {
	game  *Game
	rules Ballistics
	shots []Shot
}

// A Shot is one use of a weapon in this tick.
type Shot struct {
	Record  shots.Record
	Shooter *Player
	Past    Past
	// Projectile is the entity that the firing step had last spawned, or zero.
	Projectile ecs.Entity
	// End and Velocity are where a projectile is, and how it moves, once it has caught up.
	End, Velocity geom.Vec3
	judged        bool
}

// Fired is a shot as its client predicted it.
type Fired struct {
	Weapon *Ballistics
	Input  int64
	Path   rewind.Path
	// View is the frame that it was aimed in.
	View history.View
}

// AddWeapon declares a weapon.
func (g *Game) AddWeapon(rules Ballistics) *Weapon {
	g.declaring("NewWeapon")
	switch {
	case rules.Name == "" || slices.ContainsFunc(g.weapons, func(w *Weapon) bool { return w.rules.Name == rules.Name }):
		Fail("weapon %q: the name is empty or taken; shot records tell weapons apart by it", rules.Name)
	case !(rules.Range > 0 && rules.Radius >= 0 && rules.Speed >= 0 && rules.OriginTolerance >= 0):
		Fail("weapon %q: Range must be above zero, and Radius, Speed and OriginTolerance cannot be negative", rules.Name)
	case rules.CatchUp < 0 || rules.CatchUp > maxCatchUp || rules.CatchUp > 0 && rules.Speed == 0:
		Fail("weapon %q: CatchUp is for a projectile, which has a Speed, and can be up to %v", rules.Name, maxCatchUp)
	case rules.Clamped > RefuseClamped:
		Fail("weapon %q: there is no clamp policy %d", rules.Name, rules.Clamped)
	}
	if rules.OriginTolerance == 0 {
		rules.OriginTolerance = defaultOriginTolerance
	}
	w := &Weapon{game: g, rules: rules}
	g.weapons = append(g.weapons, w)
	return w
}

// Fire fires from an offset to the step's entity, or notes why the game would not. It returns where
// the shot starts.
func (w *Weapon) Fire(s *Step, offset, direction geom.Vec3, refusal string) geom.Vec3 {
	g, aim := w.game, &s.Move.Aim
	path := rewind.Path{From: g.position(s.Entity), Move: direction.Normalize().Scale(w.rules.Range), Radius: w.rules.Radius}
	var originError float32
	switch {
	case aim.Placed && s.Player != nil:
		path.From, originError = w.checkOrigin(&s.Player.trail, aim.Origin, offset)
	case aim.Placed:
		path.From = aim.Origin
	}
	path.From = path.From.Add(offset)
	if s.Player == nil {
		if !s.Replay && refusal == "" {
			g.fired = append(g.fired, Fired{&w.rules, s.Move.Number, path, aim.View})
		}
		return path.From
	}
	shot := Shot{Shooter: s.Player, Past: s.Past(), Projectile: s.launched, Record: shots.Record{
		Input: s.Move.Number, Arrival: aim.Arrival, RTT: aim.RTT, Loss: aim.Loss,
		Path: path, OriginError: originError, Refusal: refusal,
		Excused: originError > 0 && s.Player.mayBeAstray(s.Move),
	}}
	if w.rules.HitUnseen {
		shot.Past.witness = nil
	}
	w.shots = append(w.shots, shot)
	return path.From
}

// Fired lists the shots that a client predicted since BeginSteps.
func (g *Game) Fired() []Fired { return g.fired }

// checkOrigin accepts a claimed position that is close to the player's trail, with no wall or door between.
// Otherwise it returns the nearest point of the trail, and how far off the claim was.
func (w *Weapon) checkOrigin(t *trail, claim, offset geom.Vec3) (origin geom.Vec3, off float32) {
	origin = t.points[0]
	for i := range len(t.points) - 1 {
		leg := rewind.Path{From: t.points[i], Move: t.points[i+1].Sub(t.points[i])}
		if near := leg.Nearest(claim); near.Distance(claim) < origin.Distance(claim) {
			origin = near
		}
	}
	off = origin.Distance(claim)
	if !(off <= w.rules.OriginTolerance+t.slack) {
		return origin, off
	}
	if off > 0 && w.game.level.blocks(origin.Add(offset), claim.Add(offset)) {
		return origin, off
	}
	return claim, 0
}

// Len is the number of this tick's shots.
func (w *Weapon) Len() int { return len(w.shots) }

// Shot judges one of this tick's shots, if that is still to do. It is left so late because an earlier
// shot of the same tick may have ended its target's life.
func (w *Weapon) Shot(i int) *Shot {
	shot := &w.shots[i]
	if shot.judged {
		return shot
	}
	shot.judged = true
	r, past := &shot.Record, &shot.Past
	clamped := past.clamp != rewind.NotClamped
	if clamped && w.rules.Clamped == JudgeInPresent {
		past.view = history.ViewAt(w.game.history.Now().Instant(), w.game.history.Now())
	}
	// Catching up moves the shot's past on to the moment of an impact. The record keeps that of the firing.
	fired := *past
	switch {
	case r.Refusal != "":
		r.Outcome = shots.RefusedByGame
	case clamped && w.rules.Clamped == RefuseClamped:
		r.Outcome = shots.RefusedAsClamped
	case w.rules.Speed > 0:
		w.catchUp(shot)
	default:
		w.trace(r, past)
	}
	w.file(r, &fired, shot.Shooter)
	return shot
}

func (g *Game) judgeRemainingShots() {
	g.level.current = false
	for _, w := range g.weapons {
		for i := range w.shots {
			w.Shot(i)
		}
	}
}

// file completes a record and adds it to the tick's.
func (w *Weapon) file(r *shots.Record, past *Past, shooter *Player) {
	g := w.game
	g.shotID++
	r.ID, r.Tick, r.Weapon, r.View = g.shotID, g.tick, w.rules.Name, past.view
	r.Applied, r.Projectile = g.config.Rate.Time(g.tick), w.rules.Speed > 0
	r.Requested, r.Used, r.Clamp = past.Times()
	if shooter != nil {
		r.Player, r.Account = uint32(shooter.id), shooter.account
	}
	g.records = append(g.records, *r)
}

// Records lists the records of this tick's shots.
func (g *Game) Records() []shots.Record { return g.records }
