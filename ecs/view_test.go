package ecs_test

import (
	"reflect"
	"runtime"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/store"
)

func TestLoopsMatchPlainSlices(t *testing.T) {
	for _, loop := range loops {
		s := newScene()
		for i, e := range s.entities {
			s.velocities[i].X = float32(i)
			ecs.NewComponent[Velocity](s.world).Set(e, s.velocities[i])
		}
		loop.ecs(s)
		loop.plain(s)
		for i, e := range s.entities {
			r, _ := ecs.NewView[row5](s.world).Get(e)
			require.Equal(t, s.positions[i], *r.P, loop.name)
			require.Equal(t, s.ages[i], *r.A, loop.name)
		}
	}
}

func TestEmptyViewMatchesEveryEntity(t *testing.T) {
	w := ecs.NewWorld()
	bare, _ := ecs.NewView[struct{}](w).Spawn()
	placed, _ := ecs.NewView[row1](w).Spawn()
	assert.Equal(t, []ecs.Entity{bare, placed}, order[struct{}](w))
}

func TestWideViewLeavesAbsentFieldsNil(t *testing.T) {
	type wide struct {
		p *Position
		v *Velocity `ecs:"optional"`
		f *Force
		_ *Frozen `ecs:"without"`
		l *Label  `ecs:"optional"`
	}
	w := ecs.NewWorld()
	view, labels := ecs.NewView[wide](w), ecs.NewComponent[Label](w)
	view.Spawn()
	view.Spawn()
	labelled, _ := view.Spawn()
	labels.Set(labelled, Label{})
	for e, r := range view.All() {
		assert.Same(t, ecs.NewComponent[Position](w).Get(e), r.p)
		assert.Same(t, ecs.NewComponent[Force](w).Get(e), r.f)
		assert.Same(t, labels.Get(e), r.l)
		assert.Nil(t, r.v)
	}
}

func TestWideRowsFollowATableThatGrowsAndIsRestored(t *testing.T) {
	w := ecs.NewWorld()
	view := ecs.NewView[row5](w)
	var snapshot ecs.Snapshot
	for n := range 70 {
		switch view.Spawn(); n {
		case 2:
			w.Save(&snapshot)
		case 20:
			w.Restore(&snapshot)
		}
		for e, r := range view.All() {
			want, _ := view.Get(e)
			require.Same(t, want.P, r.P)
			require.Same(t, want.A, r.A)
		}
	}
}

func TestColumnsSkipEmptyTablesAndCannotBeAppendedTo(t *testing.T) {
	w := ecs.NewWorld()
	gone, _ := ecs.NewView[row3](w).Spawn()
	w.Despawn(gone)
	for range 3 {
		ecs.NewView[row2](w).Spawn()
	}
	var capacities []int
	for entities, c := range ecs.NewColumns[columns2](w).All() {
		capacities = append(capacities, cap(entities), cap(c.P), cap(c.V))
	}
	assert.Equal(t, []int{3, 3, 3}, capacities)
}

func TestPointersInComponentsSurviveCollection(t *testing.T) {
	w := ecs.NewWorld()
	view, labels := ecs.NewView[row1](w), ecs.NewComponent[Label](w)
	for range 500 {
		view.Spawn()
	}
	for e := range view.All() {
		labels.Set(e, Label{"a label on the heap " + strconv.Itoa(int(e.Index()))})
	}
	var snapshot ecs.Snapshot
	w.Save(&snapshot)
	for e := range view.All() {
		labels.Set(e, Label{})
	}
	runtime.GC()
	w.Restore(&snapshot)
	for e := range view.All() {
		require.Equal(t, "a label on the heap "+strconv.Itoa(int(e.Index())), labels.Get(e).Text)
	}
}

func TestZeroEntityIsNeverAlive(t *testing.T) {
	w := ecs.NewWorld()
	first, _ := ecs.NewView[row1](w).Spawn()
	var none ecs.Entity
	assert.False(t, first.IsZero())
	assert.False(t, w.Alive(none))
	assert.Equal(t, "none", none.String())
}

func TestMistakesNameTheTypeAndField(t *testing.T) {
	type value struct{ P Position }
	type embedded struct{ *Position }
	type twice struct{ From, To *Position }
	type misspelt struct {
		P *Position `ecs:"optinal"`
	}
	for want, declare := range map[string]func(*ecs.World){
		"int: must be a struct of component pointers":                    func(w *ecs.World) { ecs.NewView[int](w) },
		"value.P: must be a component pointer, as in *ecs_test.Position": func(w *ecs.World) { ecs.NewView[value](w) },
		"row1.P: must be a component slice, as in []ecs_test.Position":   func(w *ecs.World) { ecs.NewView[row1](w); ecs.NewColumns[row1](w) },
		"embedded.Position: an embedded field":                           func(w *ecs.World) { ecs.NewView[embedded](w) },
		"twice.To: ecs_test.Position is already the field From":          func(w *ecs.World) { ecs.NewView[twice](w) },
		`misspelt.P: unknown tag ecs:"optinal"`:                          func(w *ecs.World) { ecs.NewView[misspelt](w) },
		"row1.P: a world holds at most 256":                              func(w *ecs.World) { exhaustTypes(w); ecs.NewView[row1](w) },
		"Label: a world holds at most 256":                               func(w *ecs.World) { exhaustTypes(w); ecs.NewComponent[Label](w) },
	} {
		assert.ErrorContains(t, setupError(declare), want)
	}
}

func exhaustTypes(w *ecs.World) {
	for n := range 256 {
		(*store.World)(w).Register(reflect.ArrayOf(n, reflect.TypeFor[byte]()))
	}
}

func setupError(declare func(*ecs.World)) (err error) {
	defer func() {
		if e, ok := recover().(*store.SetupError); ok {
			err = e
		}
	}()
	declare(ecs.NewWorld())
	return nil
}

func order[T any](w *ecs.World) (entities []ecs.Entity) {
	for e := range ecs.NewView[T](w).All() {
		entities = append(entities, e)
	}
	return entities
}
