package relevance

import (
	"math"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/spatial"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
)

// A Scene is the replicated entities. It lasts from tick to tick and is told only what changes, so an entity at
// rest costs nothing. Between Build and the next Begin, viewers may use it side by side.
type Scene struct {
	// Alive is all of them.
	Alive bitset.Set
	// Everywhere is those with no position, which are always relevant.
	Everywhere bitset.Set
	// Private is those that are relevant only where the caller includes them.
	Private bitset.Set
	// Shootable is those that a shot can meet.
	Shootable bitset.Set

	placed bitset.Set
	blocks []block
	// extents outlasts Remove, so that an entity that only changes its row does not seem to grow.
	extents                []Extent
	large, touchable       bitset.Set
	anyLarge, anyTouchable bool
	// fresh is the placed ones that are new, or have jumped or grown, and so cannot wait for a player's turn.
	fresh         []spatial.Point
	everShootable bitset.Set
	anyPrivate    bool
	// movers is those that may be coarse. One that has never moved is not, since it would then cost bytes as players come and go.
	movers bitset.Set
	// fineWithin is the square of that distance, for an entity that was fine and for one that was coarse.
	fineWithin [2]float32

	byState, touchByState [2]limits
	halfViews             [2]geom.Angle
	reach, largeReach     float32

	// The grid is built only in ticks in which it is worth that.
	gridded bool
	grid    spatial.Grid
	points  []spatial.Point
}

// NewScene returns an empty scene.
func NewScene(r game.Distances) *Scene {
	touch := game.Distances{Radius: r.Radius * touchShare}
	return &Scene{
		byState:      [2]limits{makeLimits(r, 1, 0), makeLimits(r, stayFactor, stayDegrees)},
		touchByState: [2]limits{makeLimits(touch, 1, 0), makeLimits(touch, stayFactor, 0)},
		halfViews:    [2]geom.Angle{halfView(r, 0), halfView(r, stayDegrees)},
		reach:        max(r.Far, r.Radius) * stayFactor,
		largeReach:   r.Radius * largeShare,
	}
}

// Begin starts a tick whose entity indexes fit in that many words.
func (s *Scene) Begin(words int) {
	s.fresh = s.fresh[:0]
	for _, set := range [...]*bitset.Set{&s.Alive, &s.Everywhere, &s.Private, &s.Shootable, &s.placed, &s.everShootable, &s.large, &s.touchable, &s.movers} {
		set.Grow(words)
	}
	for len(s.blocks) < words {
		var empty block
		for i := range empty.x {
			empty.x[i] = nowhere()
		}
		s.blocks, s.extents = append(s.blocks, empty), append(s.extents, make([]Extent, 64)...)
	}
}

func nowhere() float32 { return float32(math.NaN()) }

// Remove empties an index. One whose entity changes its kind must be emptied first.
func (s *Scene) Remove(index uint32) {
	for _, set := range [...]bitset.Set{s.Alive, s.Everywhere, s.Private, s.Shootable, s.placed, s.large, s.touchable} {
		set.Remove(index)
	}
	s.blocks[index>>6].x[index&63] = nowhere()
}

// A scope is what the relevance of an entity goes by.
type scope uint8

const (
	byPlace scope = iota
	everywhere
	private
)

func scopeOf(l *schema.Layout) scope {
	switch {
	case !l.Public():
		return private
	case l.Position.Len == 0:
		return everywhere
	}
	return byPlace
}

// Put adds an entity, or moves it. A fresh one is evaluated in this very tick.
func (s *Scene) Put(index uint32, layout *schema.Layout, at geom.Vec3, extent Extent, fresh bool) {
	s.Alive.Add(index)
	switch scopeOf(layout) {
	case private:
		s.Private.Add(index)
	case everywhere:
		s.Everywhere.Add(index)
	case byPlace:
		s.placed.Add(index)
		b, i := &s.blocks[index>>6], index&63
		b.x[i], b.y[i], b.z[i] = at.X, at.Y, at.Z
		if s.extend(index, extent) || fresh {
			s.fresh = append(s.fresh, spatial.Point{Position: at, ID: index})
		}
	}
}

func (s *Scene) position(index uint32) geom.Vec3 {
	b, i := &s.blocks[index>>6], index&63
	return geom.Vec3{X: b.x[i], Y: b.y[i], Z: b.z[i]}
}

// holdsNear reports whether an index is placed within a distance of a point.
func (s *Scene) holdsNear(index uint32, at geom.Vec3, distance float32) bool {
	return at.Sub(s.position(index)).LengthSquared() <= geom.Mul(distance, distance)
}

// Reaches reports whether distance alone would make a new entity of no extent relevant to an eye.
func (s *Scene) Reaches(eye Eye, at geom.Vec3) bool { return s.reaches(eye, at, Extent{}) }

func (s *Scene) reaches(eye Eye, at geom.Vec3, extent Extent) bool {
	v := s.sightOf(eye)
	_, in := v.test(at, extent, 0)
	return in != 0 || !eye.Placed
}

// Sweeping every index streams through memory and writes whole words, and beats a grid unless many viewers each
// see a small part of the world. Both give the same answer. BenchmarkGather measures these costs, for each index
// or point, against that of sweeping with AVX2.
const (
	portableCost = 17
	buildCost    = 18
	// gridCost is for each point found, and covers those that are tested in vain.
	gridCost = 170
)

// Build must follow the tick's changes, before viewers are updated. About that many of them will evaluate
// every entity, and each will find about as many as one that is given.
func (s *Scene) Build(evaluations int, typical *Viewer) {
	s.everShootable.Union(s.Shootable)
	_, s.anyPrivate = s.Private.Next(0)
	_, s.anyLarge = s.large.Next(0)
	_, s.anyTouchable = s.touchable.Next(0)
	found := max(typical.Relevant.Len()-s.Everywhere.Len(), 0)
	if s.gridded = s.placed.Len()*buildCost+evaluations*found*gridCost < evaluations*64*len(s.blocks)*sweepCost(); s.gridded {
		s.buildGrid()
	}
}

func (s *Scene) buildGrid() {
	const cellsAcross = 12
	s.points = s.points[:0]
	for index := range s.placed.All() {
		s.points = append(s.points, spatial.Point{Position: s.position(index), ID: index})
	}
	s.grid.Build(s.points, 2*s.reach/cellsAcross)
}

// gather fills in and near with the centres that an eye sees, given what was relevant to it.
func (s *Scene) gather(eye Eye, was, in, near bitset.Set) {
	g := s.gazeOf(eye)
	if !s.gridded {
		sweep(&g, s.blocks, was, in, near)
		return
	}
	clear(in)
	clear(near)
	var room [32][]spatial.Point
	for _, span := range s.grid.Around(eye.Position, s.reach, room[:0]) {
		for i := range span {
			at, w, place := &span[i].Position, span[i].ID>>6, span[i].ID&63
			isNear, isIn := g.test(at.X, at.Y, at.Z, was[w]>>place)
			in[w] |= isIn << place
			near[w] |= isNear << place
		}
	}
}
