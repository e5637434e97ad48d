package store

import (
	"reflect"
	"slices"
)

// Query is the set of tables that a view's struct type selects.
type Query struct {
	world    *World
	ids      []ComponentID // of each field
	required mask
	decisive mask   // the required and the excluded components
	home     *Table // where Spawn puts entities; made on first use
	matches  []*Match
	examined int // how many of the world's tables matches accounts for
}

// Match is a table as one query sees it.
type Match struct {
	table   *Table
	columns []*column  // of each field, nil where absent
	fields  [4]Strided // of a narrow row
	rows    []Address  // see WideRows
}

type queryKey struct {
	view reflect.Type
	kind reflect.Kind
}

// Query returns the one query for a struct type whose fields are all of the
// given kind, reflect.Pointer or reflect.Slice. It panics with a [*SetupError]
// if the type is not such a struct.
func (w *World) Query(view reflect.Type, kind reflect.Kind) *Query {
	q := w.queries[queryKey{view, kind}]
	if q == nil {
		fields, err := parseFields(view, kind)
		if err != nil {
			panic(err)
		}
		q = w.newQuery(view, fields)
		w.queries[queryKey{view, kind}] = q
	}
	return q
}

func (w *World) newQuery(view reflect.Type, fields []ViewField) *Query {
	q := &Query{world: w}
	for _, f := range fields {
		id, ok := w.tryRegister(f.Type)
		if !ok {
			panic(&SetupError{Type: view, Field: f.Name, Problem: tooManyTypes(f.Type)})
		}
		q.ids = append(q.ids, id)
		if !f.Optional {
			q.decisive.set(id)
		}
		if !f.Optional && !f.Without {
			q.required.set(id)
		}
	}
	return q
}

// Spawn creates an entity with the required components.
func (q *Query) Spawn() Entity { return q.world.Spawn(q.homeTable()) }

// spawnMany returns the table whose last rows the new entities have.
func (q *Query) spawnMany(entities []Entity) *Table {
	t := q.world.prepare(q.homeTable(), len(entities))
	for i := range entities {
		entities[i] = q.world.spawnPrepared(t)
	}
	return t
}

func (q *Query) homeTable() *Table {
	if q.home == nil {
		q.home = q.world.tableOf(q.required)
	}
	return q.home
}

// DespawnAll despawns what a loop would visit, in that order.
func (q *Query) DespawnAll() {
	for _, m := range q.current() {
		q.world.despawnRows(m.table)
	}
}

// First is the entity that a loop would visit first, or else one that was spawned
// during the running loop, or else zero.
func (q *Query) First() Entity {
	var staged Entity
	for _, m := range q.current() {
		if m.table.Len() > 0 {
			return m.table.entities[0]
		}
		if stages := m.table.stages; staged == 0 && len(stages) > 0 && stages[0].Len() > 0 {
			staged = stages[0].entities[0]
		}
	}
	return staged
}

// Len counts the rows of the selected tables.
func (q *Query) Len() int {
	n := 0
	for _, m := range q.current() {
		n += m.table.Len()
	}
	return n
}

// Begin locks the world and returns the selected tables, empty ones included.
func (q *Query) Begin() []*Match {
	q.world.Lock()
	return q.current()
}

// End unlocks the world.
func (q *Query) End() { q.world.Unlock() }

func (q *Query) selects(t *Table) bool { return t.mask.agrees(&q.required, &q.decisive) }

func (q *Query) current() []*Match {
	for ; q.examined < len(q.world.tables); q.examined++ {
		if t := q.world.tables[q.examined]; q.selects(t) {
			q.insert(t)
		}
	}
	return q.matches
}

// insert keeps the matches sorted by their components. Creation order would
// not do: tables outlive a Restore, so an abandoned future would decide the
// order of later loops.
func (q *Query) insert(t *Table) {
	i, _ := slices.BinarySearchFunc(q.matches, t, func(m *Match, t *Table) int {
		return m.table.mask.compare(&t.mask)
	})
	// Clip forces a copy, since an outer loop may be ranging over the old list.
	q.matches = slices.Insert(slices.Clip(q.matches), i, newMatch(t, q.ids))
}

func newMatch(t *Table, ids []ComponentID) *Match {
	m := &Match{table: t}
	for _, id := range ids {
		m.columns = append(m.columns, t.column(id))
	}
	return m
}

// Entities lists the entity of each row. The caller must not change it.
func (m *Match) Entities() []Entity { return m.table.Entities() }

// Fields locates the column of each field of a narrow row until the loop ends.
// It is padded with absent columns.
func (m *Match) Fields() *[4]Strided {
	for i, c := range m.columns {
		if c != nil {
			m.fields[i] = Strided{c.data, c.size}
		}
	}
	return &m.fields
}

// addresses lists where each field is, row by row. It goes on from the last call,
// unless the table has grown since, which moves the columns.
func (m *Match) addresses() []Address {
	fields := len(m.columns)
	if room := m.table.capacity * fields; cap(m.rows) != room {
		m.rows = make([]Address, 0, room)
	}
	for len(m.rows) < m.table.Len()*fields {
		row := len(m.rows) / fields
		for _, c := range m.columns {
			var address Address
			if c != nil {
				address = c.pointer(row)
			}
			m.rows = append(m.rows, address)
		}
	}
	return m.rows
}
