package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// record quantizes into the history the rows that the survey found changed.
func (g *Game) record() {
	g.history.Begin(g.tick, len(g.scene.Alive))
	g.priorities.High.Grow(len(g.scene.Alive))
	g.priorities.Low.Grow(len(g.scene.Alive))
	g.gone = append(g.gone[:0], g.history.Alive()...)
	g.gone.Subtract(g.scene.Alive)
	for index := range g.gone.All() {
		g.history.Remove(index)
		delete(g.pinned, index)
	}
	for _, t := range g.tables {
		if t.layout != nil {
			g.recordTable(t)
		}
	}
	g.index.Record(g.scene.Shootable)
	g.priorities.First = append(g.priorities.First[:0], g.scene.Shootable...)
	for _, p := range prefetch.Ahead(g.players, (*Player).prefetchExact) {
		p.settle()
		if e := p.Controlled(); e != 0 {
			g.priorities.First.Add(e.Index())
		}
	}
}

func (p *Player) prefetchExact() {
	prefetch.Slice(p.exact)
	prefetch.Slice(p.stepped)
}

func (g *Game) recordTable(t *table) {
	// The history of an entity is asked for in two steps, this many rows apart.
	const ahead = 8
	entities, rows := t.Entities(), g.rows[:0]
	for w, changed := range t.changed {
		if changed != 0 {
			rows = bitset.AppendWord(rows, w, changed)
		}
	}
	for i := -2 * ahead; i < len(rows); i++ {
		if next := i + 2*ahead; next < len(rows) {
			g.history.Prefetch(entities[rows[next]].Index())
		}
		if next := i + ahead; next >= 0 && next < len(rows) {
			g.history.Track(entities[rows[next]].Index()).PrefetchPush()
		}
		if i >= 0 {
			g.recordEntity(t, int(rows[i]), entities[rows[i]])
		}
	}
	g.rows = rows
}

func (g *Game) recordEntity(t *table, row int, e store.Entity) {
	index, words := e.Index(), g.words[:len(t.layout.Words)]
	m := g.marks.get(ecs.Entity(e))
	copy(words, m.words[:])
	for i := range t.columns {
		c := &t.columns[i]
		g.cleaned += uint64(c.Quantize(t.Pointer(c.id, row), words[c.Start:]))
	}
	if t.strings {
		g.pin(t, row, index)
	}
	if t.position != nil && g.leapt(g.history.Track(index).Newest(), e, t.layout, words) {
		words[schema.JumpsWord] = g.marks.jump(ecs.Entity(e))
	}
	g.priorities.High.Put(index, m.priority > Normal)
	g.priorities.Low.Put(index, m.priority < Normal)
	g.history.Put(index, e.Generation(), t.layout, words)
}

// pin keeps an entity's strings alive while a column's copy holds their addresses. Otherwise a new
// string could take a freed one's place, and look unchanged.
func (g *Game) pin(t *table, row int, index uint32) {
	list := g.pinned[index][:0]
	for i := range t.columns {
		list = t.columns[i].AppendStrings(list, t.Pointer(t.columns[i].id, row))
	}
	g.pinned[index] = list
}

// leapt reports whether an entity went farther than its velocity explains, with no Teleport called.
func (g *Game) leapt(last history.State, e store.Entity, layout *schema.Layout, words []int32) bool {
	if !last.Exists() || last.Generation() != e.Generation() || last.Words()[schema.JumpsWord] != words[schema.JumpsWord] {
		return false
	}
	before := g.schema.Layout(last.LayoutID())
	moved := layout.Position.Vector(words).Sub(before.Position.Vector(last.Words()))
	if moved.LengthSquared() <= g.snap*g.snap {
		return false
	}
	speed := max(layout.Velocity.Vector(words).Length(), before.Velocity.Vector(last.Words()).Length())
	return moved.Length() > g.snap+float32(speed*g.config.Rate.Dt())
}
