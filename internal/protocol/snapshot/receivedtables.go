package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

// receivedTables is a client's code tables.
type receivedTables struct {
	byClass [tableClasses][]datedTable
	empty   codeTable
	// hasBase and base describe the packet being read, and brought is the tables in it.
	hasBase  bool
	base     history.Tick
	brought  []classedTable
	frequent []frequentField
}

type datedTable struct {
	since history.Tick
	*codeTable
}

type classedTable struct {
	class int
	*codeTable
}

func (t *receivedTables) begin(tick, age history.Tick) {
	t.hasBase, t.base, t.brought = age > 0, tick-age, t.brought[:0]
}

// read returns the table that the packet carries, or else the one in force at its baseline.
func (t *receivedTables) read(r *bitio.Reader, class int) *codeTable {
	if r.Bool() {
		return t.readNew(r, class)
	}
	return t.atBaseline(class)
}

func (t *receivedTables) atBaseline(class int) *codeTable {
	table := &t.empty
	for _, b := range t.byClass[class] {
		if t.hasBase && b.since <= t.base {
			table = b.codeTable
		}
	}
	return table
}

// readOffer reads the table that a packet may end with.
func (t *receivedTables) readOffer(r *bitio.Reader) {
	if !r.Bool() {
		return
	}
	if class := int(r.Read(classBits)); class < tableClasses {
		t.readNew(r, class)
	} else {
		r.Fail()
	}
}

func (t *receivedTables) readNew(r *bitio.Reader, class int) *codeTable {
	// A table is repeated until it is acknowledged.
	tables := t.byClass[class]
	t.frequent = readFrequentFields(r, t.frequent[:0])
	if len(tables) > 0 && slices.Equal(tables[len(tables)-1].frequent, t.frequent) {
		return tables[len(tables)-1].codeTable
	}
	table := &codeTable{}
	table.adopt(t.frequent)
	t.brought = append(t.brought, classedTable{class, table})
	return table
}

// commit keeps the new tables of the packet of a tick, and drops those that they and later ones replace at the oldest baseline.
func (t *receivedTables) commit(tick, oldest history.Tick) {
	for _, b := range t.brought {
		tables := &t.byClass[b.class]
		*tables = append(*tables, datedTable{tick, b.codeTable})
		for len(*tables) > 1 && (*tables)[1].since <= oldest {
			*tables = slices.Delete(*tables, 0, 1)
		}
	}
}
