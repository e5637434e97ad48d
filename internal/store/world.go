package store

import (
	"reflect"

	"github.com/retick/retick/internal/base/prefetch"
)

// World holds entities and their components. Make one with [NewWorld].
type World struct {
	entities directory
	tables   []*Table
	byMask   map[mask]*Table
	types    []reflect.Type // indexed by ComponentID
	handles  []*Handle      // likewise
	copiers  []*copier      // likewise
	numbers  [][]byte       // likewise; see maskOf
	ids      map[reflect.Type]ComponentID
	queries  map[queryKey]*Query
	handled  mask         // see Handle
	undone   func(Entity) // see OnUndo

	version   uint64
	locks     int
	changes   []change
	additions []addition      // indexed by ComponentID
	removing  mask            // the components that changes would remove
	cancelled map[removal]int // how many of the changes came before the cancellation
}

// NewWorld returns an empty world.
func NewWorld() *World {
	return &World{
		byMask:    map[mask]*Table{},
		ids:       map[reflect.Type]ComponentID{},
		queries:   map[queryKey]*Query{},
		cancelled: map[removal]int{},
	}
}

// Reserve keeps [World.Spawn] from handing out indexes below n, which leaves
// them to [World.SpawnAt]. Call it before any spawn. Once an index past them
// is in use, each costs a few words in the world and in every snapshot.
func (w *World) Reserve(n uint32) {
	if len(w.entities.slots) > 0 {
		panic("store: Reserve after a spawn; call it on a new world")
	}
	w.entities.reserved, w.entities.fresh = n, n
}

// Spawn creates an entity in t with zero components. During a loop the entity
// is alive at once, but joins t only when the outermost loop ends.
func (w *World) Spawn(t *Table) Entity { return w.spawnPrepared(w.prepare(t, 1)) }

// prepare zeroes the rows for n spawns into t. It returns the table that has them,
// which during a loop is a staging table.
func (w *World) prepare(t *Table, n int) *Table {
	if w.locks > 0 {
		t = w.stage(t, n)
	}
	t.reserve(t.Len() + n)
	for i := range t.columns {
		t.columns[i].zero(t.Len(), n)
	}
	return t
}

// spawnPrepared creates an entity in the next row that prepare has zeroed.
func (w *World) spawnPrepared(t *Table) Entity {
	e := w.entities.allocate()
	if w.locks > 0 {
		w.changes = append(w.changes, change{kind: spawn, entity: e})
	}
	w.place(e, t)
	return e
}

// SpawnAt creates the entity e in t with zero components, replacing whatever
// lives at its index. The world grows to hold the index, so check an id from
// the network first. It panics during a loop, or if e has generation 0.
func (w *World) SpawnAt(e Entity, t *Table) {
	w.mustBeUnlocked("SpawnAt")
	if e.Generation() == 0 {
		panic("store: SpawnAt with generation 0; generations start at 1")
	}
	w.Despawn(MakeEntity(e.Index(), w.entities.at(e.Index()).generation))
	w.entities.claim(e)
	w.place(e, w.prepare(t, 1))
}

// Despawn destroys e if it is alive. During a loop, e lives until the
// outermost loop ends.
func (w *World) Despawn(e Entity) {
	switch s := w.entities.find(e); {
	case s == nil:
	case w.locks > 0:
		w.changes = append(w.changes, change{kind: despawn, entity: e})
	default:
		w.vacate(s.table, int(s.row))
		w.entities.release(e)
	}
}

// despawnRows is a [World.Despawn] for each row of t, in order.
func (w *World) despawnRows(t *Table) {
	if w.locks > 0 {
		for _, e := range t.entities {
			w.Despawn(e)
		}
	} else if t.Len() > 0 {
		w.version++
		for _, e := range t.entities {
			w.entities.release(e)
		}
		t.empty()
	}
}

// Move puts e, if it is alive, in table t. Components that both tables have
// are kept, and new ones are zero. It panics during a loop.
func (w *World) Move(e Entity, t *Table) {
	w.mustBeUnlocked("Move")
	from, fromRow, ok := w.Locate(e)
	if !ok || from == t {
		return
	}
	t.reserve(t.Len() + 1)
	row := w.place(e, t)
	for i, id := range t.ids {
		if src := from.column(id); src != nil {
			t.columns[i].copyRow(row, src, fromRow)
		} else {
			t.columns[i].zero(row, 1)
		}
	}
	w.vacate(from, fromRow)
}

// Add returns where to write e's component, adding the component if e lacks
// it, or nil if e is dead. Write at once: during a loop, a new component waits
// in a buffer that the next Add may move.
func (w *World) Add(e Entity, id ComponentID) Address {
	switch s := w.entities.find(e); {
	case s == nil:
		return nil
	case s.table.Has(id):
		w.cancelRemoval(e, id)
	case w.locks > 0:
		return w.deferAddition(e, id)
	default:
		w.Move(e, w.toggled(s.table, id))
	}
	return w.Pointer(e, id)
}

// Remove takes a component from e, if e is alive and has it. During a loop,
// the component stays until the outermost loop ends.
func (w *World) Remove(e Entity, id ComponentID) {
	switch s := w.entities.find(e); {
	case s == nil:
	case w.locks > 0:
		w.deferRemoval(e, id)
	case s.table.Has(id):
		w.Move(e, w.toggled(s.table, id))
	}
}

// Alive reports whether e exists.
func (w *World) Alive(e Entity) bool { return w.entities.find(e) != nil }

// Len counts the living entities.
func (w *World) Len() int { return w.entities.alive }

// Locate finds e's row. An entity spawned during the running loop is in a
// staging table, which is not in [World.Tables] and must not be spawned into.
func (w *World) Locate(e Entity) (t *Table, row int, ok bool) {
	if s := w.entities.find(e); s != nil {
		return s.table, int(s.row), true
	}
	return nil, 0, false
}

// Pointer is the address of e's component, or nil if e is dead or lacks it.
func (w *World) Pointer(e Entity, id ComponentID) Address {
	if s := w.entities.find(e); s != nil {
		if c := s.table.column(id); c != nil {
			return c.pointer(int(s.row))
		}
	}
	return nil
}

// place gives e the next row of t. The caller reserves it, and writes or zeroes its components.
func (w *World) place(e Entity, t *Table) (row int) {
	w.version++
	row = t.Len()
	t.entities = append(t.entities, e)
	s := &w.entities.slots[e.Index()]
	s.table, s.row = t, uint32(row)
	return row
}

// vacate removes a row and redirects the entity that fills the gap.
func (w *World) vacate(t *Table, row int) {
	w.version++
	if moved := t.swapRemove(row); row < t.Len() {
		w.entities.slots[moved.Index()].row = uint32(row)
	}
}

// Version changes whenever a row is added, moved or removed, so pointers last while it stays the same.
func (w *World) Version() uint64 { return w.version }

// Indexes is one more than the highest index that an entity has had.
func (w *World) Indexes() int { return len(w.entities.slots) }

// Prefetch asks for the memory that finding the entity at an index will need.
func (w *World) Prefetch(index uint32) {
	if int(index) < len(w.entities.slots) {
		prefetch.Slice(w.entities.slots[index : index+1])
	}
}
