package store

// stageRows is the least capacity of a staging table. One grows only while it is
// empty, so pointers into it survive further spawns.
const stageRows = 32

// change is a structural change that waits for the outermost loop to end.
type change struct {
	entity    Entity
	kind      changeKind
	component ComponentID
	row       int // of an added value, in its addition buffer
}

type changeKind uint8

const (
	spawn changeKind = iota
	despawn
	add
	remove
)

// addition buffers the values of one component type that wait to be added.
type addition struct {
	values  column
	waiting int
}

// removal names a component that an entity may be due to lose.
type removal struct {
	entity    Entity
	component ComponentID
}

// Lock starts a loop: until the matching [World.Unlock], no row moves. Locks nest.
func (w *World) Lock() { w.locks++ }

// Unlock ends a loop. The outermost applies the waiting changes in order.
func (w *World) Unlock() {
	if w.locks == 0 {
		panic("store: Unlock without Lock")
	}
	w.locks--
	if w.locks > 0 || len(w.changes) == 0 {
		return
	}
	w.removing = mask{} // first, or the additions below would cancel removals
	for i, c := range w.changes {
		if c.kind != remove || i >= w.cancelled[removal{c.entity, c.component}] {
			w.apply(c)
		}
	}
	w.changes = w.changes[:0]
	clear(w.cancelled)
}

// Waiting counts the structural changes that wait for the outermost loop to end.
func (w *World) Waiting() int { return len(w.changes) }

func (w *World) mustBeUnlocked(operation string) {
	if w.locks > 0 {
		panic("ecs: " + operation + " inside a loop over the world; call it after the loop")
	}
}

func (w *World) apply(c change) {
	switch c.kind {
	case spawn:
		t := w.tables[w.entities.find(c.entity).table.index]
		t.filled = 0
		w.Move(c.entity, t)
	case despawn:
		w.Despawn(c.entity)
	case add:
		w.applyAddition(c)
	case remove:
		w.Remove(c.entity, c.component)
	}
}

// stage returns a staging table for t that has room for n more entities.
func (w *World) stage(t *Table, n int) *Table {
	for ; ; t.filled++ {
		if t.filled == len(t.stages) {
			t.stages = append(t.stages, w.newTable(t.mask, t.index))
		}
		stage := t.stages[t.filled]
		if stage.Len() == 0 {
			stage.reserve(max(n, stageRows))
		}
		if stage.Len()+n <= stage.capacity {
			return stage
		}
	}
}

func (w *World) deferAddition(e Entity, id ComponentID) Address {
	a := &w.additions[id]
	row := a.waiting
	a.waiting++
	a.values.reserve(a.waiting)
	a.values.zero(row, 1)
	w.changes = append(w.changes, change{kind: add, entity: e, component: id, row: row})
	return a.values.pointer(row)
}

func (w *World) applyAddition(c change) {
	a := &w.additions[c.component]
	if w.Add(c.entity, c.component) != nil {
		t, row, _ := w.Locate(c.entity)
		t.column(c.component).copyRow(row, &a.values, c.row)
	}
	a.values.release(c.row, c.row+1)
	a.waiting--
}

// deferRemoval queues a removal even if the component is absent, since an
// addition may be ahead of it in the queue.
func (w *World) deferRemoval(e Entity, id ComponentID) {
	w.removing.set(id)
	w.changes = append(w.changes, change{kind: remove, entity: e, component: id})
}

// cancelRemoval makes "remove, then add" in a loop keep the component. Queueing
// the addition instead would undo later writes through the component's pointer.
func (w *World) cancelRemoval(e Entity, id ComponentID) {
	if w.removing.has(id) {
		w.cancelled[removal{e, id}] = len(w.changes)
	}
}
