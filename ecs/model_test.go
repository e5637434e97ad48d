package ecs_test

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/retick/retick/ecs"
)

// The model uses one component of each sort: plain, with a pointer, and empty.
const (
	aged = iota
	labelled
	frozen
)

// record is an entity of the model. The value of an absent component is zero.
type record struct {
	has    [3]bool
	value  [3]uint16
	staged bool
}

func (r record) matches() bool { return r.has[aged] && !r.has[frozen] }

type subject struct {
	Age   *Age
	Label *Label  `ecs:"optional"`
	_     *Frozen `ecs:"without"`
}

type subjects struct {
	Age   []Age
	Label []Label  `ecs:"optional"`
	_     []Frozen `ecs:"without"`
}

type saved struct {
	snapshot ecs.Snapshot
	records  map[ecs.Entity]record
	order    []ecs.Entity
	nextID   ecs.Entity
}

// model applies each operation to a world and to a map, and compares them.
type model struct {
	*rapid.T
	world   *ecs.World
	records map[ecs.Entity]record
	known   []ecs.Entity // dead ones too
	depth   int
	waiting []func()
	saves   [2]saved
}

func TestWorldAgreesWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &model{T: t, world: ecs.NewWorld(), records: map[ecs.Entity]record{}, known: []ecs.Entity{0}}
		m.spawn()
		m.run(60)
	})
}

func (m *model) run(limit int) {
	for range rapid.IntRange(limit/2, limit).Draw(m.T, "actions") {
		actions := []func(){m.set, m.remove, m.spawn, m.set, m.spawn, m.despawn}
		if m.depth < 2 {
			actions = append(actions, m.loop)
		}
		if m.depth == 0 {
			actions = append(actions, m.save, m.restore)
		}
		actions[m.pick(len(actions))]()
		m.check()
	}
}

func (m *model) pick(n int) int { return rapid.IntRange(0, n-1).Draw(m.T, "choice") }

// entity favours recent entities, so that changes pile up on the same one.
func (m *model) entity() ecs.Entity { return m.known[len(m.known)-1-m.pick(len(m.known))] }

// structural runs a change now, or when the outermost loop ends.
func (m *model) structural(e ecs.Entity, change func()) {
	if _, alive := m.records[e]; !alive {
		return // even if a later spawn gets this id, as can happen after a Restore
	}
	if m.depth > 0 {
		m.waiting = append(m.waiting, change)
	} else {
		change()
	}
}

func (m *model) edit(e ecs.Entity, change func(*record)) {
	if r, ok := m.records[e]; ok {
		change(&r)
		m.records[e] = r
	}
}

func (m *model) spawn() {
	e, s := ecs.NewView[subject](m.world).Spawn()
	require.NotContains(m, m.records, e)
	require.Equal(m, subject{Age: &Age{}}, s)
	s.Age.Ticks = uint16(len(m.known))
	m.known = append(m.known, e)
	m.records[e] = record{has: [3]bool{aged: true}, value: [3]uint16{aged: s.Age.Ticks}, staged: true}
	m.structural(e, func() { m.edit(e, func(r *record) { r.staged = false }) })
}

func (m *model) despawn() {
	e := m.entity()
	m.world.Despawn(e)
	m.structural(e, func() { delete(m.records, e) })
}

func (m *model) set() {
	e, component, value := m.entity(), m.pick(3), uint16(m.pick(1000))
	switch component {
	case aged:
		ecs.NewComponent[Age](m.world).Set(e, Age{value})
	case labelled:
		ecs.NewComponent[Label](m.world).Set(e, Label{strconv.Itoa(int(value))})
	case frozen:
		ecs.NewComponent[Frozen](m.world).Set(e, Frozen{})
		value = 0
	}
	write := func() { m.edit(e, func(r *record) { r.has[component], r.value[component] = true, value }) }
	if m.records[e].has[component] {
		write()
	}
	m.structural(e, write)
}

func (m *model) remove() {
	e, component := m.entity(), m.pick(3)
	[]func(ecs.Entity){
		aged:     ecs.NewComponent[Age](m.world).Remove,
		labelled: ecs.NewComponent[Label](m.world).Remove,
		frozen:   ecs.NewComponent[Frozen](m.world).Remove,
	}[component](e)
	m.structural(e, func() { m.edit(e, func(r *record) { r.has[component], r.value[component] = false, 0 }) })
}

// loop makes changes at the first few entities, then breaks or runs to the end.
func (m *model) loop() {
	due, breaks := order[subject](m.world), m.pick(2) == 0
	var visited []ecs.Entity
	m.depth++
	for e, s := range ecs.NewView[subject](m.world).All() {
		if visited = append(visited, e); len(visited) <= 2 {
			m.run(4)
		} else if breaks {
			due = due[:len(visited)]
			break
		}
		require.Same(m, ecs.NewComponent[Age](m.world).Get(e), s.Age)
	}
	require.Equal(m, due, visited)
	if m.depth--; m.depth == 0 {
		for _, change := range m.waiting {
			change()
		}
		m.waiting = nil
	}
}

func (m *model) save() {
	s := &m.saves[m.pick(len(m.saves))]
	m.world.Save(&s.snapshot)
	s.records, s.order = maps.Clone(m.records), order[struct{}](m.world)
	m.spawn()
	s.nextID = m.known[len(m.known)-1]
}

func (m *model) restore() {
	s := &m.saves[m.pick(len(m.saves))]
	if s.records == nil {
		return
	}
	m.world.Restore(&s.snapshot)
	m.records = maps.Clone(s.records)
	require.Equal(m, s.order, order[struct{}](m.world))
	m.spawn()
	require.Equal(m, s.nextID, m.known[len(m.known)-1])
}

func (m *model) check() {
	require.Equal(m, len(m.records), m.world.Len())
	view := ecs.NewView[subject](m.world)
	for _, e := range m.known {
		want, alive := m.records[e]
		want.staged = false
		if _, ok := view.Get(e); alive != m.world.Alive(e) || ok != want.matches() || want != m.read(e) {
			m.Fatalf("%v: want %v, got %v (alive %v, matches %v)", e, want, m.read(e), m.world.Alive(e), ok)
		}
	}
	m.checkLoops()
}

func (m *model) read(e ecs.Entity) (r record) {
	if age := ecs.NewComponent[Age](m.world).Get(e); age != nil {
		r.has[aged], r.value[aged] = true, age.Ticks
	}
	if label := ecs.NewComponent[Label](m.world).Get(e); label != nil {
		n, err := strconv.Atoi(label.Text)
		require.NoError(m, err)
		r.has[labelled], r.value[labelled] = true, uint16(n)
	}
	r.has[frozen] = ecs.NewComponent[Frozen](m.world).Get(e) != nil
	return r
}

func (m *model) checkLoops() {
	var want, fromColumns []ecs.Entity
	for e, r := range m.records {
		if r.matches() && !r.staged {
			want = append(want, e)
		}
	}
	for entities, c := range ecs.NewColumns[subjects](m.world).All() {
		for i, e := range entities {
			require.Equal(m, m.records[e].value[aged], c.Age[i].Ticks)
			require.Equal(m, m.records[e].has[labelled], c.Label != nil)
		}
		fromColumns = append(fromColumns, entities...)
	}
	require.Equal(m, fromColumns, order[subject](m.world))
	require.Equal(m, len(want), ecs.NewView[subject](m.world).Len())
	slices.Sort(want)
	slices.Sort(fromColumns)
	require.Equal(m, want, fromColumns)
}
