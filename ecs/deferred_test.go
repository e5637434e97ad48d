package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
)

func TestPointersOfManySpawnsLastUntilTheLoopEnds(t *testing.T) {
	w := ecs.NewWorld()
	view := ecs.NewView[row1](w)
	view.Spawn()
	spawned := map[ecs.Entity]row1{}
	for range view.All() {
		for range 200 {
			e, r := view.Spawn()
			spawned[e] = r
		}
		for e, r := range spawned {
			r.P.X = float32(e.Index())
		}
	}
	assert.Equal(t, 201, view.Len())
	for e, r := range view.All() {
		require.Equal(t, float32(e.Index()), r.P.X)
	}
}

func TestLeavingALoopEarlyAppliesItsChanges(t *testing.T) {
	s := newScene()
	for e := range ecs.NewView[row1](s.world).All() {
		s.world.Despawn(e)
		break
	}
	assert.Equal(t, population-1, s.world.Len())

	func() {
		for entities := range ecs.NewColumns[columns2](s.world).All() {
			s.world.Despawn(entities[0])
			return
		}
	}()
	assert.Equal(t, population-2, s.world.Len())
}

func TestSetTwiceThenRemoveLeavesNoComponent(t *testing.T) {
	w := ecs.NewWorld()
	view, ages := ecs.NewView[row1](w), ecs.NewComponent[Age](w)
	e, _ := view.Spawn()
	for range view.All() {
		ages.Set(e, Age{1})
		ages.Set(e, Age{2})
		ages.Remove(e)
	}
	assert.Nil(t, ages.Get(e))
}

func TestSetAfterRemoveKeepsLaterWrites(t *testing.T) {
	w := ecs.NewWorld()
	view, positions := ecs.NewView[row1](w), ecs.NewComponent[Position](w)
	e, _ := view.Spawn()
	for _, r := range view.All() {
		positions.Remove(e)
		positions.Remove(e)
		positions.Set(e, Position{X: 1})
		r.P.Y = 2
	}
	assert.Equal(t, &Position{1, 2}, positions.Get(e))
}
