// Package changes is change detection: it finds the rows that a tick has changed, so that an entity at rest costs the
// later systems nothing. Game code writes through plain pointers and sets no dirty flags, so each replicated column is
// compared with a copy.
package changes

import (
	"bytes"
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A System holds the copies.
type System struct {
	// Tables is the replicated ones.
	Tables []*Table
	// Vacated lists the indexes whose entities have left their rows in this tick, for another or for good.
	Vacated []uint32

	game    *game.Game
	byIndex []*Table // parallel to the store's, with nil for one that is not replicated
}

// A Table is a game's, with what it held at the last tick.
type Table struct {
	*game.Table
	// Changed is the rows that differ from that.
	Changed bitset.Set

	entities []store.Entity
	copies   [][]byte // of each column
}

// New returns the system for a game.
func New(g *game.Game) *System { return &System{game: g} }

// Detect compares the world with the copies, and brings them up to date.
func (s *System) Detect() {
	state := s.game.State()
	if state.World.Indexes() > schema.MaxEntities {
		game.Fail("the world has more than %d entities at once; despawn those that are done", schema.MaxEntities)
	}
	s.addNewTables()
	s.Vacated = s.Vacated[:0]
	for _, t := range s.Tables {
		s.compareEntities(t)
		for i, c := range t.Columns {
			t.copies[i] = compareColumn(t.Bytes(c.ID), t.copies[i], t.Len(), t.Changed)
		}
	}
	for _, e := range state.Marks.Touched {
		if rows, row, alive := state.World.Locate(store.Entity(e)); alive && s.byIndex[rows.Index()] != nil {
			s.byIndex[rows.Index()].Changed.Add(uint32(row))
		}
	}
	state.Marks.Touched = state.Marks.Touched[:0]
}

func (s *System) addNewTables() {
	for _, described := range s.game.Space().Tables()[len(s.byIndex):] {
		var t *Table
		if described.Layout != nil {
			t = &Table{Table: described, copies: make([][]byte, len(described.Columns))}
			s.Tables = append(s.Tables, t)
		}
		s.byIndex = append(s.byIndex, t)
	}
}

// compareEntities starts a table's changed rows with those that hold another entity than before.
func (s *System) compareEntities(t *Table) {
	entities := t.Entities()
	t.Changed.Reset(bitset.Words(len(entities)))
	for row, e := range t.entities {
		if row >= len(entities) || entities[row] != e {
			s.Vacated = append(s.Vacated, e.Index())
			if row < len(entities) {
				t.Changed.Add(uint32(row))
				t.entities[row] = entities[row]
			}
		}
	}
	for row := len(t.entities); row < len(entities); row++ {
		t.Changed.Add(uint32(row))
	}
	kept := min(len(t.entities), len(entities))
	t.entities = append(t.entities[:kept], entities[kept:]...)
}

// compareColumn adds the rows whose memory differs from the copy, and returns the copy, brought up to date. It takes
// 64 rows at a time, which at rest is one comparison.
func compareColumn(live, copied []byte, rows int, changed bitset.Set) []byte {
	// Rows beyond the copy are new, and the caller has those already.
	copied = slices.Grow(copied, max(len(live)-len(copied), 0))[:len(live)]
	size := len(live) / max(rows, 1)
	for w, known := range changed {
		start, end := 64*w*size, min(64*(w+1)*size, len(live))
		is, was := live[start:end], copied[start:end]
		if bytes.Equal(is, was) {
			continue
		}
		for row, at := 0, 0; at < len(is); row, at = row+1, at+size {
			if known>>uint(row&63)&1 == 0 && !bytes.Equal(is[at:at+size], was[at:at+size]) {
				changed[w] |= 1 << uint(row&63)
			}
		}
		copy(was, is)
	}
	return copied
}
