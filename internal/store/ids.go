package store

import "errors"

// IDs is the state from which a world draws new ids. Saved sessions store its fields by name.
type IDs struct {
	// Generations has, for each index, that of its present or last entity.
	Generations []uint32
	Free        []uint32
	Fresh       uint32
}

// IDs returns those of the saved world.
func (s *Snapshot) IDs() IDs {
	ids := IDs{Generations: make([]uint32, len(s.entities.slots)), Free: s.entities.free, Fresh: s.entities.fresh}
	for i, slot := range s.entities.slots {
		ids.Generations[i] = slot.generation
	}
	return ids
}

var errIDs = errors.New("the entities' ids contradict each other")

// SetIDs has a world that never had an entity go on where another stopped. [World.Revive] then brings back the living.
func (w *World) SetIDs(ids IDs) error {
	d := &w.entities
	if ids.Fresh < d.reserved || ids.Fresh > d.reserved && uint(ids.Fresh) > uint(len(ids.Generations)) {
		return errIDs
	}
	d.slots, d.free, d.fresh = make([]slot, len(ids.Generations)), ids.Free, ids.Fresh
	for i, generation := range ids.Generations {
		d.slots[i].generation = generation
	}
	for _, index := range ids.Free {
		if !d.isVacant(index) || d.slots[index].listed {
			return errIDs
		}
		d.slots[index].listed = true
	}
	return nil
}

// Revive puts the last entity that had an index into the next row of t, with zero components.
func (w *World) Revive(index uint32, t *Table) error {
	if !w.entities.isVacant(index) {
		return errIDs
	}
	w.SpawnAt(MakeEntity(index, w.entities.slots[index].generation), t)
	return nil
}

// isVacant reports whether Spawn has used an index, which no entity has now.
func (d *directory) isVacant(index uint32) bool {
	return index >= d.reserved && uint(index) < uint(len(d.slots)) && d.slots[index].generation != 0 && d.slots[index].table == nil
}
