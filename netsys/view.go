package netsys

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/store"
)

// A PredictedView takes the place of an ecs.View in predicted systems. Its components are the ones that they may change, and
// that clients roll back. It yields its entities in the same order on the server and on every client, which an ecs.View does
// not, and which the result of a loop over contacts depends on. Hooks and ordinary systems can use it too.
type PredictedView[V any] struct {
	view  *ecs.View[V]
	world *store.World
	// rows is as of that version of the world, and loops counts those that are running over it.
	rows    []predictedRow[V]
	version uint64
	loops   int
}

type predictedRow[V any] struct {
	entity     ecs.Entity
	components V
}

// NewPredictedView declares a view of the struct V (see ecs.View), whose components must be replicated.
//
// This turns shared prediction on; see [SharedPrediction].
func NewPredictedView[V any](g *Game) *PredictedView[V] {
	v := &PredictedView[V]{view: ecs.NewView[V](g.World()), world: g.core().State().World}
	g.core().Rules().AddPredictedView(reflect.TypeFor[V]())
	return v
}

func (v *PredictedView[V]) sorted() []predictedRow[V] {
	if v.loops > 0 || v.version == v.world.Version() {
		return v.rows
	}
	v.rows, v.version = v.rows[:0], v.world.Version()
	for e, row := range v.view.All() {
		if e.Index() >= game.LocalIndexes { // or else it is a predicted spawn, which no server has
			v.rows = append(v.rows, predictedRow[V]{e, row})
		}
	}
	slices.SortFunc(v.rows, func(a, b predictedRow[V]) int { return cmp.Compare(a.entity, b.entity) })
	return v.rows
}

// All yields the entities in ascending order. For each pair once, nest two loops and keep those with a < b. Structural
// changes wait until the outermost loop ends.
func (v *PredictedView[V]) All() iter.Seq2[ecs.Entity, V] {
	return func(yield func(ecs.Entity, V) bool) {
		rows := v.sorted()
		v.world.Lock()
		v.loops++
		for _, row := range rows {
			if !yield(row.entity, row.components) {
				break
			}
		}
		v.loops--
		v.world.Unlock()
	}
}

// Get returns an entity's components, or false if it is dead or does not match.
func (v *PredictedView[V]) Get(e ecs.Entity) (V, bool) { return v.view.Get(e) }

// Len counts the entities that All would visit.
func (v *PredictedView[V]) Len() int { return len(v.sorted()) }

// Spawn is that of ecs.View. It is for hooks and ordinary systems.
func (v *PredictedView[V]) Spawn() (ecs.Entity, V) { return v.view.Spawn() }
