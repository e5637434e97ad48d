package relevance

import (
	"cmp"
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/base/workers"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/changes"
)

// A player's relevance is evaluated every few ticks, or more often where ticks are long.
const (
	evaluationTicks = 5
	evaluationTime  = 250 * time.Millisecond
)

// A System owns a game's scene, and a viewer for each of its players.
type System struct {
	game    *game.Game
	changes *changes.System
	scene   *Scene
	// generations is that of the entity last seen at each index.
	generations []uint32
	teamSecrets []teamSecret   // by team
	viewers     []playerViewer // by the player's slot
	absent      Viewer         // of a player who has not had an update
	witnesses   []wire.PlayerID

	pool     workers.Pool
	job      workers.Job // updateViewers, bound once
	prefetch []func(*game.Player)
}

// A teamSecret is an entity that holds something for its team, and nothing for everyone.
type teamSecret struct {
	index uint32
	team  game.Team
}

func byTeam(a, b teamSecret) int { return cmp.Compare(a.team, b.team) }

type playerViewer struct {
	Viewer
	player *game.Player
}

// New returns the system for a game.
func New(g *game.Game, detected *changes.System) *System {
	s := &System{game: g, changes: detected, scene: NewScene(g.Rules().Distances), pool: workers.Pool{Cores: g.Config().Cores}}
	s.job = s.updateViewers
	s.prefetch = []func(*game.Player){func(p *game.Player) { prefetch.Of(s.Viewer(p)) }, func(p *game.Player) { s.Viewer(p).prefetch(s.scene) }}
	s.scene.SetCoarseBeyond(g.Rules().Detail.Beyond)
	g.Replicated().Relevance = s
	return s
}

// Scene is the replicated entities as of the last update.
func (s *System) Scene() *Scene { return s.scene }

// Update brings the scene up to the tick's changes, and then every player's viewer, and the witnesses of events.
func (s *System) Update() {
	s.updateScene()
	if players := s.game.State().Players; len(players) > 0 {
		s.updatePlayers(players)
	}
	s.retakeWitnesses()
}

func (s *System) updatePlayers(players []*game.Player) {
	for _, p := range players {
		s.viewers = append(s.viewers, make([]playerViewer, max(p.Slot()+1-len(s.viewers), 0))...)
		if v := &s.viewers[p.Slot()]; v.player != p {
			*v = playerViewer{player: p}
		}
	}
	// About as many turn sharply as are due.
	s.scene.Build(2*len(players)/evaluationTicks, s.Viewer(players[uint64(s.game.Now())%uint64(len(players))]))
	if s.game.Rules().Visible != nil {
		s.updateViewers(0, 0, len(players)) // a game's own rule is never run on two cores at once
	} else {
		s.pool.Run(len(players), s.job)
	}
}

func (s *System) updateScene() {
	state := s.game.State()
	s.scene.Begin(bitset.Words(state.World.Indexes()))
	s.generations = append(s.generations, make([]uint32, len(s.scene.Alive)*64-len(s.generations))...)
	// All leave before any arrive, since an index can pass from one table to another.
	for _, index := range s.changes.Vacated {
		s.scene.Remove(index)
	}
	// Clearing the generation makes an entity count as new. After a Restore, a dead one's index can be another's, or none.
	urgent := slices.DeleteFunc(state.Marks.Urgent, func(e ecs.Entity) bool { return !state.Alive(e) })
	for _, e := range urgent {
		s.generations[e.Index()] = 0
	}
	s.teamSecrets = s.teamSecrets[:0]
	for _, t := range s.changes.Tables {
		for row := range t.Changed.All() {
			s.put(t.Table, int(row))
		}
		if !t.Layout.Public() {
			s.noteTeamSecrets(t.Table)
		}
	}
	slices.SortFunc(s.teamSecrets, byTeam)
	for _, e := range urgent {
		if t, _, row := s.game.Space().Locate(e); t.Layout != nil && s.generations[e.Index()] == 0 {
			s.put(t, row)
		}
	}
	state.Marks.Urgent = urgent[:0]
}

func (s *System) put(t *game.Table, row int) {
	e := t.Entities()[row]
	index := e.Index()
	var at geom.Vec3
	if t.Position != nil {
		at = t.Position.Position(t.Pointer(t.Position.ID, row))
	}
	fresh := s.generations[index] != e.Generation() || t.Position != nil && s.arrives(index, at)
	if s.scene.detailed() {
		s.scene.movers.Put(index, s.mayBeCoarse(t, ecs.Entity(e), at))
	}
	s.scene.Put(index, t.Layout, at, s.extentOf(t, ecs.Entity(e)), fresh)
	if s.generations[index] = e.Generation(); t.Shootable {
		s.scene.Shootable.Add(index)
	}
}

// mayBeCoarse reports whether an entity has moved in its life, and nobody predicts with it.
func (s *System) mayBeCoarse(t *game.Table, e ecs.Entity, at geom.Vec3) bool {
	h, index := s.game.History(), e.Index()
	if t.Position == nil || s.game.Rules().NeedsAll(t.Mask()) || !h.Alive().Has(index) {
		return false
	}
	if s.scene.movers.Has(index) && s.generations[index] == e.Generation() {
		return true
	}
	last := h.Track(index).Newest()
	was := &h.Schema.Layout(last.LayoutID()).Position
	return last.Generation() == e.Generation() && float64(was.Vector(last.Words()).Distance(at)) > was.Step
}

func (s *System) extentOf(t *game.Table, e ecs.Entity) Extent {
	extent := Extent{Touchable: s.touchable(t)}
	if t.Shootable {
		body, _ := s.game.Space().Body(e)
		extent.Half = s.scene.HalfOf(&s.game.Rules().Shapes, &body)
	}
	return extent
}

// touchable reports whether a predicted entity can meet those of a table, so that its client needs the ones around it
// wherever it looks from.
func (s *System) touchable(t *game.Table) bool {
	rules := s.game.Rules()
	return t.Mask().Has(rules.Solid) || rules.Rollback.On && rules.Simulated(t.Mask())
}

// arrives reports whether an entity comes to its place from no place nearby: it had none that counted, or it has
// jumped with no Teleport called. Who was sent it before then says nothing of who may see it now.
func (s *System) arrives(index uint32, at geom.Vec3) bool {
	h, snap := s.game.History(), s.game.Rules().SnapDistance
	if s.scene.holdsNear(index, at, snap) {
		return false
	}
	if !h.Alive().Has(index) {
		return true
	}
	last := h.Track(index).Newest()
	layout := h.Schema.Layout(last.LayoutID())
	reach := snap + geom.Mul(layout.Velocity.Vector(last.Words()).Length(), h.Rate.Dt())
	return scopeOf(layout) != byPlace || !(layout.Position.Vector(last.Words()).Distance(at) <= reach)
}

func (s *System) noteTeamSecrets(t *game.Table) {
	for _, e := range t.Entities() {
		if team := s.teamOfSecret(ecs.Entity(e), t.Layout); team != 0 {
			s.teamSecrets = append(s.teamSecrets, teamSecret{e.Index(), team})
		}
	}
}

// teamOfSecret is the team that is sent an entity which is not public, or zero.
func (s *System) teamOfSecret(e ecs.Entity, layout *schema.Layout) game.Team {
	if layout.Visible[schema.Team].Mask == 0 {
		return 0
	}
	return s.game.State().Team(e)
}

func (s *System) updateViewers(_, from, to int) {
	state, h, visible := s.game.State(), s.game.History(), s.game.Rules().Visible
	period := min(evaluationTicks, h.Rate.Ticks(evaluationTime))
	for _, p := range prefetch.Ahead(state.Players[from:to], s.prefetch...) {
		var veto Veto
		if visible != nil {
			veto = func(index uint32) bool { return visible(p, ecs.Entity(store.MakeEntity(index, s.generations[index]))) }
		}
		// The id staggers the players over the period.
		v, due := s.Viewer(p), p.TakeUrgent() || (state.Tick+history.Tick(p.ID()))%period == 0
		v.Update(s.scene, s.eye(p), due, veto)
		s.includeOwn(p, v)
		v.Settle(s.scene, state.Tick, h.Oldest())
	}
}

// includeOwn makes what a player owns or looks through relevant wherever it is, and its team's secrets too.
func (s *System) includeOwn(p *game.Player, v *Viewer) {
	for _, e := range p.TidyOwned() {
		v.Include(e.Index())
	}
	if e := p.ChosenViewpoint(); s.game.State().Alive(e) && !s.scene.Private.Has(e.Index()) {
		v.Include(e.Index())
	}
	first, _ := slices.BinarySearchFunc(s.teamSecrets, teamSecret{team: p.Team()}, byTeam)
	for _, secret := range s.teamSecrets[first:] {
		if secret.team != p.Team() {
			break
		}
		v.Include(secret.index)
	}
}

// eye is where a player looks from, or last did, and where its controlled entity is if that is another.
func (s *System) eye(p *game.Player) Eye {
	e, space := p.Viewpoint(), s.game.Space()
	var eye Eye
	if pose, placed := space.Pose(e); placed {
		t, _, _ := space.Locate(e)
		eye = EyeOf(t.Layout, pose)
	} else {
		eye = s.Viewer(p).LastEye()
	}
	if eye.Apart = false; e != p.Controlled() {
		pose, placed := space.Pose(p.Controlled())
		eye.Apart, eye.Predicted = placed, pose.Position
	}
	return eye
}

// Viewer is what a player is sent, as of the last update.
func (s *System) Viewer(p *game.Player) *Viewer {
	if slot := p.Slot(); slot < len(s.viewers) && s.viewers[slot].player == p {
		return &s.viewers[slot].Viewer
	}
	return &s.absent
}

// Sees reports whether an entity was relevant to a player in the last update.
func (s *System) Sees(p *game.Player, e ecs.Entity) bool {
	return s.Viewer(p).Relevant.Has(e.Index()) && s.generations[e.Index()] == e.Generation()
}

// Saw implements game.Relevance.
func (s *System) Saw(p *game.Player, index uint32, tick history.Tick) bool {
	return s.Viewer(p).Saw(index, tick)
}

// Witness implements game.Relevance.
func (s *System) Witness(p *game.Player) rewind.Witness { return s.Viewer(p) }

// Count is the number of entities with a position that a player is sent.
func (s *System) Count(p *game.Player) int {
	return s.Viewer(p).Relevant.Len() - s.scene.Everywhere.Len()
}
