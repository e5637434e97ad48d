package relevance

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// AppendWitnesses implements game.Relevance. The last update still holds for an entity unless it is new or has jumped
// since, or is a secret that may have changed hands. Only then is its relevance worked out on the spot.
func (s *System) AppendWitnesses(list []wire.PlayerID, e ecs.Entity) ([]wire.PlayerID, *schema.Layout) {
	state, h := s.game.State(), s.game.History()
	var last history.State
	if h.Alive().Has(e.Index()) {
		last = h.Track(e.Index()).Newest()
	}
	recorded := last != nil && last.Generation() == e.Generation()
	t, _, _ := s.game.Space().Locate(e)
	switch {
	case t == nil && recorded:
		return s.appendViewers(list, e), h.Schema.Layout(last.LayoutID())
	case t == nil || t.Layout == nil:
		return list, nil
	case recorded && t.Layout.Public() && last.Words()[schema.JumpsWord] == state.Marks.Jumps(e):
		return s.appendViewers(list, e), t.Layout
	}
	for _, p := range state.Players {
		if s.wouldSee(p, e, t) {
			list = append(list, p.ID())
		}
	}
	return list, t.Layout
}

func (s *System) appendViewers(list []wire.PlayerID, e ecs.Entity) []wire.PlayerID {
	for _, p := range s.game.State().Players {
		if s.Sees(p, e) {
			list = append(list, p.ID())
		}
	}
	return list
}

// wouldSee answers for one living entity what the next update will find, were the entity new to it.
func (s *System) wouldSee(p *game.Player, e ecs.Entity, t *game.Table) bool {
	switch scope := scopeOf(t.Layout); {
	case scope == everywhere || s.game.State().Owner(e) == p:
		return true
	case scope == private:
		return p.Team() != 0 && s.teamOfSecret(e, t.Layout) == p.Team()
	}
	visible := s.game.Rules().Visible
	return e == p.ChosenViewpoint() ||
		s.scene.reaches(s.eye(p), s.game.Space().Position(e), s.extentOf(t, e)) && (visible == nil || visible(p, e))
}

// retakeWitnesses follows an update, for the events whose entities are still in the same life. See game.EmitAbout.
func (s *System) retakeWitnesses() {
	state := s.game.State()
	for i := range state.Events.All {
		if event := &state.Events.All[i]; event.About != 0 && state.Alive(event.About) && state.Marks.Jumps(event.About) == event.Jumps {
			s.witnesses = s.appendViewers(s.witnesses[:0], event.About)
			state.Events.SetWitnesses(event, s.witnesses)
		}
	}
}
