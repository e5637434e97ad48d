package game

import (
	"reflect"
	"slices"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/spatial"
	"github.com/retick/retick/internal/store"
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
	found   []geom.Box
}

type solid struct {
	entity ecs.Entity
	box    geom.Box
}

// holds reports whether a box overlaps the solid. It rounds as a sweep does, so that the two agree.
func (s *solid) holds(center, half geom.Vec3) bool {
	return geom.Box{Min: s.box.Min.Sub(half), Max: s.box.Max.Add(half)}.Overlaps(geom.Box{Min: center, Max: center})
}

// Fixed is the geometry that is no entity, or nil.
func (l *Level) Fixed() geom.Level { return l.space.fixed() }

// Refresh makes the next sweep look up where the solids are.
func (l *Level) Refresh() { l.current = false }

// Sweep implements geom.Level.
func (l *Level) Sweep(from, move, half geom.Vec3) (geom.Hit, bool) {
	first, met, solid := l.sweep(from, move, half, throughNone)
	l.Touched = l.Touched || solid != 0
	return first, met
}

// A passage says which solids a sweep goes through.
type passage uint8

const (
	throughNone passage = iota
	throughOverlapped
	throughWalkers
)

// sweep also returns the solid that it met, if any.
func (l *Level) sweep(from, move, half geom.Vec3, goes passage) (first geom.Hit, met bool, winner ecs.Entity) {
	if fixed := l.space.fixed(); fixed != nil {
		first, met = fixed.Sweep(from, move, half)
	}
	if !l.hasSolids() {
		return first, met, 0
	}
	l.spans = l.grid.Along(from, move, l.reach+half.X+half.Z, l.spans[:0])
	for _, span := range l.spans {
		for _, p := range span {
			s := &l.solids[p.ID]
			hit, ok := s.box.Sweep(from, move, half)
			if !ok || s.entity == l.Mover || goes == throughOverlapped && s.holds(from, half) || goes == throughWalkers && l.walks(s.entity) {
				continue
			}
			// Ties go to the lowest entity, so that a client, whose tables are in another order, agrees.
			if !met || hit.Fraction < first.Fraction || hit.Fraction == first.Fraction && s.entity < winner {
				first, met, winner = hit, true, s.entity
			}
		}
	}
	return first, met, winner
}

// Blocks reports whether anything lies between two points. Asking does not count as touching a solid.
func (l *Level) Blocks(from, to geom.Vec3) bool {
	_, blocked, _ := l.sweep(from, to.Sub(from), geom.Vec3{}, throughNone)
	return blocked
}

// SweepOut is Sweep through the solids that the box starts in, and does not count as touching one. The stock walker
// finds this method and SolidsIn by their names, to ride lifts.
func (l *Level) SweepOut(from, move, half geom.Vec3) (geom.Hit, bool) {
	first, met, _ := l.sweep(from, move, half, throughOverlapped)
	return first, met
}

// SweepPastWalkers is Sweep through the solids that walk. The stock platforms find it by its name, to carry those.
func (l *Level) SweepPastWalkers(from, move, half geom.Vec3) (geom.Hit, bool) {
	first, met, _ := l.sweep(from, move, half, throughWalkers)
	return first, met
}

// SolidsIn lists the solids that a box overlaps, in no order and until the next call. It leaves out walkers: one
// that a system moves would lift itself, and two that overlap would lift each other, without end.
func (l *Level) SolidsIn(center, half geom.Vec3) []geom.Box {
	if !l.hasSolids() {
		return nil
	}
	l.found, l.spans = l.found[:0], l.grid.Around(center, l.reach+half.X+half.Z, l.spans[:0])
	for _, span := range l.spans {
		for _, p := range span {
			if s := &l.solids[p.ID]; s.holds(center, half) && s.entity != l.Mover && !l.walks(s.entity) {
				l.found = append(l.found, s.box)
			}
		}
	}
	return l.found
}

func (l *Level) walks(e ecs.Entity) bool {
	has := func(component reflect.Type) bool {
		id := slices.Index(l.space.world.Types(), component)
		return id >= 0 && l.space.world.Pointer(store.Entity(e), store.ComponentID(id)) != nil
	}
	return has(reflect.TypeFor[components.Velocity]()) && has(reflect.TypeFor[components.Flags]())
}

func (l *Level) hasSolids() bool {
	if !l.current {
		l.gather()
	}
	return len(l.solids) > 0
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
