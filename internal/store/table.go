package store

import (
	"reflect"
	"slices"
)

// Table holds the entities that have exactly one set of components.
type Table struct {
	entities   []Entity
	byID       []*column // indexed by ComponentID, nil where absent
	columns    []column  // parallel to ids
	ids        []ComponentID
	mask       mask
	index      int
	capacity   int      // of every column
	neighbours []*Table // see toggled; by ComponentID, nil until needed

	stages []*Table // hold the entities spawned during a loop
	filled int      // how many of the stages are too full for more

	// data is where each column starts, by ComponentID. It saves [Get] a load and a bounds check.
	data [maxComponents]Address
}

// Table finds or creates the table for a set of components, given in any order.
func (w *World) Table(ids ...ComponentID) *Table {
	var m mask
	for _, id := range ids {
		m.set(id)
	}
	return w.tableOf(m)
}

// Tables lists the tables in creation order. The list only ever grows, and
// the caller must not change it.
func (w *World) Tables() []*Table { return w.tables }

func (w *World) tableOf(m mask) *Table {
	t := w.byMask[m]
	if t == nil {
		t = w.newTable(m, len(w.tables))
		w.byMask[m] = t
		w.tables = append(w.tables, t)
	}
	return t
}

// toggled is the table that differs from t in one component.
func (w *World) toggled(t *Table, id ComponentID) *Table {
	for int(id) >= len(t.neighbours) {
		t.neighbours = append(t.neighbours, nil)
	}
	if t.neighbours[id] == nil {
		m := t.mask
		m.flip(id)
		t.neighbours[id] = w.tableOf(m)
	}
	return t.neighbours[id]
}

func (w *World) newTable(m mask, index int) *Table {
	t := &Table{mask: m, index: index, byID: make([]*column, len(w.types))}
	for id, typ := range w.types {
		if m.has(ComponentID(id)) {
			t.ids = append(t.ids, ComponentID(id))
			t.columns = append(t.columns, newColumn(typ, w.copiers[id]))
		}
	}
	for i, id := range t.ids {
		t.byID[id] = &t.columns[i]
	}
	return t
}

// Index is the table's position in [World.Tables]. A staging table, which
// [World.Locate] can return during a loop, gives that of the table it feeds.
func (t *Table) Index() int { return t.index }

// Len is the number of rows.
func (t *Table) Len() int { return len(t.entities) }

// Entities lists the entity of each row. The caller must not change it.
func (t *Table) Entities() []Entity { return slices.Clip(t.entities) }

// Has reports whether the table has a column for id.
func (t *Table) Has(id ComponentID) bool { return t.mask.has(id) }

// Components lists the columns in ascending order. The caller must not change it.
func (t *Table) Components() []ComponentID { return slices.Clip(t.ids) }

// Bytes is the memory of a column's rows, padding included, or nil if the table
// has no such column. Write to it only if the component holds no Go pointers.
func (t *Table) Bytes(id ComponentID) []byte {
	if c := t.column(id); c != nil {
		return c.bytes(0, t.Len())
	}
	return nil
}

// Pointer is the address of a component in a row below [Table.Len], or nil if
// the table has no such column.
func (t *Table) Pointer(id ComponentID, row int) Address {
	_ = t.entities[row] // panic rather than point outside the column
	if c := t.column(id); c != nil {
		return c.pointer(row)
	}
	return nil
}

// Value is a component in a row below [Table.Len], which can be set. The table must have the column.
func (t *Table) Value(id ComponentID, row int) reflect.Value { return t.column(id).values.Index(row) }

func (t *Table) column(id ComponentID) *column {
	if int(id) < len(t.byID) {
		return t.byID[id]
	}
	return nil
}

// reserve makes room for n rows. Growing moves the columns.
func (t *Table) reserve(n int) {
	if n > t.capacity {
		t.grow(max(n, 2*t.capacity))
	}
}

func (t *Table) grow(capacity int) {
	t.capacity = capacity
	for i, id := range t.ids {
		t.columns[i].reserve(capacity)
		t.data[id] = t.columns[i].data
	}
}

// swapRemove overwrites a row with the last one, whose entity it returns.
func (t *Table) swapRemove(row int) (moved Entity) {
	last := t.Len() - 1
	for i := range t.columns {
		c := &t.columns[i]
		if row != last {
			c.copyRow(row, c, last)
		}
		c.release(last, last+1)
	}
	moved = t.entities[last]
	t.entities[row] = moved
	t.entities = t.entities[:last]
	return moved
}

// empty removes every row.
func (t *Table) empty() {
	for i := range t.columns {
		t.columns[i].release(0, t.Len())
	}
	t.entities = t.entities[:0]
}
