package game

import (
	"strings"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A Space reads and writes where the entities of the live world are, whichever components hold that.
type Space struct {
	rules  *Rules
	world  *store.World
	client bool
	tables []*Table
	bodies []rewind.Body
}

// A Table is one of the store's, with what the engine has worked out about its components.
type Table struct {
	*store.Table
	// Layout is nil if none of them is replicated.
	Layout  *schema.Layout
	Columns []Column
	// Position is the column that holds the position, or nil.
	Position  *Column
	Shootable bool
	// posed is the columns that hold a position, a yaw or a rotation, with the one that counts last.
	posed []*Column
}

// A Column is a replicated component of a table.
type Column struct {
	schema.Part
	ID store.ComponentID
}

// Tables is parallel to the store's list, which only grows.
func (s *Space) Tables() []*Table {
	for _, t := range s.world.Tables()[len(s.tables):] {
		s.tables = append(s.tables, s.describe(t))
	}
	return s.tables
}

func (s *Space) describe(rows *store.Table) *Table {
	t, rules := &Table{Table: rows}, s.rules
	if rows.Has(rules.solidID) && rules.Solid < 0 {
		Fail("an entity has a Solid, which clients must know of to predict; add netsys.Replicate[components.Solid](g)")
	}
	var mask schema.Mask
	for i, id := range rules.Components {
		if rows.Has(id) {
			mask |= 1 << uint(i)
		}
	}
	if mask == 0 {
		return t
	}
	var ok bool
	if t.Layout, ok = rules.Schema.LayoutOf(mask); !ok {
		Fail("entities have thousands of different sets of replicated components; use flags for some of them")
	}
	var names []string
	for _, part := range t.Layout.Parts {
		t.Columns, names = append(t.Columns, Column{part, rules.Components[part.Component]}), append(names, part.Name)
	}
	if !s.client && !snapshot.Fits(t.Layout.Words) {
		Fail("an entity with %s can take more than %d bytes, which no packet has room for; spread them over several entities",
			strings.Join(names, ", "), snapshot.MaxRecordBits/8)
	}
	for i := len(t.Columns) - 1; i >= 0; i-- {
		c := &t.Columns[i]
		if c.Has(schema.Position) {
			t.Position = c
		}
		if c.Has(schema.Position) || c.Has(schema.Yaw) || c.Has(schema.Rotation) {
			t.posed = append(t.posed, c)
		}
	}
	t.Shootable = t.Position != nil && rules.Shootable(t.Layout)
	return t
}

// Locate finds a living entity, or returns a nil table. The rows are a staging table's for an entity spawned in a loop.
func (s *Space) Locate(e ecs.Entity) (t *Table, rows *store.Table, row int) {
	rows, row, alive := s.world.Locate(store.Entity(e))
	if !alive {
		return nil, nil, 0
	}
	return s.Tables()[rows.Index()], rows, row
}

// Pose is where an entity is; ok is false if it has no position.
func (s *Space) Pose(e ecs.Entity) (pose schema.Pose, ok bool) {
	t, rows, row := s.Locate(e)
	if t == nil || t.Position == nil {
		return pose, false
	}
	for _, c := range t.posed {
		c.ReadPose(rows.Pointer(c.ID, row), &pose)
	}
	return pose, true
}

// SetPose moves an entity.
func (s *Space) SetPose(e ecs.Entity, pose *schema.Pose) {
	if t, rows, row := s.Locate(e); t != nil {
		for _, c := range t.posed {
			c.WritePose(rows.Pointer(c.ID, row), pose)
		}
	}
}

// Position is that of an entity, or zero if it has none.
func (s *Space) Position(e ecs.Entity) geom.Vec3 {
	if t, rows, row := s.Locate(e); t != nil && t.Position != nil {
		return t.Position.Position(rows.Pointer(t.Position.ID, row))
	}
	return geom.Vec3{}
}

// PredictsPosition reports whether an entity's position is among its predicted components.
func (s *Space) PredictsPosition(e ecs.Entity) bool {
	t, _, _ := s.Locate(e)
	return t != nil && t.Position != nil && t.Position.Predicted
}

// Body is an entity's shape.
func (s *Space) Body(e ecs.Entity) (rewind.Body, bool) {
	pose, ok := s.Pose(e)
	b, rules := rewind.Body{Entity: e, Pose: pose}, s.rules
	if rules.Hitboxes >= 0 {
		if hitboxes := (*components.Hitboxes)(s.world.Pointer(store.Entity(e), rules.Components[rules.Hitboxes])); hitboxes != nil {
			b.Set = hitboxes.Set
		}
	}
	if solid := (*components.Solid)(s.world.Pointer(store.Entity(e), rules.solidID)); solid != nil {
		b.Solid = solid.Half
	}
	return b, ok
}

// AppendBodies appends every shootable entity but one.
func (s *Space) AppendBodies(bodies []rewind.Body, except ecs.Entity) []rewind.Body {
	for _, t := range s.Tables() {
		if !t.Shootable {
			continue
		}
		for _, e := range t.Entities() {
			if b, _ := s.Body(ecs.Entity(e)); b.Entity != except {
				bodies = append(bodies, b)
			}
		}
	}
	return bodies
}

// Cast follows a path through the fixed level and some bodies.
func (s *Space) Cast(path rewind.Path, bodies []rewind.Body) (rewind.Hit, bool) {
	return s.rules.Shapes.Cast(path, s.rules.fixedLevel, bodies)
}

// CastLive follows a path through the live world, past one entity.
func (s *Space) CastLive(path rewind.Path, except ecs.Entity) (rewind.Hit, bool) {
	s.bodies = s.AppendBodies(s.bodies[:0], except)
	return s.Cast(path, s.bodies)
}
