package replica

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A mirror is the server's entities in the client's world, under the server's own ids.
type mirror struct {
	game    *game.Game
	world   *store.World
	schema  *schema.Schema
	ids     []store.ComponentID
	changes *changes
	blobs   *receivedBlobs
	drawn   []drawn // by index
	// controlled is the player's entity.
	controlled ecs.Entity
	// awake lists the indexes that the next frame must visit.
	awake     []uint32
	smoothing map[uint32]errorSmoothing
}

// drawn is what the world holds at one index.
type drawn struct {
	generation uint32 // zero for nothing
	life       int32
	// written is the tick of the state that the entity holds, and newest that of its last update.
	written, newest uint32
	// lead is the last snapshot in which the entity was predicted. Until the render time gets there, the entity exists and
	// has its components as it does there.
	lead   history.Tick
	owner  wire.PlayerID
	team   game.Team
	layout uint16
	flags  flags
}

type flags uint8

const (
	isAwake flags = 1 << iota
	isWritten
	// isWaiting marks an entity that is extrapolated because its update did not fit.
	isWaiting
	isStale
	isSmoothed
	// isHidden marks the server's entity for a predicted spawn that has already met its end.
	isHidden
)

func (f *flags) has(all flags) bool { return *f&all == all }

func (f *flags) set(flag flags, on bool) {
	if *f &^= flag; on {
		*f |= flag
	}
}

func newMirror(g *game.Game, changes *changes) *mirror {
	return &mirror{game: g, world: g.State().World, schema: g.Schema(), ids: g.Rules().Components, changes: changes, smoothing: map[uint32]errorSmoothing{}}
}

// find returns the zero value for an entity that is not drawn.
func (m *mirror) find(e ecs.Entity) *drawn {
	if int(e.Index()) < len(m.drawn) && m.drawn[e.Index()].generation == e.Generation() && e != 0 {
		return &m.drawn[e.Index()]
	}
	return &drawn{}
}

func (m *mirror) wake(index uint32) {
	if index < game.LocalIndexes {
		return // those are the predicted spawns', whatever a server says
	}
	if missing := int(index) + 1 - len(m.drawn); missing > 0 {
		m.drawn = append(m.drawn, make([]drawn, missing)...)
	}
	if d := &m.drawn[index]; !d.flags.has(isAwake) {
		d.flags |= isAwake
		m.awake = append(m.awake, index)
	}
}

func (m *mirror) appendAwake(list []ecs.Entity) []ecs.Entity {
	for _, index := range m.awake {
		if generation := m.drawn[index].generation; generation != 0 {
			list = append(list, ecs.Entity(store.MakeEntity(index, generation)))
		}
	}
	return list
}

// isNew reports whether this frame has added an entity.
func (m *mirror) isNew(e ecs.Entity) bool { return slices.Contains(m.changes.appeared, e) }

// lead notes that an entity is predicted from the snapshot of a tick.
func (m *mirror) lead(e ecs.Entity, tick history.Tick) {
	m.redraw(e)
	m.drawn[e.Index()].lead = tick
}

// redraw has the next frame write all of an entity again, for one who has drawn over it.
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
		m.changes.vanished = append(m.changes.vanished, ecs.Entity(e))
	}
	m.stopSmoothing(index)
	*d = drawn{lead: d.lead, flags: d.flags & isAwake}
}

// add takes an entity at an empty index, and spawns it if it is to be shown.
func (m *mirror) add(e store.Entity, sample *history.Sample, shown bool) {
	d := &m.drawn[e.Index()]
	d.generation, d.layout = e.Generation(), uint16(sample.Layout.ID)
	if d.flags.set(isHidden, !shown); shown {
		d.life = sample.From.Life()
		m.spawn(e, sample.Layout)
	}
}

func (m *mirror) spawn(e store.Entity, layout *schema.Layout) {
	d := &m.drawn[e.Index()]
	d.generation, d.layout = e.Generation(), uint16(layout.ID)
	m.world.SpawnAt(e, m.game.Space().TableOf(layout))
	m.changes.appeared = append(m.changes.appeared, ecs.Entity(e))
}

// setComponents adds and removes them one by one, which keeps any that the program added itself.
func (m *mirror) setComponents(e store.Entity, layout *schema.Layout) {
	d := &m.drawn[e.Index()]
	was, is := m.schema.Layout(int(d.layout)).Mask, layout.Mask
	for component := range (was ^ is).All() {
		if is.Has(component) {
			m.world.Add(e, m.ids[component])
		} else {
			m.world.Remove(e, m.ids[component])
		}
	}
	d.layout = uint16(layout.ID)
}

// reshape gives an entity the components of a layout, and the owner and the team of a sample.
func (m *mirror) reshape(e store.Entity, layout *schema.Layout, sample *history.Sample) {
	d, words := &m.drawn[e.Index()], sample.From.Words()
	if int(d.layout) != layout.ID {
		m.setComponents(e, layout)
	} else if d.life != sample.From.Life() {
		m.stopSmoothing(e.Index())
	}
	d.life = sample.From.Life()
	d.owner, d.team = wire.PlayerID(words[schema.OwnerWord]), game.Team(words[schema.TeamWord])
}

// write sets an entity's components. Only what interpolates is written in every frame. While the entity is ahead of
// the render time, its predicted bulk is the overlay's to write.
func (m *mirror) write(e store.Entity, sample *history.Sample, ahead bool) {
	table, row, alive := m.world.Locate(e)
	if !alive {
		return // the program despawned it
	}
	d, tick := &m.drawn[e.Index()], uint32(sample.From.Tick())
	fresh := !d.flags.has(isWritten) || d.written != tick
	ahead = ahead && d.written != 0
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
			if ahead && part.Predicted && part.IsBulk() {
				d.flags &^= isWritten
			} else {
				m.blobs.decode(value, e.Index(), sample.From, part)
			}
		}
		sample.Smooth(part, value)
	}
}

func (m *mirror) startSmoothing(index uint32, s errorSmoothing) {
	m.smoothing[index] = s
	m.drawn[index].flags |= isSmoothed
}

// smooth moves a pose by what is left of the entity's error.
func (m *mirror) smooth(index uint32, pose *schema.Pose, dt time.Duration) {
	if !m.drawn[index].flags.has(isSmoothed) {
		return
	}
	s := m.smoothing[index]
	if pose.Position = pose.Position.Add(s.offset); s.left == 0 {
		m.stopSmoothing(index)
		return
	}
	s.shrink(dt)
	m.smoothing[index] = s
}

func (m *mirror) stopSmoothing(index uint32) {
	if d := &m.drawn[index]; d.flags.has(isSmoothed) {
		delete(m.smoothing, index)
		d.flags &^= isSmoothed
	}
}

// forgetTicks keeps only what the world holds at each index.
func (m *mirror) forgetTicks() {
	for i, d := range m.drawn {
		if m.drawn[i] = (drawn{}); !d.flags.has(isHidden) {
			m.drawn[i] = drawn{generation: d.generation, life: -1, owner: d.owner, team: d.team, layout: d.layout}
		}
	}
	m.awake = m.awake[:0]
	clear(m.smoothing)
}

// pruneIdle removes the entities that no update has named since forgetTicks. The others stay, with whatever the program has
// added to them.
func (m *mirror) pruneIdle() {
	for index, d := range m.drawn {
		if d.generation != 0 && !d.flags.has(isAwake) {
			m.remove(uint32(index))
		}
	}
}
