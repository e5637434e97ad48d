package game

import (
	"strings"

	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A table is one of the store's, with what the engine has worked out about its components.
type table struct {
	*store.Table
	// layout is nil if none of them is replicated.
	layout  *schema.Layout
	columns []column
	// posed is the columns that hold a position, a yaw or a rotation, with the one that counts last.
	posed     []*column
	position  *column
	shootable bool
	strings   bool
	// recorded is the entity of each row when it was last recorded.
	recorded []store.Entity
	// changed is the rows that differ in this tick from what was recorded.
	changed bitset.Set
}

type column struct {
	schema.Part
	id store.ComponentID
	// recorded is the column's memory when it was last recorded.
	recorded []byte
}

// allTables brings the list up to the store's, which only grows.
func (g *Game) allTables() []*table {
	for _, t := range g.world.Tables()[len(g.tables):] {
		g.tables = append(g.tables, g.describe(t))
	}
	return g.tables
}

func (g *Game) describe(st *store.Table) *table {
	t := &table{Table: st}
	if st.Has(g.solidID) && g.solid < 0 {
		Fail("an entity has a Solid, which clients must know of to predict; add netsys.Replicate[components.Solid](g)")
	}
	var mask schema.Mask
	for i, id := range g.ids {
		if st.Has(id) {
			mask |= 1 << uint(i)
		}
	}
	if mask == 0 {
		return t
	}
	var ok bool
	if t.layout, ok = g.schema.LayoutOf(mask); !ok {
		Fail("entities have thousands of different sets of replicated components; use flags for some of them")
	}
	var names []string
	for _, part := range t.layout.Parts {
		t.columns, names = append(t.columns, column{Part: part, id: g.ids[part.Component]}), append(names, part.Name)
		t.strings = t.strings || part.HasStrings()
	}
	if !g.config.Client && !snapshot.Fits(t.layout.Words) {
		Fail("an entity with %s can take more than %d bytes, which no packet has room for; spread them over several entities",
			strings.Join(names, ", "), snapshot.MaxRecordBits/8)
	}
	for i := len(t.columns) - 1; i >= 0; i-- {
		c := &t.columns[i]
		if c.Has(schema.Position) {
			t.position = c
		}
		if c.Has(schema.Position) || c.Has(schema.Yaw) || c.Has(schema.Rotation) {
			t.posed = append(t.posed, c)
		}
	}
	t.shootable = t.position != nil && g.Shootable(t.layout)
	return t
}

// locate finds a living entity. The store's table is a staging one for an entity spawned in a loop.
func (g *Game) locate(e ecs.Entity) (t *table, rows *store.Table, row int) {
	rows, row, alive := g.world.Locate(store.Entity(e))
	if !alive {
		return nil, nil, 0
	}
	return g.allTables()[rows.Index()], rows, row
}

// Pose is where an entity is in the live world; ok is false if it has no position.
func (g *Game) Pose(e ecs.Entity) (pose schema.Pose, ok bool) {
	t, rows, row := g.locate(e)
	if t == nil || t.position == nil {
		return pose, false
	}
	for _, c := range t.posed {
		c.ReadPose(rows.Pointer(c.id, row), &pose)
	}
	return pose, true
}

// SetPose moves an entity in the live world.
func (g *Game) SetPose(e ecs.Entity, pose *schema.Pose) {
	if t, rows, row := g.locate(e); t != nil {
		for _, c := range t.posed {
			c.WritePose(rows.Pointer(c.id, row), pose)
		}
	}
}

func (g *Game) position(e ecs.Entity) geom.Vec3 {
	if t, rows, row := g.locate(e); t != nil && t.position != nil {
		return t.position.Position(rows.Pointer(t.position.id, row))
	}
	return geom.Vec3{}
}

// Body is an entity's shape in the live world.
func (g *Game) Body(e ecs.Entity) (rewind.Body, bool) {
	pose, ok := g.Pose(e)
	b := rewind.Body{Entity: e, Pose: pose}
	if g.hitboxes >= 0 {
		if hitboxes := (*components.Hitboxes)(g.world.Pointer(store.Entity(e), g.ids[g.hitboxes])); hitboxes != nil {
			b.Set = hitboxes.Set
		}
	}
	if solid := (*components.Solid)(g.world.Pointer(store.Entity(e), g.solidID)); solid != nil {
		b.Solid = solid.Half
	}
	return b, ok
}

// AppendBodies appends every shootable entity of the live world but one.
func (g *Game) AppendBodies(bodies []rewind.Body, except ecs.Entity) []rewind.Body {
	for _, t := range g.allTables() {
		if !t.shootable {
			continue
		}
		for _, e := range t.Entities() {
			if b, _ := g.Body(ecs.Entity(e)); b.Entity != except {
				bodies = append(bodies, b)
			}
		}
	}
	return bodies
}

// Cast follows a path through the fixed level and some bodies.
func (g *Game) Cast(path rewind.Path, bodies []rewind.Body) (rewind.Hit, bool) {
	return g.shapes.Cast(path, g.level.fixed, bodies)
}

// ComponentIDs gives the store's id of each of the schema's components.
func (g *Game) ComponentIDs() []store.ComponentID { return g.ids }

// Shootable reports whether entities of a layout have hitboxes or are solid.
func (g *Game) Shootable(l *schema.Layout) bool {
	return g.hitboxes >= 0 && l.Mask.Has(g.hitboxes) || g.solid >= 0 && l.Mask.Has(g.solid)
}

// PredictsPosition reports whether an entity's position is among its predicted components.
func (g *Game) PredictsPosition(e ecs.Entity) bool {
	t, _, _ := g.locate(e)
	return t != nil && t.position != nil && t.position.Predicted
}

// CastLive follows a path through the live world, past one entity.
func (g *Game) CastLive(path rewind.Path, except ecs.Entity) (rewind.Hit, bool) {
	g.bodies = g.AppendBodies(g.bodies[:0], except)
	return g.Cast(path, g.bodies)
}
