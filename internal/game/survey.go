package game

import (
	"bytes"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// survey finds the rows that have changed since the last tick, and brings the scene up to them. Systems write
// through plain pointers and set no dirty flags, so it compares each column with a copy.
func (g *Game) survey() {
	s, indexes := g.scene, g.world.Indexes()
	if indexes > schema.MaxEntities {
		Fail("the world has more than %d entities at once; despawn those that are done", schema.MaxEntities)
	}
	s.Begin(bitset.Words(indexes))
	g.generations = append(g.generations, make([]uint32, len(s.Alive)*64-len(g.generations))...)
	// All leave before any arrive, since an index can pass from one table to another.
	for _, t := range g.allTables() {
		if t.layout != nil {
			g.findChanges(t)
		}
	}
	// Forgetting that an entity was seen makes it fresh. After a Restore, a dead one's index can be another's, or none.
	g.marks.moved = slices.DeleteFunc(g.marks.moved, func(e ecs.Entity) bool { return !g.world.Alive(store.Entity(e)) })
	for _, e := range g.marks.moved {
		g.generations[e.Index()] = 0
	}
	for _, e := range g.marks.touched {
		if t, _, row := g.locate(e); t != nil && t.layout != nil {
			t.changed.Add(uint32(row))
		}
	}
	g.teamSecrets = g.teamSecrets[:0]
	for _, t := range g.tables {
		if t.layout != nil {
			g.surveyTable(t)
		}
	}
	for _, e := range g.marks.moved {
		if t, _, row := g.locate(e); t != nil && t.layout != nil && g.generations[e.Index()] == 0 {
			g.surveyRow(t, row)
		}
	}
	g.marks.moved, g.marks.touched = g.marks.moved[:0], g.marks.touched[:0]
}

// findChanges fills a table's changed rows, and takes the entities that have left theirs out of the scene.
func (g *Game) findChanges(t *table) {
	entities := t.Entities()
	t.changed.Reset(bitset.Words(len(entities)))
	for row, e := range t.recorded {
		if row >= len(entities) || entities[row] != e {
			g.scene.Remove(e.Index())
			if row < len(entities) {
				t.changed.Add(uint32(row))
				t.recorded[row] = entities[row]
			}
		}
	}
	for row := len(t.recorded); row < len(entities); row++ {
		t.changed.Add(uint32(row))
	}
	kept := min(len(t.recorded), len(entities))
	t.recorded = append(t.recorded[:kept], entities[kept:]...)
	for i := range t.columns {
		t.columns[i].findChanges(t.Bytes(t.columns[i].id), len(entities), t.changed)
	}
}

// findChanges adds the rows whose memory differs from the copy, and brings the copy up to date. It takes 64 rows
// at a time, which at rest is one comparison.
func (c *column) findChanges(live []byte, rows int, changed bitset.Set) {
	// Rows beyond the copy are new, and the caller has those already.
	c.recorded = slices.Grow(c.recorded, max(len(live)-len(c.recorded), 0))[:len(live)]
	size := len(live) / max(rows, 1)
	for w, known := range changed {
		start, end := 64*w*size, min(64*(w+1)*size, len(live))
		is, was := live[start:end], c.recorded[start:end]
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
}

func (g *Game) surveyTable(t *table) {
	for row := range t.changed.All() {
		g.surveyRow(t, int(row))
	}
	if !t.public() {
		for _, e := range t.Entities() {
			g.noteTeamSecret(t, ecs.Entity(e))
		}
	}
}

// public is false for entities that hold nothing for everyone, and are sent to their owner and their team alone.
func (t *table) public() bool { return t.layout.Visible[schema.Everyone].Mask != 0 }

func (g *Game) surveyRow(t *table, row int) {
	s, e := g.scene, t.Entities()[row]
	index := e.Index()
	switch {
	case !t.public():
		s.Alive.Add(index)
		s.Private.Add(index)
	case t.position == nil:
		s.Alive.Add(index)
		s.Everywhere.Add(index)
	default:
		fresh := g.generations[index] != e.Generation() || !g.history.Alive().Has(index)
		s.Place(index, t.position.Position(t.Pointer(t.position.id, row)), fresh)
	}
	if g.generations[index] = e.Generation(); t.shootable {
		s.Shootable.Add(index)
	}
}
