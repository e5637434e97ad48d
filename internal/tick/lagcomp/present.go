package lagcomp

import (
	"cmp"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// In the input-only mode clients keep no history, and must come to the server's results. So every Past is the world as it
// is when it is asked, on both sides.

// InPresent returns the system for a client in that mode.
func InPresent(g *game.Game) *System { return &System{game: g} }

func inPresent(g *game.Game) bool { return g.Rules().Lockstep.On }

// liveBodies is in the order of the entities, since that of the tables differs from machine to machine.
func (p *Past) liveBodies() []rewind.Body {
	bodies := p.game.Space().Bodies(p.at.Except)
	slices.SortFunc(bodies, func(a, b rewind.Body) int { return cmp.Compare(a.Entity, b.Entity) })
	return bodies
}

func (p *Past) readLive(e ecs.Entity, component int, value schema.Value) bool {
	t, live := p.game.Schema().Components[component], p.game.State().World.Pointer(store.Entity(e), p.game.Rules().Components[component])
	if live == nil {
		return false
	}
	exact := make([]int32, t.ExactWords)
	t.Save(live, exact)
	if t.Load(value, exact); t.IsBulk() {
		t.Decode(value, t.Encode(live, nil))
	}
	return true
}
