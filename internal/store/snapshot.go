package store

import "reflect"

// Snapshot is a copy of a world's entities. The zero value is ready for
// [World.Save]. It shares no slice or map with the world, but for those of [Unsaved] fields.
type Snapshot struct {
	world    *World
	entities directory
	tables   []*Table // parallel to the world's, as far as it went
	types    []reflect.Type
	arena    arena
}

// Tables lists the saved tables. Another goroutine may read them while the world goes on.
func (s *Snapshot) Tables() []*Table { return s.tables }

// Types is what [World.Types] was at the Save.
func (s *Snapshot) Types() []reflect.Type { return s.types }

// Save copies the world into a snapshot, reusing the snapshot's buffers. It
// panics during a loop.
func (w *World) Save(into *Snapshot) {
	w.mustBeUnlocked("Save")
	if into.world != w {
		*into = Snapshot{world: w}
	}
	into.types, into.arena.used = w.types, 0
	in := copying{arena: &into.arena}
	into.entities.copyFrom(&w.entities)
	for i, t := range w.tables {
		if i == len(into.tables) {
			into.tables = append(into.tables, w.newTable(t.mask, i))
		}
		into.tables[i].copyFrom(t, &in)
	}
}

// Restore puts back the saved rows in their order, and the state from which
// new ids are drawn. Tables and queries stay valid; tables created since the
// Save become empty. It panics during a loop, or if w did not save the snapshot.
func (w *World) Restore(from *Snapshot) {
	w.mustBeUnlocked("Restore")
	if from.world != w {
		panic("ecs: Restore of a snapshot that this world did not save; call Save on this world first")
	}
	if w.undone != nil {
		w.entities.eachSince(&from.entities, w.undone)
	}
	w.version++
	w.entities.copyFrom(&from.entities)
	for i, saved := range from.tables {
		w.tables[i].copyFrom(saved, &copying{})
	}
	for _, t := range w.tables[len(from.tables):] {
		t.empty()
	}
}

// OnUndo sets a function that Restore calls first, for each id that it takes back and that may so be given out again.
// Whoever keeps something by id must forget it.
func (w *World) OnUndo(undone func(Entity)) { w.undone = undone }

// copyFrom replaces t's rows with those of a table with the same components.
func (t *Table) copyFrom(src *Table, in *copying) {
	t.reserve(src.Len())
	for i := range t.columns {
		t.columns[i].replace(t.Len(), &src.columns[i], src.Len(), in)
	}
	t.entities = append(t.entities[:0], src.entities...)
}
