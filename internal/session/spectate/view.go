package spectate

import (
	"maps"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/relevance"
	"github.com/retick/retick/internal/tick/stream"
)

// A View is the world as spectators get it. It knows only the frames that it has been shown, so nothing
// newer can reach them by any request. They all share its encoder, and those who follow one player share
// that player's relevance too.
type View struct {
	Encoder *snapshot.Encoder

	rules   *game.Game // for its declarations alone
	history *history.History
	seats   map[wire.PlayerID]ecs.Entity
	// public is the entities with a component that everyone may see.
	public bitset.Set

	scene     *relevance.Scene
	surveyed  history.Tick
	followers map[wire.PlayerID]*follower
}

type follower struct {
	relevance.Viewer
	updated history.Tick
}

// NewView returns a gallery that awaits a key frame.
func NewView(g *game.Game) *View {
	h := history.New(g.Schema(), g.Terms().Rate, 0)
	return &View{
		Encoder: snapshot.NewEncoder(h), rules: g, history: h, scene: relevance.NewScene(g.Relevance()),
		seats: map[wire.PlayerID]ecs.Entity{}, followers: map[wire.PlayerID]*follower{},
	}
}

// Now is the tick of the last frame shown, or zero.
func (g *View) Now() history.Tick { return g.history.Now() }

// Show moves on to a frame.
func (g *View) Show(f *stream.Frame) {
	h, first := g.history, &g.Encoder.Priorities.First
	f.Apply(h)
	for _, e := range f.Entities {
		if layout, ok := h.Schema.LayoutOf(e.Mask); ok {
			first.Put(e.Index, g.rules.Shootable(layout))
		}
	}
	f.MarkPublic(h, &g.public)
	clear(g.seats)
	for _, seat := range f.Viewpoints {
		g.seats[seat.Player] = seat.Entity
	}
	maps.DeleteFunc(g.followers, func(_ wire.PlayerID, f *follower) bool { return f.updated < h.Oldest() })
	g.Encoder.Begin()
}

// Interest is what a spectator who follows a player is sent, and the entity that the player looks from. One
// who follows nobody, or a player who has no place, is sent everything.
func (g *View) Interest(player wire.PlayerID) (snapshot.Interest, ecs.Entity) {
	e, now := g.seats[player], g.history.Now()
	if !g.public.Has(e.Index()) {
		return snapshot.Interest{Relevant: g.public}, 0
	}
	f := g.followers[player]
	if f == nil {
		f = &follower{}
		g.followers[player] = f
	}
	if f.updated != now {
		g.survey(&f.Viewer)
		layout, words := g.visible(e.Index())
		// The scene does not tell new entities from old, so each snapshot evaluates them all.
		f.Update(g.scene, relevance.EyeOf(layout, layout.Pose(words)), true, nil)
		f.Include(e.Index())
		f.Settle(g.scene, now, now)
		f.updated = now
	}
	return snapshot.Interest{Relevant: f.Relevant, Near: f.Near}, e
}

// Withholds reports whether an entity exists, but is out of sight for a spectator who follows a player. Of one
// that is gone the gallery cannot tell, and nothing public is a secret from spectators.
func (g *View) Withholds(player wire.PlayerID, e ecs.Entity) bool {
	if !g.public.Has(e.Index()) || g.history.Track(e.Index()).Newest().Generation() != e.Generation() {
		return false
	}
	interest, _ := g.Interest(player)
	return !interest.Relevant.Has(e.Index())
}

func (g *View) visible(index uint32) (*schema.Layout, []int32) {
	state := g.history.Track(index).Newest()
	return g.history.Schema.Layout(state.LayoutID()).Visible[schema.Everyone], state.Words()
}

// survey fills the scene, once a tick and only if someone follows a player.
func (g *View) survey(typical *relevance.Viewer) {
	if g.surveyed == g.history.Now() {
		return
	}
	g.surveyed = g.history.Now()
	s := g.scene
	s.Begin(len(g.public))
	for index := range s.Alive.All() {
		s.Remove(index)
	}
	for index := range g.public.All() {
		if layout, words := g.visible(index); layout.Position.Len == 0 {
			s.Alive.Add(index)
			s.Everywhere.Add(index)
		} else {
			s.Place(index, layout.Position.Vector(words), false)
		}
	}
	s.Build(len(g.followers), typical)
}
