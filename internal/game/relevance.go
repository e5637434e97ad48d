package game

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/relevance"
)

// A player's relevance is evaluated every few ticks, or more often where ticks are long.
const (
	relevanceTicks = 5
	relevanceTime  = 250 * time.Millisecond
)

func (g *Game) updateRelevance() {
	g.survey()
	if len(g.players) == 0 {
		return
	}
	// About as many turn sharply as are due.
	g.scene.Build(2*len(g.players)/relevanceTicks, &g.players[int(uint64(g.tick)%uint64(len(g.players)))].viewer)
	if g.visible != nil {
		// A game's own rule is never run on two cores at once.
		g.updateViewers(0, 0, len(g.players))
		return
	}
	g.crew.Run(len(g.players), g.viewersJob)
}

func (g *Game) updateViewers(_, from, to int) {
	period := min(relevanceTicks, g.config.Rate.Ticks(relevanceTime))
	for _, p := range prefetch.Ahead(g.players[from:to], (*Player).prefetchViewer) {
		var veto relevance.Veto
		if g.visible != nil {
			veto = (*playerVeto)(p)
		}
		// The id staggers the players over the period.
		p.viewer.Update(g.scene, p.eye(), p.lookAgain || (g.tick+history.Tick(p.id))%period == 0, veto)
		p.lookAgain = false
		p.includeOwn()
		p.includeTeamSecrets()
		p.viewer.Settle(g.scene, g.tick, g.history.Oldest())
	}
}

func (p *Player) prefetchViewer() {
	p.viewer.Prefetch()
	prefetch.Slice(p.owned)
}

// PrefetchUpdate asks for the memory behind Exact and Interest.
func (p *Player) PrefetchUpdate() {
	prefetch.Slice(p.exact)
	prefetch.Slice(p.viewer.Relevant[:min(len(p.viewer.Relevant), 128)])
}

func (p *Player) eye() relevance.Eye {
	e := p.Viewpoint()
	pose, placed := p.game.Pose(e)
	if !placed {
		return p.viewer.LastEye()
	}
	t, _, _ := p.game.locate(e)
	return relevance.EyeOf(t.layout, pose)
}

// LastEye is where the player looked from when its relevance was last evaluated.
func (p *Player) LastEye() relevance.Eye { return p.viewer.LastEye() }

// Relevance is the game's distances.
func (g *Game) Relevance() relevance.Rules { return g.rules }

// includeOwn makes what the player owns or looks through relevant, wherever it is.
func (p *Player) includeOwn() {
	g := p.game
	p.owned = slices.DeleteFunc(p.owned, func(e ecs.Entity) bool {
		return !g.world.Alive(store.Entity(e)) || g.marks.word(e, schema.OwnerWord) != int32(p.id)
	})
	for _, e := range p.owned {
		p.viewer.Include(e.Index())
	}
	if g.world.Alive(store.Entity(p.viewpoint)) && !g.scene.Private.Has(p.viewpoint.Index()) {
		p.viewer.Include(p.viewpoint.Index())
	}
}

type playerVeto Player

func (v *playerVeto) Visible(index uint32) bool {
	g := v.game
	return g.visible((*Player)(v), ecs.Entity(store.MakeEntity(index, g.generations[index])))
}

// Sees reports whether an entity was relevant to the player in the last recorded tick.
func (p *Player) Sees(e ecs.Entity) bool {
	return p.viewer.Relevant.Has(e.Index()) && p.game.generations[e.Index()] == e.Generation()
}

// Relevant counts the entities with a position that the player is sent.
func (p *Player) Relevant() int { return p.viewer.Relevant.Len() - p.game.scene.Everywhere.Len() }
