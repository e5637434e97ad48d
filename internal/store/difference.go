package store

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Difference is the first way in which two snapshots differ.
type Difference struct {
	Entity Entity
	Values Mismatch
}

// A Mismatch is two values that should have been one, spelled out for people.
type Mismatch struct{ Path, This, Other string }

func (m Mismatch) String() string {
	return fmt.Sprintf("%s: %.40s, not %.40s", m.Path, m.This, m.Other)
}

// Difference compares two snapshots of one world, entity by entity in the order of their indexes. It is slow.
func (s *Snapshot) Difference(other *Snapshot) (Difference, bool) {
	var reordered Difference
	for index := range uint32(max(len(s.entities.slots), len(other.entities.slots))) {
		e, t, row := s.at(index)
		otherEntity, otherTable, otherRow := other.at(index)
		switch {
		case (e == 0) != (otherEntity == 0):
			return Difference{cmp.Or(e, otherEntity), Mismatch{s.describe(cmp.Or(t, otherTable)), presence(e != 0), presence(e == 0)}}, true
		case e != otherEntity:
			return Difference{e, Mismatch{"its generation", fmt.Sprint(e.Generation()), fmt.Sprint(otherEntity.Generation())}}, true
		case e == 0:
			continue
		case t.mask != otherTable.mask:
			id := firstApart(&t.mask, &otherTable.mask)
			return Difference{e, Mismatch{s.world.types[id].Name(), presence(t.Has(id)), presence(otherTable.Has(id))}}, true
		case row != otherRow && reordered.Entity == 0:
			reordered = Difference{e, Mismatch{"its place in a loop", strconv.Itoa(row), strconv.Itoa(otherRow)}}
		}
		for _, id := range t.ids {
			if m, found := Compare(t.Value(id, row), otherTable.Value(id, otherRow)); found {
				m.Path = s.world.types[id].Name() + m.Path
				return Difference{e, m}, true
			}
		}
	}
	return reordered, reordered.Entity != 0
}

// at returns the zero entity for an index that is not in use.
func (s *Snapshot) at(index uint32) (e Entity, t *Table, row int) {
	if int(index) >= len(s.entities.slots) || s.entities.slots[index].table == nil {
		return 0, nil, 0
	}
	found := s.entities.slots[index]
	return MakeEntity(index, found.generation), s.tables[found.table.index], int(found.row)
}

// describe names an entity by its table's components.
func (s *Snapshot) describe(t *Table) string {
	var names []string
	for _, id := range t.ids {
		names = append(names, s.world.types[id].Name())
	}
	return fmt.Sprintf("the whole entity (%.60s)", strings.Join(names, ", "))
}

func presence(present bool) string {
	if present {
		return "present"
	}
	return "absent"
}

func firstApart(a, b *mask) (id ComponentID) {
	for a.has(id) == b.has(id) {
		id++
	}
	return id
}

// Compare finds the first leaf in which two values of one type differ, as their checksums would. Its path is relative to them.
func Compare(a, b reflect.Value) (m Mismatch, found bool) {
	if sum(a, 0) == sum(b, 0) {
		return m, false
	}
	within := func(step string, a, b reflect.Value) bool {
		if m, found = Compare(a, b); found {
			m.Path = step + m.Path
		}
		return found
	}
	switch kind := a.Kind(); {
	case kind == reflect.Struct:
		for _, i := range savedFields(a.Type()) {
			if within("."+a.Type().Field(i).Name, a.Field(i), b.Field(i)) {
				return m, true
			}
		}
	case kind == reflect.Slice && a.Len() != b.Len():
		return Mismatch{"", fmt.Sprint(a.Len(), " elements"), strconv.Itoa(b.Len())}, true
	case kind == reflect.Slice || kind == reflect.Array:
		for i := range a.Len() {
			if within(fmt.Sprintf("[%d]", i), a.Index(i), b.Index(i)) {
				return m, true
			}
		}
	case kind == reflect.Map:
		keys := slices.Concat(a.MapKeys(), b.MapKeys())
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(sum(a, 0), sum(b, 0)) })
		for _, key := range keys {
			step, this, other := fmt.Sprintf("[%.20v]", fmt.Sprint(key)), a.MapIndex(key), b.MapIndex(key)
			if !this.IsValid() || !other.IsValid() {
				return Mismatch{step, presence(this.IsValid()), presence(other.IsValid())}, true
			}
			if within(step, this, other) {
				return m, true
			}
		}
	}
	return Mismatch{"", fmt.Sprint(a), fmt.Sprint(b)}, true
}
