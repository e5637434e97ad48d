package snapshot

import (
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// rights is the part of an Interest that unlocks components.
type rights struct {
	player, team int32
	omniscient   bool
}

// audience is the one that a client belongs to, for an entity in some state.
func (r rights) audience(state history.State) schema.Audience {
	switch words := state.Words(); {
	case r.omniscient || r.player != 0 && r.player == words[schema.OwnerWord]:
		return schema.Owner
	case r.team != 0 && r.team == words[schema.TeamWord]:
		return schema.Team
	}
	return schema.Everyone
}

// Audience is the one that the client belongs to, for an entity in some state.
func (i *Interest) Audience(state history.State) schema.Audience {
	return rights{i.Player, i.Team, i.Omniscient}.audience(state)
}
