package game

import (
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/spatial"
)

// A Level is what steps and systems collide with: the fixed geometry, and the solid entities where they
// were when the running system began.
type Level struct {
	// Mover is the entity being stepped, which does not collide with itself.
	Mover ecs.Entity
	// Touched is set when a sweep meets a solid.
	Touched bool

	space   *Space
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

// Refresh makes the next sweep look up where the solids are.
func (l *Level) Refresh() { l.current = false }

// Sweep implements geom.Level.
func (l *Level) Sweep(from, move, half geom.Vec3) (first geom.Hit, met bool) {
	if fixed := l.space.rules.fixedLevel; fixed != nil {
		first, met = fixed.Sweep(from, move, half)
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
			if ok && s.entity != l.Mover && (!met || hit.Fraction < first.Fraction || hit.Fraction == first.Fraction && s.entity < winner) {
				first, met, winner, l.Touched = hit, true, s.entity, true
			}
		}
	}
	return first, met
}

// Blocks reports whether anything lies between two points. Asking does not count as touching a solid.
func (l *Level) Blocks(from, to geom.Vec3) bool {
	touched := l.Touched
	_, blocked := l.Sweep(from, to.Sub(from), geom.Vec3{})
	l.Touched = touched
	return blocked
}

func (l *Level) gather() {
	l.current, l.solids, l.points, l.reach = true, l.solids[:0], l.points[:0], 0
	solidID := l.space.rules.solidID
	for _, t := range l.space.Tables() {
		if t.Position == nil || !t.Has(solidID) {
			continue
		}
		for row, e := range t.Entities() {
			center := t.Position.Position(t.Pointer(t.Position.ID, row))
			half := (*components.Solid)(t.Pointer(solidID, row)).Half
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
