package benchmark

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// A hitResult is what a ray met.
type hitResult struct {
	met bool
	hit rewind.Hit
}

func (v hitResult) same(other hitResult) bool {
	return v.met == other.met && v.hit.Entity == other.hit.Entity && v.hit.Part == other.hit.Part
}

// A firedShot is one as its shooter saw it. It has a result only if it was traced through the drawn frame.
type firedShot struct {
	hitResult
	projectile, traced, hitsPlayer bool
}

// A registeredShot is what the server made of one.
type registeredShot struct {
	hitResult
	outcome shots.Outcome
	clamped bool
	// live is what it would have hit with no rewind.
	live ecs.Entity
}

// UnscoredShots counts the shots that have no two rays to compare, each under the first reason that holds.
type UnscoredShots struct {
	InputLost     int `json:"input_lost"`
	NotFired      int `json:"not_fired_by_server"`
	RefusedByGame int `json:"refused_by_game"`
	Projectile    int `json:"projectile"`
	FrameUnknown  int `json:"frame_unknown"`
}

// A hitTally scores what became of shots.
type hitTally struct {
	unscored                UnscoredShots
	scored, clamped, agreed int
	// hits counts the shots that hit a player in the drawn frame, and scoredHits those of them that were scored.
	hits, scoredHits         int
	confirmed, confirmedLive int
}

func (t *hitTally) add(drawn firedShot, server registeredShot) {
	if drawn.hitsPlayer {
		t.hits++
	}
	switch {
	case server.outcome == shots.RefusedByGame:
		t.unscored.RefusedByGame++
	case drawn.projectile:
		t.unscored.Projectile++
	case !drawn.traced:
		t.unscored.FrameUnknown++
	default:
		t.score(drawn, server)
	}
}

// addUnregistered takes a shot of which the server has no record.
func (t *hitTally) addUnregistered(drawn firedShot, inputApplied bool) {
	if drawn.hitsPlayer {
		t.hits++
	}
	if inputApplied {
		t.unscored.NotFired++
	} else {
		t.unscored.InputLost++
	}
}

func (t *hitTally) score(drawn firedShot, server registeredShot) {
	if t.scored++; server.clamped {
		t.clamped++
	}
	if drawn.same(server.hitResult) {
		t.agreed++
	}
	if !drawn.hitsPlayer {
		return
	}
	if t.scoredHits++; server.outcome == shots.Struck && server.hit.Entity == drawn.hit.Entity {
		t.confirmed++
	}
	if server.live == drawn.hit.Entity {
		t.confirmedLive++
	}
}

func (t *hitTally) report(r *NetReport) {
	r.Shots, r.ShotsScored, r.ShotsUnscored, r.ShotsClamped = t.scored, t.scored, t.unscored, t.clamped
	r.HitAgreement, r.HitsApplied = measure.Share(t.agreed, t.scored), measure.Share(t.confirmed, t.hits)
	r.HitsConfirmed, r.HitsConfirmedWithoutRewind = measure.Share(t.confirmed, t.scoredHits), measure.Share(t.confirmedLive, t.scoredHits)
}
