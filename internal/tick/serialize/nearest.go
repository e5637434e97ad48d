package serialize

import (
	"cmp"
	"math"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
)

// nearest orders the entities that a player may predict, for a packet that cannot hold all. A rollback needs every one of
// them as of one tick, so they go first, the nearest first, and the client is told how far that got.
type nearest struct {
	game *game.Game
	// bound is list, or nil in a game with no shared prediction.
	bound func() []uint32

	player   *game.Player
	relevant bitset.Set
	found    []ranged
	indexes  []uint32
}

type ranged struct {
	distance float32
	index    uint32
}

// around returns what lists the entities for a player, if that is ever needed.
func (n *nearest) around(p *game.Player, relevant bitset.Set) func() []uint32 {
	n.player, n.relevant = p, relevant
	return n.bound
}

func (n *nearest) list() []uint32 {
	space, rules, own := n.game.Space(), &n.game.Rules().Rollback, n.player.Controlled()
	center := cmp.Or(own, n.player.Viewpoint())
	n.found, n.indexes = n.found[:0], n.indexes[:0]
	if own != 0 && n.relevant.Has(own.Index()) {
		n.found = append(n.found, ranged{0, own.Index()})
	}
	for _, t := range space.Tables() {
		if rules.Within(t.Mask()) == 0 {
			continue
		}
		for _, e := range t.Entities() {
			if ecs.Entity(e) == own || !n.relevant.Has(e.Index()) {
				continue
			}
			// The client must also see an entity cross the line at which it stops predicting it.
			within := rules.Within(t.Layout.Visible[n.game.State().Audience(n.player, ecs.Entity(e))].Mask)
			if distance := space.Range(center, ecs.Entity(e)); within > 0 && distance <= within*game.StayFactor*game.StayFactor {
				n.found = append(n.found, ranged{distance, e.Index()})
			}
		}
	}
	slices.SortStableFunc(n.found, func(a, b ranged) int { return cmp.Compare(a.distance, b.distance) })
	for _, f := range n.found {
		n.indexes = append(n.indexes, f.index)
	}
	return n.indexes
}

// reach is the distance of the first of that many at the end of the last list.
func (n *nearest) reach(unreached int) float32 {
	if unreached == 0 {
		return float32(math.Inf(1))
	}
	return min(n.found[len(n.found)-unreached].distance, math.MaxFloat32)
}
