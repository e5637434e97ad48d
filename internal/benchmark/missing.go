package benchmark

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/relevance"
)

// A pictureLedger counts the entities that are relevant to a client at its render time, and those of them that it does not draw.
// It goes by the server's relevance, whatever was sent or has arrived.
type pictureLedger struct {
	owed           []owedPicture // oldest first
	pairs, missing int
}

// An owedPicture is what a client should draw from one snapshot's tick until the next.
type owedPicture struct {
	tick     history.Tick
	entities []ecs.Entity
}

func (m *netMeter) notePictures() {
	if m.game.Now()%history.Tick(m.game.Terms().Rate.Every) != 0 {
		return
	}
	for _, p := range m.game.State().Players {
		m.byPlayer[p.ID()].picture.owe(m.game, m.sim.Session.Pipeline().Relevance, p)
	}
}

// owe follows a snapshot's tick.
func (l *pictureLedger) owe(g *game.Game, relevant *relevance.System, p *game.Player) {
	var entities []ecs.Entity
	if len(l.owed) > 0 {
		// An entity may have left at any time since the last snapshot, so no frame in between has to show it.
		last := &l.owed[len(l.owed)-1]
		entities = make([]ecs.Entity, 0, len(last.entities))
		last.entities = slices.DeleteFunc(last.entities, func(e ecs.Entity) bool { return !relevant.Sees(p, e) })
	}
	for index := range relevant.Viewer(p).Relevant.All() {
		state := g.History().Track(index).Newest()
		// A player's predicted spawn ends on its screen before the server's entity does.
		words := state.Words()
		predictedSpawn := words[schema.LaunchWord] != 0 && wire.PlayerID(words[schema.OwnerWord]) == p.ID()
		if !predictedSpawn && g.Schema().Layout(state.LayoutID()).Position.Len > 0 {
			entities = append(entities, ecs.Entity(store.MakeEntity(index, state.Generation())))
		}
	}
	l.owed = append(l.owed, owedPicture{g.Now(), entities})
}

// check follows each measured frame.
func (l *pictureLedger) check(c *replica.Client) {
	if c.Status() == replica.Connecting {
		return
	}
	// The render time can be set back, but not to before the snapshot that it draws from.
	when := c.RenderTime()
	for len(l.owed) > 1 && l.owed[1].tick <= when.From {
		l.owed = l.owed[1:]
	}
	every := history.Tick(c.Game().Terms().Rate.Every)
	i, found := slices.BinarySearchFunc(l.owed, when.At.Tick()/every*every, func(p owedPicture, tick history.Tick) int { return int(p.tick - tick) })
	if !found {
		return
	}
	for _, e := range l.owed[i].entities {
		if l.pairs++; !c.Game().World().Alive(e) {
			l.missing++
		}
	}
}
