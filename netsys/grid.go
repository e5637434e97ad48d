package netsys

import (
	"iter"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/spatial"
)

// A Grid finds the entities near a place, at a cost that does not grow with the rest. A system fills it anew
// in each tick, and then asks: it holds copies of the positions, and does not follow the world. Its answers
// come in the same order on every platform. The zero value is ready for [Grid.Reset].
type Grid struct {
	cell     float32
	entities []ecs.Entity
	points   []spatial.Point
	sorted   spatial.Grid
	current  bool
	room     [][]spatial.Point
}

// Reset empties the grid, keeps its memory, and sets the width of its cells. The usual radius of a question
// is a good one.
func (g *Grid) Reset(cell float32) {
	g.cell, g.entities, g.points, g.current = cell, g.entities[:0], g.points[:0], false
}

// Add puts an entity at a place. For a 2D position, use [geom.Vec2.XZ]. The first question after an Add
// sorts the whole grid, so add all and then ask; and do not add in a loop over an answer.
func (g *Grid) Add(e ecs.Entity, at geom.Vec3) {
	g.points = append(g.points, spatial.Point{Position: at, ID: uint32(len(g.entities))})
	g.entities, g.current = append(g.entities, e), false
}

// Near yields the entities that were added within a radius of a place.
func (g *Grid) Near(center geom.Vec3, radius float32) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) { g.near(center, radius, yield) }
}

func (g *Grid) near(center geom.Vec3, radius float32, yield func(ecs.Entity) bool) {
	if !g.current {
		g.sorted.Build(g.points, g.cell)
		g.current = true
	}
	// The room is taken away meanwhile, so that one question can be asked inside another.
	spans, limit := g.sorted.Around(center, radius, g.room[:0]), geom.Mul(radius, radius)
	g.room = nil
	defer func() { g.room = spans }()
	for _, span := range spans {
		for i := range span {
			if span[i].Position.Sub(center).LengthSquared() <= limit && !yield(g.entities[span[i].ID]) {
				return
			}
		}
	}
}
