package game

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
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
	*Game
	place, score, flag, orders, unsent store.ComponentID
}

func newSandbox(t *testing.T) sandbox {
	g, err := New(Config{Terms: wire.Terms{Rate: history.Rate{Hz: 20, Every: 1}}}, func(g *Game) {
		g.Replicate(reflect.TypeFor[Place](), schema.Everyone)
		g.Replicate(reflect.TypeFor[Score](), schema.Everyone)
		g.Replicate(reflect.TypeFor[Flag](), schema.Everyone)
		g.Replicate(reflect.TypeFor[Orders](), schema.Team)
	})
	require.NoError(t, err)
	return sandbox{g, g.ids[0], g.ids[1], g.ids[2], g.ids[3], g.world.Register(reflect.TypeFor[Unsent]())}
}

func (s sandbox) advance() { s.Advance(&Turn{}, &Stopwatch{}) }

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
		s.Teleport(ecs.Entity(e))
	case 5:
		(*Score)(s.world.Add(e, s.score)).Points = r.Int32N(3)
	default:
		if place := (*Place)(s.world.Pointer(e, s.place)); place != nil {
			place.Position = geom.Vec3{X: r.Float32() * 2 * s.rules.Radius}
		}
	}
}

// requireSurveyed compares the scene and the history with what a walk over the whole world finds.
func (s sandbox) requireSurveyed(t *testing.T) {
	var alive, private, everywhere, seen bitset.Set
	for _, set := range []*bitset.Set{&alive, &private, &everywhere, &seen} {
		set.Grow(len(s.scene.Alive))
	}
	eye := relevance.Eye{Placed: true}
	for _, table := range s.allTables() {
		if table.layout == nil {
			continue
		}
		for row, e := range table.Entities() {
			index, pose := e.Index(), s.position(ecs.Entity(e))
			alive.Add(index)
			private.Put(index, !table.public())
			everywhere.Put(index, table.public() && table.position == nil)
			seen.Put(index, table.position != nil && s.scene.Reaches(eye, pose))

			words := make([]int32, len(table.layout.Words))
			for _, c := range table.columns {
				c.Quantize(table.Pointer(c.id, row), words[c.Start:])
			}
			state := s.history.Track(index).Newest()
			require.Equal(t, [3]uint32{e.Generation(), e.Generation(), uint32(table.layout.ID)},
				[3]uint32{s.generations[index], state.Generation(), uint32(state.LayoutID())})
			require.Equal(t, words[schema.EngineWords:], state.Words()[schema.EngineWords:len(words)])
		}
	}
	var viewer relevance.Viewer
	viewer.Update(s.scene, eye, true, nil)
	require.Equal(t, []bitset.Set{alive, alive, private, everywhere, seen},
		[]bitset.Set{s.scene.Alive, s.history.Alive(), s.scene.Private, s.scene.Everywhere, viewer.Relevant})
}

func TestSurveyOfChangesAgreesWithAWalkOverTheWorld(t *testing.T) {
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
		s.requireSurveyed(t)
	}
}

func TestRestoreMayTakeAwayAnEntityThatHasJustJumped(t *testing.T) {
	s := newSandbox(t)
	var saved store.Snapshot
	s.world.Save(&saved)
	for range 200 {
		s.Teleport(ecs.Entity(s.spawn()))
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
	s.Teleport(ecs.Entity(s.spawn()))
	s.world.Restore(&saved)
	s.advance()
	s.requireSurveyed(t)
}
