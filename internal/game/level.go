package game

import (
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/spatial"
)

// level is what steps and systems collide with: the fixed geometry, and the solid entities where they
// were when the running system began.
type level struct {
	game  *Game
	fixed geom.Level
	// mover is the entity being stepped, which does not collide with itself.
	mover ecs.Entity
	// touched is set when a sweep meets a solid.
	touched bool

	current bool
	solids  []solid
	points  []spatial.Point
	reach   float32
	grid    spatial.Grid
	spans   [][]spatial.Point
}

type solid struct {
	entity ecs.Entity
	box    geom.Box
}

// Level is the fixed geometry and the solids.
func (g *Game) Level() geom.Level { return &g.level }

// Sweep implements geom.Level.
func (l *level) Sweep(from, move, half geom.Vec3) (first geom.Hit, met bool) {
	if l.fixed != nil {
		first, met = l.fixed.Sweep(from, move, half)
	}
	if !l.current {
		l.gather()
	}
	if len(l.solids) == 0 {
		return first, met
	}
	// Ties go to the lowest entity, so that a client, whose tables are in another order, agrees.
	var winner ecs.Entity
	l.spans = l.grid.Along(from, move, l.reach+half.X+half.Z, l.spans[:0])
	for _, span := range l.spans {
		for _, p := range span {
			s := &l.solids[p.ID]
			hit, ok := s.box.Sweep(from, move, half)
			if ok && s.entity != l.mover && (!met || hit.Fraction < first.Fraction || hit.Fraction == first.Fraction && s.entity < winner) {
				first, met, winner, l.touched = hit, true, s.entity, true
			}
		}
	}
	return first, met
}

// blocks reports whether anything lies between two points. Asking does not count as touching a solid.
func (l *level) blocks(from, to geom.Vec3) bool {
	touched := l.touched
	_, blocked := l.Sweep(from, to.Sub(from), geom.Vec3{})
	l.touched = touched
	return blocked
}

func (l *level) gather() {
	l.current, l.solids, l.points, l.reach = true, l.solids[:0], l.points[:0], 0
	for _, t := range l.game.allTables() {
		if t.position == nil || !t.Has(l.game.solidID) {
			continue
		}
		for row, e := range t.Entities() {
			center := t.position.Position(t.Pointer(t.position.id, row))
			half := (*components.Solid)(t.Pointer(l.game.solidID, row)).Half
			if half == (geom.Vec3{}) {
				continue
			}
			l.points = append(l.points, spatial.Point{Position: center, ID: uint32(len(l.solids))})
			l.solids = append(l.solids, solid{ecs.Entity(e), geom.BoxAround(center, half)})
			l.reach = max(l.reach, half.X+half.Z)
		}
	}
	l.grid.Build(l.points, max(4*l.reach, 8))
}
