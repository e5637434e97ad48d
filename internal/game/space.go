package game

import (
	"reflect"
	"slices"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A Space reads and writes where the entities of the live world are, whichever components hold that.
type Space struct {
	rules    *Rules
	world    *store.World
	level    *LevelState
	tables   []*Table
	byLayout []*store.Table

	// These are room for results.
	bodies     []rewind.Body
	attachment components.Attachment
	rider      components.Rider
}

// A Table is one of the store's, with what the engine has worked out about its components.
type Table struct {
	*store.Table
	// Layout is nil if none of them is replicated.
	Layout  *schema.Layout
	Columns []Column
	// Position and Velocity are the columns that hold those, or nil.
	Position, Velocity *Column
	Shootable          bool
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
	attaches := func(id store.ComponentID) bool {
		return s.world.Types()[id] == reflect.TypeFor[components.Attachment]()
	}
	if rules.Attachment < 0 && slices.ContainsFunc(rows.Components(), attaches) {
		Fail("an entity has an Attachment, which clients must know of to draw it; add netsys.Replicate[components.Attachment](g)")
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
		Fail("entities have thousands of different sets of replicated components, or one has dozens with a position or another role; " +
			"merge some, or use flags")
	}
	for _, part := range t.Layout.Parts {
		t.Columns = append(t.Columns, Column{part, rules.Components[part.Component]})
	}
	for i := len(t.Columns) - 1; i >= 0; i-- {
		c := &t.Columns[i]
		if c.Has(schema.Position) {
			t.Position = c
		}
		if c.Has(schema.Velocity) {
			t.Velocity = c
		}
		if c.Has(schema.Position) || c.Has(schema.Yaw) || c.Has(schema.Rotation) {
			t.posed = append(t.posed, c)
		}
	}
	t.Shootable = t.Position != nil && rules.Shootable(t.Layout)
	return t
}

// Mask is the table's replicated components.
func (t *Table) Mask() schema.Mask {
	if t == nil || t.Layout == nil {
		return 0
	}
	return t.Layout.Mask
}

// TableOf is the store's table for the entities that have just a layout's components.
func (s *Space) TableOf(l *schema.Layout) *store.Table {
	s.byLayout = append(s.byLayout, make([]*store.Table, max(l.ID+1-len(s.byLayout), 0))...)
	if s.byLayout[l.ID] == nil {
		var ids []store.ComponentID
		for _, part := range l.Parts {
			ids = append(ids, s.rules.Components[part.Component])
		}
		s.byLayout[l.ID] = s.world.Table(ids...)
	}
	return s.byLayout[l.ID]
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

// Velocity is that of an entity, or zero if it has none.
func (s *Space) Velocity(e ecs.Entity) geom.Vec3 {
	if t, rows, row := s.Locate(e); t != nil && t.Velocity != nil {
		return t.Velocity.Velocity(rows.Pointer(t.Velocity.ID, row))
	}
	return geom.Vec3{}
}

// SetVelocity sets that of an entity, if it has one.
func (s *Space) SetVelocity(e ecs.Entity, velocity geom.Vec3) {
	if t, rows, row := s.Locate(e); t != nil && t.Velocity != nil {
		t.Velocity.SetVelocity(rows.Pointer(t.Velocity.ID, row), velocity)
	}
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

// fixed is the geometry of the level that is being played, or nil.
func (s *Space) fixed() geom.Level {
	if all := s.rules.Levels.geometry; len(all) > 0 {
		return all[s.level.Current]
	}
	return nil
}

// Cast follows a path through the fixed level and some bodies.
func (s *Space) Cast(path rewind.Path, bodies []rewind.Body) (rewind.Hit, bool) {
	return s.rules.Shapes.Cast(path, s.fixed(), bodies)
}

// CastLive follows a path through the live world, past one entity.
func (s *Space) CastLive(path rewind.Path, except ecs.Entity) (rewind.Hit, bool) {
	s.bodies = s.AppendBodies(s.bodies[:0], except)
	return s.Cast(path, s.bodies)
}
