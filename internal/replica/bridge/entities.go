package bridge

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/replica/flat"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// told is what the frames so far have said, so that the next says only what is new.
type told struct {
	frames   uint64
	level    wire.Level
	entities []toldEntity // by index
}

type toldEntity struct {
	id         ecs.Entity
	components schema.Mask
	// frame is the last one that it was in.
	frame uint64
	// bulks has the fingerprint of each bulk component, by id. It is nil until there is one.
	bulks []uint64
}

func (t *told) at(e ecs.Entity) *toldEntity {
	if missing := int(e.Index()) + 1 - len(t.entities); missing > 0 {
		t.entities = append(t.entities, make([]toldEntity, missing)...)
	}
	return &t.entities[e.Index()]
}

// writeEntities looks only at those that may have changed, so an idle one costs nothing.
func (c *Client) writeEntities() {
	// A program moves its sprite over to the server's entity before it hears that the predicted one is gone.
	for _, r := range c.core.Replaced() {
		payload := c.out.record(replaced, 0, r.Entity, 8)
		payload.entity(r.Predicted)
	}
	for _, e := range c.core.Vanished() {
		if known := c.told.at(e); known.id == e {
			c.out.record(vanished, 0, e, 0)
			*known = toldEntity{}
		}
	}
	world := c.core.Game().State().World
	c.awake = append(c.awake, c.core.Appeared()...)
	for _, e := range c.awake {
		table, row, alive := world.Locate(store.Entity(e))
		known := c.told.at(e)
		if !alive || known.frame == c.told.frames {
			continue
		}
		if known.id != e {
			c.out.record(appeared, 0, e, 0)
			*known = toldEntity{id: e}
		}
		known.frame = c.told.frames
		c.writeState(e)
		c.writeComponents(known, table, row)
	}
}

func (c *Client) writeState(e ecs.Entity) {
	core := c.core
	var position geom.Vec3
	placed := false
	if state := core.Newest(e); state != nil {
		slot := &core.Game().Schema().Layout(state.LayoutID()).Position
		position, placed = slot.Vector(state.Words()), slot.Len > 0
	}
	payload := c.out.record(entityState, 0, e, 12+vectorSize)
	payload.uint32(uint32(core.Owner(e)), uint32(core.TeamOf(e)), flags(core.Stale(e) && core.Status() == replica.Playing, core.Predicted(e), placed))
	payload.vector(position)
}

func (c *Client) writeComponents(known *toldEntity, table *store.Table, row int) {
	ids, had := c.core.Game().Rules().Components, known.components
	known.components = 0
	for i, t := range c.Catalog().Components {
		switch {
		case table.Has(ids[i]):
			known.components |= 1 << i
			if value := table.Pointer(ids[i], row); !t.Schema.IsBulk() || c.bulkChanged(known, t, value) || !had.Has(i) {
				c.writeValue(component, t, known.id, value, t.Size)
			} else if t.Pose > 0 {
				c.writeValue(pose, t, known.id, value, t.Pose)
			}
		case had.Has(i):
			c.out.record(removed, t.ID, known.id, 0)
		}
	}
}

func (c *Client) bulkChanged(known *toldEntity, t *flat.Type, value schema.Value) bool {
	if known.bulks == nil {
		known.bulks = make([]uint64, len(c.Catalog().Components))
	}
	was := known.bulks[t.ID]
	known.bulks[t.ID] = t.Schema.Fingerprint(value)
	return known.bulks[t.ID] != was
}
