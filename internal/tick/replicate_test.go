package tick

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
	"github.com/retick/retick/internal/tick/relevance"
)

type (
	Place struct {
		Position geom.Vec3 `net:"position"`
	}
	Score  struct{ Points int32 }
	Flag   struct{}
	Orders struct{ Goal int32 }
	Unsent struct{ Count int32 }
)

// A sandbox is a game with no systems, whose world a test changes between ticks.
type sandbox struct {
	*Pipeline
	world                              *store.World
	place, score, flag, orders, unsent store.ComponentID
}

func newGame(t *testing.T, setup func(*game.Game)) *game.Game {
	g, err := game.New(game.Config{Terms: wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}}}, setup)
	require.NoError(t, err)
	return g
}

func newSandbox(t *testing.T) sandbox {
	g := newGame(t, func(g *game.Game) {
		g.Rules().Replicate(reflect.TypeFor[Place](), schema.Everyone)
		g.Rules().Replicate(reflect.TypeFor[Score](), schema.Everyone)
		g.Rules().Replicate(reflect.TypeFor[Flag](), schema.Everyone)
		g.Rules().Replicate(reflect.TypeFor[Orders](), schema.Team)
	})
	ids, world := g.Rules().Components, g.State().World
	return sandbox{New(g, Config{}), world, ids[0], ids[1], ids[2], ids[3], world.Register(reflect.TypeFor[Unsent]())}
}

func (s sandbox) advance() {
	s.Advance(&game.Turn{})
}

func (s sandbox) spawn() store.Entity { return s.world.Spawn(s.world.Table(s.place)) }

func (s sandbox) meddle(r *rand.Rand, e store.Entity) {
	id := []store.ComponentID{s.place, s.score, s.flag, s.orders, s.unsent}[r.IntN(5)]
	switch r.IntN(8) {
	case 0:
		s.world.Despawn(e)
	case 1, 2:
		s.world.Remove(e, id)
	case 3:
		s.world.Add(e, id)
	case 4:
		s.game.State().Teleport(ecs.Entity(e))
	case 5:
		(*Score)(s.world.Add(e, s.score)).Points = r.Int32N(3)
	default:
		if place := (*Place)(s.world.Pointer(e, s.place)); place != nil {
			place.Position = geom.Vec3{X: r.Float32() * 2 * s.game.Rules().Distances.Radius}
		}
	}
}

// requireUpToDate compares the scene and the history with what a walk over the whole world finds.
func (s sandbox) requireUpToDate(t *testing.T) {
	scene, recorded := s.Relevance.Scene(), s.game.History()
	var alive, private, everywhere, seen bitset.Set
	for _, set := range []*bitset.Set{&alive, &private, &everywhere, &seen} {
		set.Grow(len(scene.Alive))
	}
	eye := relevance.Eye{Placed: true}
	for _, table := range s.game.Space().Tables() {
		if table.Layout == nil {
			continue
		}
		for row, e := range table.Entities() {
			index, pose := e.Index(), s.game.Space().Position(ecs.Entity(e))
			alive.Add(index)
			private.Put(index, !table.Layout.Public())
			everywhere.Put(index, table.Layout.Public() && table.Position == nil)
			seen.Put(index, table.Position != nil && scene.Reaches(eye, pose))

			words := make([]int32, len(table.Layout.Words))
			for _, c := range table.Columns {
				c.Quantize(table.Pointer(c.ID, row), words[c.Start:])
			}
			state := recorded.Track(index).Newest()
			require.Equal(t, [2]uint32{e.Generation(), uint32(table.Layout.ID)},
				[2]uint32{state.Generation(), uint32(state.LayoutID())})
			require.Equal(t, words[schema.EngineWords:], state.Words()[schema.EngineWords:len(words)])
		}
	}
	var viewer relevance.Viewer
	viewer.Update(scene, eye, true, nil)
	require.Equal(t, []bitset.Set{alive, alive, private, everywhere, seen},
		[]bitset.Set{scene.Alive, recorded.Alive(), scene.Private, scene.Everywhere, viewer.Relevant})
}

func TestChangeDetectionAgreesWithAWalkOverTheWorld(t *testing.T) {
	s, r := newSandbox(t), rand.New(rand.NewPCG(1, 2))
	var saved store.Snapshot
	s.world.Save(&saved)
	entities := make([]store.Entity, 300)
	for range 400 {
		for range r.IntN(4) * r.IntN(40) {
			if e := &entities[r.IntN(len(entities))]; s.world.Alive(*e) {
				s.meddle(r, *e)
			} else {
				*e = s.spawn()
			}
		}
		switch r.IntN(20) {
		case 0, 1:
			s.world.Save(&saved)
		case 2:
			s.world.Restore(&saved)
		}
		s.advance()
		s.requireUpToDate(t)
	}
}

func TestRestoreMayTakeAwayAnEntityThatHasJustJumped(t *testing.T) {
	s := newSandbox(t)
	var saved store.Snapshot
	s.world.Save(&saved)
	for range 200 {
		s.game.State().Teleport(ecs.Entity(s.spawn()))
	}
	s.world.Restore(&saved)
	assert.NotPanics(t, s.advance)
}

func TestRestoredEntityIsNotMistakenForItsSuccessor(t *testing.T) {
	s := newSandbox(t)
	var saved store.Snapshot
	first := s.spawn()
	s.advance()
	s.world.Save(&saved)
	s.world.Despawn(first)
	s.game.State().Teleport(ecs.Entity(s.spawn()))
	s.world.Restore(&saved)
	s.advance()
	s.requireUpToDate(t)
}
