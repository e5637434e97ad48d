package game

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/checksum"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// ClampPolicy is what becomes of a shot whose time was clamped.
type ClampPolicy uint8

// The policies.
const (
	TestAtLimit ClampPolicy = iota
	TestInPresent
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

// AddWeapon declares a weapon, and returns its index.
func (r *Rules) AddWeapon(b Ballistics) int {
	r.declaring("NewWeapon")
	switch {
	case b.Name == "" || slices.ContainsFunc(r.Weapons, func(other Ballistics) bool { return other.Name == b.Name }):
		Fail("weapon %q: the name is empty or taken; shot records tell weapons apart by it", b.Name)
	case !(b.Range > 0 && b.Radius >= 0 && b.Speed >= 0 && b.OriginTolerance >= 0):
		Fail("weapon %q: Range must be above zero, and Radius, Speed and OriginTolerance cannot be negative", b.Name)
	case b.CatchUp < 0 || b.CatchUp > maxCatchUp || b.CatchUp > 0 && b.Speed == 0:
		Fail("weapon %q: CatchUp is for a projectile, which has a Speed, and can be up to %v", b.Name, maxCatchUp)
	case b.Clamped > RefuseClamped:
		Fail("weapon %q: there is no clamp policy %d", b.Name, b.Clamped)
	}
	b.OriginTolerance = cmp.Or(b.OriginTolerance, defaultOriginTolerance)
	r.Weapons = append(r.Weapons, b)
	return len(r.Weapons) - 1
}

// Shots is those of the running tick, or else of the last one.
type Shots struct {
	// Pending is what the steps fired, by weapon.
	Pending [][]Shot
	// Records is what hit registration has made of them, and of the projectiles that landed.
	Records []shots.Record
	LastID  uint64
}

// A Shot is one use of a weapon.
type Shot struct {
	Record  shots.Record
	Shooter *Player
	Moment  Moment
	// Projectile is the entity that the firing step had last spawned, or zero.
	Projectile ecs.Entity
	// End and Velocity are where a projectile is, and how it moves, once it has caught up.
	End, Velocity geom.Vec3
	// Registered is set once the shot has been tested.
	Registered bool
}

// A Moment is a point in the past, as somebody saw it.
type Moment struct {
	RenderTime history.RenderTime
	Requested  history.Instant
	Clamp      rewind.Clamp
	// Predicted is when the one who asks drew the entities that it predicts. It counts only if it is after the render time.
	Predicted history.Instant
	// Except is never met: the one who asks.
	Except ecs.Entity
	// Witness limits the past to the entities that this player was being sent, unless it is nil.
	Witness *Player
}

// Fired is a shot as its client predicted it.
type Fired struct {
	Weapon *Ballistics
	Input  int64
	Path   rewind.Path
	// RenderTime is the frame that it was aimed in.
	RenderTime history.RenderTime
}

func (ss *Shots) copyFrom(from *Shots) {
	ss.Records, ss.LastID = append(ss.Records[:0], from.Records...), from.LastID
	ss.Pending = slices.Grow(ss.Pending[:0], len(from.Pending))[:len(from.Pending)]
	for i, pending := range from.Pending {
		ss.Pending[i] = append(ss.Pending[i][:0], pending...)
	}
}

func (ss *Shots) sum(s *checksum.Sum) {
	add := func(r *shots.Record) {
		s.Add(r.ID, uint64(r.Outcome), uint64(r.Hit.Entity))
		s.AddFloats(r.Path.From.X, r.Path.From.Y, r.Path.From.Z, r.Path.Move.X, r.Path.Move.Y, r.Path.Move.Z)
	}
	for _, pending := range ss.Pending {
		for i := range pending {
			add(&pending[i].Record)
		}
	}
	for i := range ss.Records {
		add(&ss.Records[i])
	}
	s.Add(ss.LastID)
}
