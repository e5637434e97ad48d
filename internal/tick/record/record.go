// Package record is the history record system. It quantizes the entities that a tick has changed into the history,
// which deltas are coded against and shots are rewound into.
package record

import (
	"slices"
	"time"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/changes"
	"github.com/retick/retick/internal/tick/relevance"
)

// A System owns a game's history.
type System struct {
	// Priorities sorts the newest tick's entities for packets that overflow.
	Priorities snapshot.Priorities

	game    *game.Game
	changes *changes.System
	scene   *relevance.Scene
	history *history.History
	// pinned keeps each entity's strings alive while change detection's copies hold their addresses. Otherwise a
	// new string could take a freed one's place, and look unchanged.
	pinned   map[uint32][]string
	words    []int32
	rows     []uint32
	gone     bitset.Set
	subjects []subject
}

// A subject is an entity that an event was about.
type subject struct {
	entity ecs.Entity
	until  history.Tick
}

// New gives a game an empty history.
func New(g *game.Game, detected *changes.System, scene *relevance.Scene) *System {
	h := history.New(g.Schema(), g.Terms().Rate, g.Now())
	g.Replicated().History = h
	s := &System{
		game: g, changes: detected, scene: scene, history: h,
		pinned: map[uint32][]string{}, words: make([]int32, g.Schema().Words()),
	}
	for _, kind := range g.Rules().Detail.Slow {
		s.Priorities.Slow = append(s.Priorities.Slow, snapshot.Slow{Period: kind.Period})
	}
	return s
}

// Record adds the running tick to the history.
func (s *System) Record() {
	alive, priorities := s.scene.Alive, &s.Priorities
	s.history.Begin(s.game.Now(), len(alive))
	priorities.High.Grow(len(alive))
	priorities.Low.Grow(len(alive))
	s.gone = append(s.gone[:0], s.history.Alive()...)
	s.gone.Subtract(alive)
	for index := range s.gone.All() {
		s.history.Remove(index)
		delete(s.pinned, index)
	}
	for _, t := range s.changes.Tables {
		if t.Layout.Bulk != 0 {
			s.recordBulk(t)
		}
		for w, changed := range t.Changed {
			if s.rows = bitset.AppendWord(s.rows[:0], w, changed); changed != 0 {
				s.recordRows(t.Table)
			}
		}
	}
	s.prioritize()
}

// recordRows asks for the memory of a batch of rows before it records any.
func (s *System) recordRows(t *game.Table) {
	entities, marks := t.Entities(), &s.game.State().Marks
	for _, row := range s.rows {
		s.history.Prefetch(entities[row].Index())
		marks.Prefetch(ecs.Entity(entities[row]))
	}
	for _, row := range s.rows {
		s.history.Track(entities[row].Index()).PrefetchPush()
	}
	strings := slices.ContainsFunc(t.Columns, func(c game.Column) bool { return c.HasStrings() })
	for _, row := range s.rows {
		s.recordRow(t, int(row), ecs.Entity(entities[row]))
		if strings {
			s.pin(t, int(row), entities[row].Index())
		}
	}
}

// subjectTime is how long an entity stays ahead of the crowd after an event about it. It covers a few lost packets.
const subjectTime = 250 * time.Millisecond

// prioritize puts first what can be shot or is controlled. Next comes what events are likely to describe, which should
// arrive with them: the entities with no position, such as a scoreboard, and those that an event has lately been about.
func (s *System) prioritize() {
	state, priorities := s.game.State(), &s.Priorities
	priorities.First = append(priorities.First[:0], s.scene.Shootable...)
	for _, p := range state.Players {
		if e := p.Controlled(); e != 0 {
			priorities.First.Add(e.Index())
		}
	}
	priorities.Ahead = append(priorities.Ahead[:0], s.scene.Everywhere...)
	priorities.Ahead.Union(s.scene.Private)
	priorities.Ahead.Subtract(priorities.Low)
	until := state.Tick + s.history.Rate.Ticks(max(subjectTime, 2*s.history.Rate.Interval()))
	for _, event := range state.Events.All {
		if event.About != 0 {
			s.subjects = append(s.subjects, subject{event.About, until})
		}
	}
	s.subjects = slices.DeleteFunc(s.subjects, func(about subject) bool { return about.until <= state.Tick || !state.Alive(about.entity) })
	priorities.Prompt.Reset(len(priorities.Ahead))
	for _, about := range s.subjects {
		priorities.Prompt.Add(about.entity.Index())
	}
	priorities.Ahead.Union(priorities.Prompt)
}

func (s *System) recordRow(t *game.Table, row int, e ecs.Entity) {
	state, index, words := s.game.State(), e.Index(), s.words[:len(t.Layout.Words)]
	mark := state.Marks.Get(e)
	copy(words, mark.Words[:])
	for i := range t.Columns {
		c := &t.Columns[i]
		if state.Sanitized += uint64(c.Quantize(t.Pointer(c.ID, row), words[c.Start:])); c.IsBulk() {
			*c.Version(words) = int32(s.history.Blobs.Newest(history.BlobKey{Entity: e, Component: c.Component}).Tick)
		}
	}
	if t.Position != nil && s.teleported(s.history.Track(index).Newest(), e, t.Layout, words) {
		words[schema.JumpsWord] = state.Marks.Jump(e)
	}
	s.Priorities.High.Put(index, mark.Priority > game.Normal)
	s.Priorities.Low.Put(index, mark.Priority < game.Normal)
	for i, kind := range s.game.Rules().Detail.Slow {
		s.Priorities.Slow[i].Entities.Put(index, t.Mask().Has(kind.Component) && !s.game.Rules().NeedsAll(t.Mask()))
	}
	s.history.Put(index, e.Generation(), t.Layout, words)
}

func (s *System) pin(t *game.Table, row int, index uint32) {
	list := s.pinned[index][:0]
	for i := range t.Columns {
		list = t.Columns[i].AppendStrings(list, t.Pointer(t.Columns[i].ID, row))
	}
	s.pinned[index] = list
}

// teleported reports whether an entity went farther than its velocity explains, with no Teleport called.
func (s *System) teleported(last history.State, e ecs.Entity, layout *schema.Layout, words []int32) bool {
	if !last.Exists() || last.Generation() != e.Generation() || last.Words()[schema.JumpsWord] != words[schema.JumpsWord] {
		return false
	}
	before, snap := s.game.Schema().Layout(last.LayoutID()), s.game.Rules().SnapDistance
	moved := layout.Position.Vector(words).Sub(before.Position.Vector(last.Words()))
	if moved.LengthSquared() <= snap*snap {
		return false
	}
	speed := max(layout.Velocity.Vector(words).Length(), before.Velocity.Vector(last.Words()).Length())
	return moved.Length() > snap+float32(speed*s.history.Rate.Dt())
}
