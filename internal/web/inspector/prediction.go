package inspector

import (
	"cmp"
	"math"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A predictor is a player as its client chooses what to predict.
type predictor struct {
	// rules is nil in a game with no shared prediction.
	rules        *game.Rollback
	player, team int32
	// controlled may be zero, and center is the entity that distances count from.
	controlled, center ecs.Entity
}

func newPredictor(rules *game.Rules, p *game.Player) predictor {
	if !rules.Rollback.On {
		return predictor{}
	}
	return predictor{&rules.Rollback, int32(p.ID()), int32(p.Team()), p.Controlled(), cmp.Or(p.Controlled(), p.Viewpoint())}
}

// mark reports false for an entity that the player is sent and does not predict. The server is not told which entities
// a client has kept beyond their distance, so those have a mark of their own.
func (p *predictor) mark(w *world, index uint32) (mark, bool) {
	if p.rules == nil {
		return 0, false
	}
	e := &w.entities[index]
	if e == w.find(p.controlled) {
		return predicted, true
	}
	within := p.rules.Within(e.layout.Visible[p.audience(e)].Mask)
	if within == 0 {
		return 0, false
	}
	distance := e.rangeFrom(w.find(p.center))
	if distance <= within {
		return predicted, true
	}
	return maybePredicted, distance <= within*game.StayFactor
}

func (p *predictor) audience(e *entity) schema.Audience {
	switch {
	case e.words[schema.OwnerWord] == p.player:
		return schema.Owner
	case p.team != 0 && e.words[schema.TeamWord] == p.team:
		return schema.Team
	}
	return schema.Everyone
}

// rangeFrom is game.Space.Range for an entity that has a position. The center may be nil.
func (e *entity) rangeFrom(center *entity) float32 {
	if !center.placed() {
		return float32(math.Inf(1))
	}
	return center.position().Distance(e.position())
}
