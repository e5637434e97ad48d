package game

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// An event about an entity goes to its witnesses: the players who are sent the entity at the end of the
// tick. If the entity is despawned or teleported after the event, that would be nobody, or those at the
// wrong place. So the witnesses are first taken when the event is sent, and again at the end of the tick
// only if the entity is still in the same life.

// witnessed is who gets an event about an entity.
type witnessed struct {
	// jumps is the entity's count of teleports when the event was sent.
	jumps int32
	// from and to are a range of Game.witnesses, which ascends.
	from, to int
}

// EmitAbout sends an event to those who see an entity.
func (g *Game) EmitAbout(event int, value schema.Value, e ecs.Entity) {
	if g.config.Client {
		return
	}
	layout, recorded := g.layoutNowOrLast(e)
	sees := func(p *Player) bool {
		if recorded {
			return p.Sees(e)
		}
		return p.wouldSee(e, layout)
	}
	switch {
	case layout == nil:
	case layout.Visible[schema.Everyone].Mask == 0:
		// Spectators must not get it, so it is addressed to each player.
		g.EmitIf(event, value, func(p *Player) bool { return g.world.Alive(store.Entity(e)) && p.wouldSee(e, layout) || p.seesDead(e) })
	default:
		coded := g.code(event, value)
		coded.About, coded.witnessed = e, g.takeWitnesses(e, sees)
		g.events = append(g.events, coded)
	}
}

func (p *Player) seesDead(e ecs.Entity) bool {
	return !p.game.world.Alive(store.Entity(e)) && p.Sees(e)
}

// layoutNowOrLast is an entity's layout, or the last that was recorded if it is gone. It also reports
// whether the last tick's relevance still holds for it: it is not new, and has not jumped.
func (g *Game) layoutNowOrLast(e ecs.Entity) (layout *schema.Layout, recorded bool) {
	var last history.State
	if g.history != nil && g.history.Alive().Has(e.Index()) {
		last = g.history.Track(e.Index()).Newest()
	}
	recorded = last != nil && last.Generation() == e.Generation()
	if t, _, _ := g.locate(e); t != nil {
		return t.layout, recorded && last.Words()[schema.JumpsWord] == g.marks.word(e, schema.JumpsWord)
	}
	if recorded {
		return g.schema.Layout(last.LayoutID()), true
	}
	return nil, false
}

// wouldSee works out for one living entity what updateRelevance does for all.
func (p *Player) wouldSee(e ecs.Entity, layout *schema.Layout) bool {
	g := p.game
	if g.Owner(e) == p {
		return true
	}
	if layout.Visible[schema.Everyone].Mask == 0 {
		return p.team != 0 && g.Team(e) == p.team && layout.Visible[schema.Team].Mask != 0
	}
	pose, placed := g.Pose(e)
	return !placed || e == p.viewpoint || g.scene.Reaches(p.eye(), pose.Position) && (g.visible == nil || g.visible(p, e))
}

func (g *Game) takeWitnesses(e ecs.Entity, sees func(*Player) bool) witnessed {
	from := len(g.witnesses)
	for _, p := range g.players {
		if sees(p) {
			g.witnesses = append(g.witnesses, p.id)
		}
	}
	return witnessed{g.marks.word(e, schema.JumpsWord), from, len(g.witnesses)}
}

// settleWitnesses follows the tick's relevance.
func (g *Game) settleWitnesses() {
	for i := range g.events {
		event := &g.events[i]
		if e := event.About; e != 0 && g.world.Alive(store.Entity(e)) && g.marks.word(e, schema.JumpsWord) == event.jumps {
			event.witnessed = g.takeWitnesses(e, func(p *Player) bool { return p.Sees(e) })
		}
	}
}

// Witnesses lists in ascending order who gets one of this tick's events about an entity.
func (g *Game) Witnesses(e Event) []wire.PlayerID { return g.witnesses[e.from:e.to] }

// Reaches reports whether one of this tick's events is for a player.
func (g *Game) Reaches(e Event, player wire.PlayerID) bool {
	if e.About == 0 {
		return e.To == 0 || e.To == player
	}
	_, found := slices.BinarySearch(g.Witnesses(e), player)
	return found
}
