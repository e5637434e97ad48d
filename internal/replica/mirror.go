package replica

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// mirror keeps the client's world in step with its tracks, under the server's own entity ids.
type mirror struct {
	world   *store.World
	ids     []store.ComponentID
	sampler history.Sampler
	tables  []*store.Table // by layout id
	drawn   []drawn        // by index
	awake   []uint32
	nudges  map[uint32]nudge
	// known is viewClock.known for each coverage, in this frame.
	known      [snapshot.Complete + 1]struct{ from, to history.Tick }
	controlled ecs.Entity

	appeared, vanished []ecs.Entity
	replaced           []Replacement
}

// drawn is what the world holds at one index.
type drawn struct {
	generation uint32 // zero for nothing
	life       int32
	// written is the tick of the state that the entity holds, and newest that of its last update.
	written, newest uint32
	owner           wire.PlayerID
	team            game.Team
	layout          uint16
	flags           flags
}

type flags uint8

const (
	isAwake flags = 1 << iota
	isWritten
	// isWaiting marks an entity that is reckoned because its update did not fit.
	isWaiting
	isStale
	isNudged
	// isHidden marks the server's entity for a stand-in that has already met its end.
	isHidden
)

func (f *flags) set(flag flags, on bool) {
	if *f &^= flag; on {
		*f |= flag
	}
}

// A Replacement is a stand-in giving way to the server's entity.
type Replacement struct{ StandIn, Entity ecs.Entity }

func entity(e store.Entity) ecs.Entity { return ecs.Entity(e) }

func (m *mirror) init(g *game.Game) {
	m.world, m.ids, m.sampler, m.nudges = g.Store(), g.ComponentIDs(), g.Sampler(), map[uint32]nudge{}
}

func (m *mirror) wake(index uint32) {
	if index < game.LocalIndexes {
		return // those are the stand-ins', whatever a server says
	}
	if missing := int(index) + 1 - len(m.drawn); missing > 0 {
		m.drawn = append(m.drawn, make([]drawn, missing)...)
	}
	if d := &m.drawn[index]; d.flags&isAwake == 0 {
		d.flags |= isAwake
		m.awake = append(m.awake, index)
	}
}

func (m *mirror) redraw(e ecs.Entity) {
	if int(e.Index()) < len(m.drawn) {
		m.wake(e.Index())
		m.drawn[e.Index()].flags &^= isWritten
	}
}

func (m *mirror) remove(index uint32) {
	d := &m.drawn[index]
	if e := store.MakeEntity(index, d.generation); m.world.Alive(e) {
		m.world.Despawn(e)
		m.vanished = append(m.vanished, entity(e))
	}
	m.stopNudge(index)
	*d = drawn{flags: d.flags & isAwake}
}

func (m *mirror) table(l *schema.Layout) *store.Table {
	if missing := l.ID + 1 - len(m.tables); missing > 0 {
		m.tables = append(m.tables, make([]*store.Table, missing)...)
	}
	if m.tables[l.ID] == nil {
		var ids []store.ComponentID
		for _, part := range l.Parts {
			ids = append(ids, m.ids[part.Component])
		}
		m.tables[l.ID] = m.world.Table(ids...)
	}
	return m.tables[l.ID]
}

// place gives the world the sampled entity with the right components, and reports whether it is shown.
func (c *Client) place(index uint32, sample *history.Sample) bool {
	m, d := &c.mirror, &c.mirror.drawn[index]
	e := store.MakeEntity(index, sample.From.Generation())
	switch {
	case d.generation != e.Generation():
		m.remove(index)
		d.generation = e.Generation()
		if !c.takeOver(e, sample) {
			d.flags |= isHidden
			return false
		}
		m.world.SpawnAt(e, m.table(sample.Layout))
		m.appeared = append(m.appeared, entity(e))
	case d.flags&isHidden != 0:
		return false
	case int(d.layout) != sample.Layout.ID:
		m.reshape(e, m.sampler.Schema.Layout(int(d.layout)).Mask, sample.Layout.Mask)
	case d.life != sample.From.Life():
		m.stopNudge(index)
	}
	d.layout, d.life, d.owner = uint16(sample.Layout.ID), sample.From.Life(), wire.PlayerID(sample.From.Words()[schema.OwnerWord])
	d.team = game.Team(sample.From.Words()[schema.TeamWord])
	return true
}

// reshape adds and removes components one by one, which keeps any that the program added itself.
func (m *mirror) reshape(e store.Entity, was, is schema.Mask) {
	for component, id := range m.ids {
		switch {
		case is.Has(component) && !was.Has(component):
			m.world.Add(e, id)
		case was.Has(component) && !is.Has(component):
			m.world.Remove(e, id)
		}
	}
}

// write sets an entity's components. Only what interpolates is written in every frame.
func (m *mirror) write(e store.Entity, sample *history.Sample) {
	table, row, alive := m.world.Locate(e)
	if !alive {
		return // the program despawned it
	}
	d, tick := &m.drawn[e.Index()], uint32(sample.From.Tick())
	fresh := d.flags&isWritten == 0 || d.written != tick
	d.written, d.flags = tick, d.flags|isWritten
	for i := range sample.Layout.Parts {
		part := &sample.Layout.Parts[i]
		if !fresh && !part.Interpolates() {
			continue
		}
		value := table.Pointer(m.ids[part.Component], row)
		if value == nil {
			continue
		}
		if fresh {
			part.Dequantize(value, part.Of(sample.From.Words()))
		}
		sample.Smooth(part, value)
	}
}

func (c *Client) shown(e ecs.Entity) *drawn {
	if m := &c.mirror; int(e.Index()) < len(m.drawn) && m.drawn[e.Index()].generation == e.Generation() && e != 0 {
		return &m.drawn[e.Index()]
	}
	return &drawn{}
}

// Appeared lists the entities that this frame added to the world.
func (c *Client) Appeared() []ecs.Entity { return c.mirror.appeared }

// Vanished lists the entities that this frame took out of the world.
func (c *Client) Vanished() []ecs.Entity { return c.mirror.vanished }

// Replaced lists the stand-ins that gave way to the server's entities in this frame.
func (c *Client) Replaced() []Replacement { return c.mirror.replaced }

// Owner is the player who owns an entity, or zero.
func (c *Client) Owner(e ecs.Entity) wire.PlayerID {
	if e.Index() < game.LocalIndexes && c.mirror.world.Alive(store.Entity(e)) {
		return c.player
	}
	return c.shown(e).owner
}

// Reckoned reports whether an entity is drawn past its last known state.
func (c *Client) Reckoned(e ecs.Entity) bool {
	d := c.shown(e)
	return d.flags&isWaiting != 0 && d.flags&isAwake != 0 || c.view.To == c.view.From && c.view.At > c.view.From.Instant()
}

// Stale reports whether an entity's last known state is too old to be carried further.
func (c *Client) Stale(e ecs.Entity) bool { return c.view.exhausted || c.shown(e).flags&isStale != 0 }

// Newest is an entity's last received state, or nil.
func (c *Client) Newest(e ecs.Entity) history.State {
	if int(e.Index()) >= len(c.decoder.Tracks) {
		return nil
	}
	if state := c.decoder.Tracks[e.Index()].Newest(); state.Exists() && state.Generation() == e.Generation() {
		return state
	}
	return nil
}

// Tracks holds the received states, by index.
func (c *Client) Tracks() []history.Track { return c.decoder.Tracks }

// Tick is that of the newest snapshot.
func (c *Client) Tick() history.Tick { return c.ack.Tick }
