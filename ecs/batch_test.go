package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/store"
)

// spawnSubjects returns the new entities, and where their ages are.
func spawnSubjects(w *ecs.World, n int, inBatch bool) ([]ecs.Entity, []*Age) {
	entities, ages := make([]ecs.Entity, n), make([]*Age, n)
	if inBatch {
		columns := ecs.NewColumns[subjects](w).Spawn(entities)
		for i := range columns.Age {
			ages[i] = &columns.Age[i]
		}
		return entities, ages
	}
	for i := range entities {
		entities[i], _ = ecs.NewView[subject](w).Spawn()
	}
	for i, e := range entities {
		ages[i] = ecs.NewComponent[Age](w).Get(e)
	}
	return entities, ages
}

func despawnSubjects(w *ecs.World, inBatch bool) {
	if inBatch {
		ecs.NewView[subject](w).DespawnAll()
		return
	}
	for e := range ecs.NewView[subject](w).All() {
		w.Despawn(e)
	}
}

// A script makes the same changes to a world in batches or singly, and notes all that it sees.
type script struct {
	world   *ecs.World
	inBatch bool
	known   []ecs.Entity
	seen    []any
}

func (s *script) play(steps []int, inLoop bool) {
	for len(steps) > 0 {
		n, e := steps[0]/6, s.known[steps[0]%len(s.known)]
		step := steps[0] % 6
		steps = steps[1:]
		switch {
		case step == 0:
			despawnSubjects(s.world, s.inBatch)
		case step == 1:
			ecs.NewComponent[Label](s.world).Set(e, Label{"label"})
		case step == 2:
			ecs.NewComponent[Frozen](s.world).Set(e, Frozen{})
		case step == 3 && !inLoop:
			inner := steps[:min(n%8, len(steps))]
			for range ecs.NewView[row1](s.world).All() {
				s.play(inner, true)
			}
			steps = steps[len(inner):]
		default:
			entities, ages := spawnSubjects(s.world, n, s.inBatch)
			for i, age := range ages {
				age.Ticks += uint16(len(s.known) + i)
			}
			s.known = append(s.known, entities...)
		}
		s.seen = append(s.seen, s.world.Len(), order[struct{}](s.world), (*store.World)(s.world).Checksum())
	}
}

func TestBatchesLeaveTheSameWorldAsSingleCalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		steps := rapid.SliceOfN(rapid.IntRange(0, 6*70), 10, 40).Draw(t, "steps")
		play := func(inBatch bool) []any {
			s := script{world: ecs.NewWorld(), inBatch: inBatch}
			ecs.NewView[subject](s.world) // the order in which types are first named decides that of loops
			looped, _ := ecs.NewView[row1](s.world).Spawn()
			s.known = append(s.known, looped)
			s.play(steps, false)
			return append(s.seen, s.known)
		}
		require.Equal(t, play(false), play(true))
	})
}

func TestSlicesOfManyBatchesLastUntilTheLoopEnds(t *testing.T) {
	w := ecs.NewWorld()
	ecs.NewView[row1](w).Spawn()
	var entities []ecs.Entity
	for range ecs.NewView[row1](w).All() {
		var ages []*Age
		for _, n := range []int{1, 40, 31, 2, 0, 200, 1} {
			more, theirs := spawnSubjects(w, n, true)
			entities, ages = append(entities, more...), append(ages, theirs...)
		}
		for i, age := range ages {
			age.Ticks = uint16(i)
		}
	}
	require.Equal(t, entities, order[subject](w))
	for i, e := range entities {
		require.EqualValues(t, i, ecs.NewComponent[Age](w).Get(e).Ticks)
	}
}

func TestABatchHasSlicesOnlyForItsOwnRowsAndUntaggedFields(t *testing.T) {
	w := ecs.NewWorld()
	columns := ecs.NewColumns[subjects](w)
	assert.Zero(t, columns.Spawn(nil))
	columns.Spawn(make([]ecs.Entity, 5)).Age[4].Ticks = 1

	batch := columns.Spawn(make([]ecs.Entity, 2))
	assert.Equal(t, subjects{Age: []Age{{}, {}}}, batch)
	assert.Equal(t, 2, cap(batch.Age))
}

func TestDespawnAllChangesTheVersionThatPointersDependOn(t *testing.T) {
	w := newScene().world
	before := (*store.World)(w).Version()
	ecs.NewView[row1](w).DespawnAll()
	assert.NotEqual(t, before, (*store.World)(w).Version())
}
