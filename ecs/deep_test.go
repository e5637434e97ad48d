package ecs_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/ecs"
)

type chest struct {
	Items  []int
	pages  [2][][]byte
	byName map[string][]int
	Inner  []chest
	Empty  []int
	Shared *int
	Mesh   []int `save:"-"`
}

func newChest() chest {
	return chest{
		Items: []int{1, 2}, pages: [2][][]byte{nil, {{3}}}, byName: map[string][]int{"gold": {4}},
		Inner: []chest{{Items: []int{5}}}, Empty: []int{},
	}
}

func TestRestoreUndoesChangesInsideSlicesAndMaps(t *testing.T) {
	w := ecs.NewWorld()
	c := ecs.NewSingleton[chest](w)
	c.Set(newChest())
	var snapshot ecs.Snapshot
	w.Save(&snapshot)
	for range 2 { // the second time shows that Restore shares nothing either
		live := c.Get()
		live.Items[0], live.pages[1][0][0], live.byName["gold"][0], live.byName["tin"], live.Inner[0].Items[0] = 9, 9, 9, nil, 9
		w.Restore(&snapshot)
		assert.Equal(t, newChest(), *c.Get())
	}
}

func TestPointersAndUnsavedFieldsStayShared(t *testing.T) {
	w := ecs.NewWorld()
	c, before := ecs.NewSingleton[chest](w), chest{Shared: new(1), Mesh: []int{2}}
	c.Set(before)
	var snapshot ecs.Snapshot
	w.Save(&snapshot)
	w.Restore(&snapshot)
	assert.Same(t, before.Shared, c.Get().Shared)
	assert.Same(t, &before.Mesh[0], &c.Get().Mesh[0])
}

func TestASliceThatHoldsItselfStillDoesAsACopy(t *testing.T) {
	w := ecs.NewWorld()
	c, circle := ecs.NewSingleton[chest](w), make([]chest, 2)
	circle[0].Inner, circle[1].Inner = circle, circle
	c.Set(chest{Inner: circle})
	var snapshot ecs.Snapshot
	w.Save(&snapshot)
	w.Restore(&snapshot)
	assert.True(t, &circle[0] != &c.Get().Inner[0] && &c.Get().Inner[0] == &c.Get().Inner[1].Inner[0]) // Same would print the circle
}

func TestSavingSlicesOfNumbersAgainAllocatesNothing(t *testing.T) {
	w := ecs.NewWorld()
	chests := ecs.NewView[struct{ Chest *chest }](w)
	for i := range 100 {
		_, row := chests.Spawn()
		row.Chest.Items = slices.Repeat([]int{i}, i)
	}
	var snapshot ecs.Snapshot
	w.Save(&snapshot)
	assert.Zero(t, testing.AllocsPerRun(10, func() { w.Save(&snapshot) }))
	w.Restore(&snapshot)
	chests.Spawn()
	w.Despawn(order[struct{ Chest *chest }](w)[0])
	w.Save(&snapshot) // which moves every slice in the snapshot's memory
	for e, row := range chests.All() {
		if i := int(e.Index()); i < 100 {
			assert.Equal(t, slices.Repeat([]int{i}, i), row.Chest.Items)
		}
	}
}
