package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A secretList is the entities that are due only for an owner or a team. It is sorted, so that a client pays only for its own.
type secretList []secret

// A secret is an audience and its player or team, above an index.
type secret uint64

func secretOf(audience schema.Audience, id int32, index uint32) secret {
	return secret(audience)<<56 | secret(uint32(id))<<24 | secret(index)
}

// find adds the entities whose changes in the last ticks are not public.
func (s *secretList) find(h *history.History, ticks history.Tick, public bitset.Set, scratch *bitset.Set) {
	for _, audience := range [...]schema.Audience{schema.Team, schema.Owner} {
		scratch.Reset(len(public))
		h.AddChangedFor(audience, *scratch, h.Now()-ticks, h.Now())
		scratch.Subtract(public)
		for index := range scratch.All() {
			words := h.Track(index).Newest().Words()
			*s = append(*s, secretOf(schema.Owner, words[schema.OwnerWord], index))
			if audience == schema.Team {
				*s = append(*s, secretOf(schema.Team, words[schema.TeamWord], index))
			}
		}
	}
	slices.Sort(*s)
}

// addDue adds the relevant secrets of a player and of its team.
func (s secretList) addDue(due, relevant bitset.Set, player, team int32) {
	for _, first := range [...]secret{secretOf(schema.Owner, player, 0), secretOf(schema.Team, team, 0)} {
		i, _ := slices.BinarySearch(s, first)
		for ; i < len(s) && s[i]-first < schema.MaxEntities; i++ {
			if index := uint32(s[i] - first); relevant.Has(index) {
				due.Add(index)
			}
		}
	}
}
