package spectate

import (
	"maps"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/relevance"
	"github.com/retick/retick/internal/tick/serialize"
	"github.com/retick/retick/internal/tick/stream"
)

// A View is the world as spectators get it. It knows only the frames that it has been shown, so nothing
// newer can reach them by any request. They all share its encoder, and those who follow one player share
// that player's relevance too.
type View struct {
	Encoder *snapshot.Encoder

	rules      *game.Rules
	history    *history.History
	viewpoints map[wire.PlayerID]ecs.Entity
	// public is the entities with a component that everyone may see.
	public bitset.Set

	scene     *relevance.Scene
	filled    history.Tick
	followers map[wire.PlayerID]*follower
}

type follower struct {
	relevance.Viewer
	updated history.Tick
}

// NewView returns a view that awaits a key frame.
func NewView(g *game.Game) *View {
	h := history.New(g.Schema(), g.Terms().Rate, 0)
	return &View{
		Encoder: serialize.NewEncoder(g, h), rules: g.Rules(), history: h, scene: relevance.NewScene(g.Rules().Distances),
		viewpoints: map[wire.PlayerID]ecs.Entity{}, followers: map[wire.PlayerID]*follower{},
	}
}

// Now is the tick of the last frame shown, or zero.
func (v *View) Now() history.Tick { return v.history.Now() }

// Show moves on to a frame.
func (v *View) Show(f *stream.Frame) {
	h, priorities := v.history, &v.Encoder.Priorities
	f.Apply(h)
	for _, e := range f.Entities {
		if layout, ok := h.Schema.LayoutOf(e.Mask); ok {
			priorities.First.Put(e.Index, v.rules.Shootable(layout))
			priorities.Ahead.Put(e.Index, layout.Position.Len == 0)
		}
	}
	f.MarkPublic(h, &v.public)
	clear(v.viewpoints)
	for _, viewpoint := range f.Viewpoints {
		v.viewpoints[viewpoint.Player] = viewpoint.Entity
	}
	maps.DeleteFunc(v.followers, func(_ wire.PlayerID, f *follower) bool { return f.updated < h.Oldest() })
	v.Encoder.Begin()
}

// Interest is what a spectator who follows a player is sent, and the entity that the player looks from. One
// who follows nobody, or a player who has no place, is sent everything.
func (v *View) Interest(player wire.PlayerID) (snapshot.Interest, ecs.Entity) {
	e, now := v.viewpoints[player], v.history.Now()
	if !v.public.Has(e.Index()) {
		return snapshot.Interest{Relevant: v.public}, 0
	}
	f := v.followers[player]
	if f == nil {
		f = &follower{}
		v.followers[player] = f
	}
	if f.updated != now {
		v.fillScene(&f.Viewer)
		layout, words := v.visible(e.Index())
		// The scene does not tell new entities from old, so each snapshot evaluates them all.
		f.Update(v.scene, relevance.EyeOf(layout, layout.Pose(words)), true, nil)
		f.Include(e.Index())
		f.Settle(v.scene, now, now)
		f.updated = now
	}
	return snapshot.Interest{Relevant: f.Relevant, Near: f.Near}, e
}

// Withholds reports whether an entity exists, but is out of sight for a spectator who follows a player. Of one
// that is gone the view cannot tell, and nothing public is a secret from spectators.
func (v *View) Withholds(player wire.PlayerID, e ecs.Entity) bool {
	if !v.public.Has(e.Index()) || v.history.Track(e.Index()).Newest().Generation() != e.Generation() {
		return false
	}
	interest, _ := v.Interest(player)
	return !interest.Relevant.Has(e.Index())
}

func (v *View) visible(index uint32) (*schema.Layout, []int32) {
	state := v.history.Track(index).Newest()
	return v.history.Schema.Layout(state.LayoutID()).Visible[schema.Everyone], state.Words()
}

// extent leaves out what is touchable, since a spectator predicts nothing.
func (v *View) extent(layout *schema.Layout, words []int32) relevance.Extent {
	if !v.rules.Shootable(layout) {
		return relevance.Extent{}
	}
	var body rewind.Body
	if part, ok := layout.Part(v.rules.Hitboxes); ok {
		body.Set = uint8(words[part.Start])
	}
	if part, ok := layout.Part(v.rules.Solid); ok {
		half := schema.Slot{Len: 3, Word: part.Start, Step: part.Fields[0].Step}
		body.Solid = half.Vector(words)
	}
	return relevance.Extent{Half: v.scene.HalfOf(&v.rules.Shapes, &body)}
}

// fillScene fills the scene, once a tick and only if someone follows a player.
func (v *View) fillScene(typical *relevance.Viewer) {
	if v.filled == v.history.Now() {
		return
	}
	v.filled = v.history.Now()
	s := v.scene
	s.Begin(len(v.public))
	for index := range s.Alive.All() {
		s.Remove(index)
	}
	for index := range v.public.All() {
		layout, words := v.visible(index)
		s.Put(index, layout, layout.Position.Vector(words), v.extent(layout, words), false)
	}
	s.Build(len(v.followers), typical)
}
