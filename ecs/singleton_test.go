package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/ecs"
)

func TestEveryHandleFindsTheOneSingleton(t *testing.T) {
	w := ecs.NewWorld()
	first, second := ecs.NewSingleton[Age](w), ecs.NewSingleton[Age](w)
	assert.Zero(t, w.Len())
	assert.Zero(t, first.Entity())

	first.Set(Age{1})
	second.Set(Age{2})
	assert.Equal(t, &Age{2}, first.Get())
	assert.Equal(t, 1, w.Len())
	assert.Nil(t, ecs.NewSingleton[Age](ecs.NewWorld()).Get())
}

func TestRestoreToBeforeASingletonRemovesIt(t *testing.T) {
	w := ecs.NewWorld()
	age := ecs.NewSingleton[Age](w)
	var before, after ecs.Snapshot
	w.Save(&before)
	age.Set(Age{1})
	undone := age.Entity()
	w.Save(&after)

	w.Restore(&before)
	heir, _ := ecs.NewView[row1](w).Spawn()
	assert.Equal(t, undone, heir)
	assert.Nil(t, age.Get())
	age.Set(Age{2})
	assert.NotEqual(t, heir, age.Entity())

	w.Restore(&after)
	assert.Equal(t, &Age{1}, age.Get())
}

func TestDespawningEverythingRemovesASingletonUntilItIsSetAgain(t *testing.T) {
	w := newScene().world
	label := ecs.NewSingleton[Label](w)
	label.Set(Label{"first"})
	ecs.NewView[struct{}](w).DespawnAll()
	assert.Nil(t, label.Get())
	label.Set(Label{"second"})
	assert.Equal(t, &Label{"second"}, label.Get())
}

func TestASingletonSetInsideALoopIsSpawnedOnce(t *testing.T) {
	w := newScene().world
	label := ecs.NewSingleton[Label](w)
	for e := range ecs.NewView[row1](w).All() {
		label.Set(Label{e.String()})
		assert.Equal(t, &Label{e.String()}, label.Get())
	}
	assert.Equal(t, population+1, w.Len())
	assert.Equal(t, &Label{"1023v1"}, label.Get())
}

func TestASingletonMayShareItsEntityWithOtherComponents(t *testing.T) {
	w := ecs.NewWorld()
	age := ecs.NewSingleton[Age](w)
	age.Set(Age{1})
	e := age.Entity()
	ecs.NewComponent[Label](w).Set(e, Label{"match"})
	age.Set(Age{2})
	assert.Equal(t, &Age{2}, ecs.NewComponent[Age](w).Get(e))
}
