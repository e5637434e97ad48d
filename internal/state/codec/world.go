package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/store"
)

// A world is a worldHead, and then for each table a tableHead and its columns. The names of these fields are stored.
type worldHead struct {
	IDs        store.IDs
	Components []component
	Tables     int
}

type component struct {
	Name string
	// Late marks one that the game first used after its set-up. A reader that lacks it has not dropped it.
	Late bool
}

type tableHead struct {
	// Components are places in the world's list.
	Components []uint8
	Indexes    []uint32
}

// Check names the first component of a world that could not be written, or not read again. The game's set-up named
// the first so many.
func Check(w *store.World, declared int) error {
	var ss shapes
	types := w.Types()
	for id, t := range types {
		inUse := func(table *store.Table) bool { return table.Has(store.ComponentID(id)) }
		if id >= declared && !slices.ContainsFunc(w.Tables(), inUse) {
			continue
		}
		if _, err := ss.of(t, t.String()); err != nil {
			return err
		}
		if slices.ContainsFunc(types[:id], func(other reflect.Type) bool { return other.String() == t.String() }) {
			return fmt.Errorf("two components are named %v, and a save tells them apart by name; rename one", t)
		}
		if id >= declared {
			return lateError(t.String())
		}
	}
	return nil
}

func lateError(name string) error {
	return fmt.Errorf("the game first uses the component %s after Setup, so a resumed session would not know it; "+
		"make its view in Setup, or call ecs.NewComponent for it there", name)
}

// World adds a saved world, of whose components the game's set-up named the first so many.
func (w *Writer) World(s *store.Snapshot, declared int) {
	tables := slices.DeleteFunc(slices.Clone(s.Tables()), func(t *store.Table) bool { return t.Len() == 0 })
	head := worldHead{IDs: s.IDs(), Tables: len(tables)}
	for id, t := range s.Types() {
		head.Components = append(head.Components, component{t.String(), id >= declared})
	}
	w.Write(&head)
	for _, t := range tables {
		var rows tableHead
		for _, id := range t.Components() {
			rows.Components = append(rows.Components, uint8(id))
		}
		for _, e := range t.Entities() {
			rows.Indexes = append(rows.Indexes, e.Index())
		}
		w.Write(&rows)
		for _, id := range t.Components() {
			w.column(s.Types()[id], t.Len(), func(row int) reflect.Value { return t.Value(id, row) })
		}
	}
}

// World fills one that has never had an entity. After an error it is of no use.
func (r *Reader) World(w *store.World) {
	var head worldHead
	if r.Read(&head); len(head.IDs.Generations) > schema.MaxEntities || len(head.Components) > 1<<8 {
		r.Fail(ErrMalformed)
		return
	}
	var names []string
	for _, c := range head.Components {
		names = append(names, c.Name)
	}
	ids := Match(names, w.Types())
	r.Fail(cmp.Or(checkKinship(head.Components, ids), w.SetIDs(head.IDs)))
	for i := 0; i < head.Tables && r.err == nil; i++ {
		r.table(w, head.Components, ids)
	}
}

// Match returns the place of each saved name among this build's types, or -1. A type that has moved to another package
// is still found.
func Match(saved []string, types []reflect.Type) []int {
	ids := slices.Repeat([]int{-1}, len(saved))
	bare := func(name string) string { return name[strings.IndexByte(name, '.')+1:] }
	for _, key := range []func(string) string{strings.Clone, bare} {
		for id, t := range types {
			for i, name := range saved {
				if ids[i] < 0 && key(name) == key(t.String()) && !slices.Contains(ids, id) {
					ids[i] = id
				}
			}
		}
	}
	return ids
}

// checkKinship tells another game from a later build. Stock components say nothing, since any game may have them.
func checkKinship(saved []component, ids []int) error {
	var unknown []string
	own := 0
	for i, c := range saved {
		if pkg, _, _ := strings.Cut(c.Name, "."); c.Late || slices.Contains([]string{"components", "physics", "systems"}, pkg) {
			continue
		}
		if own++; ids[i] < 0 {
			unknown = append(unknown, c.Name)
		}
	}
	if 2*len(unknown) > own {
		return fmt.Errorf("it seems to be of another game, since this one lacks most of its components: %.200s", strings.Join(unknown, ", "))
	}
	return nil
}

func (r *Reader) table(w *store.World, saved []component, ids []int) {
	var head tableHead
	r.Read(&head)
	var kept []store.ComponentID
	for i, c := range head.Components {
		switch {
		case int(c) >= len(saved) || i > 0 && c <= head.Components[i-1]:
			r.Fail(ErrMalformed)
		case ids[c] >= 0:
			kept = append(kept, store.ComponentID(ids[c]))
		case saved[c].Late:
			r.Fail(lateError(saved[c].Name))
		default:
			r.Drop(saved[c].Name)
		}
	}
	if len(head.Indexes) == 0 || len(head.Indexes) > len(r.rest)/max(len(head.Components), 1) && len(head.Components) > 0 {
		r.Fail(ErrMalformed)
	}
	t := w.Table(kept...)
	first := t.Len() // two saved tables become one if a component is dropped
	for i := 0; i < len(head.Indexes) && r.err == nil; i++ {
		r.Fail(w.Revive(head.Indexes[i], t))
	}
	for _, c := range head.Components {
		index := r.shape()
		for row := first; row < t.Len() && r.err == nil; row++ {
			var v reflect.Value
			if r.path = append(r.path[:0], saved[c].Name); ids[c] >= 0 {
				v = t.Value(store.ComponentID(ids[c]), row)
			}
			r.value(index, v, 0)
		}
	}
}
