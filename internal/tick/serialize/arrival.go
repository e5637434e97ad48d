package serialize

import (
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/protocol/snapshot"
)

// An arrival follows the entities that were relevant when a client joined or a level began, until the client has them.
// Those that come later do not count, or a busy world would never be done.
type arrival struct {
	awaited     bitset.Set
	begun, done bool
}

// pending reports whether the client still lacks any.
func (a *arrival) pending(relevant bitset.Set, acks *snapshot.AckState) bool {
	if a.done {
		return false
	}
	if !a.begun {
		a.awaited, a.begun = append(a.awaited[:0], relevant...), true
	}
	var left uint64
	for w := range a.awaited {
		a.awaited[w] &= relevant[w] &^ acks.Acknowledged(w)
		left |= a.awaited[w]
	}
	a.done = left == 0
	return !a.done
}
