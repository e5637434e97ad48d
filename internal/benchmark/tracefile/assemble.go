package tracefile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// assemble groups samples, of which there is at least one, by tick.
func assemble(samples []sample) (*Trace, error) {
	entities, err := numberEntities(samples)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(samples, func(a, b sample) int {
		return cmp.Or(cmp.Compare(a.tick, b.tick), cmp.Compare(a.id, b.id), cmp.Compare(a.line, b.line))
	})
	first, last := samples[0], samples[len(samples)-1]
	if last.tick-first.tick >= MaxTicks {
		return nil, fmt.Errorf(`line %d, column tick: "%d" is too far from tick %d on line %d; a trace spans at most %d ticks, counted in steps of one`,
			last.line, last.tick, first.tick, first.line, MaxTicks)
	}
	if err := checkDistinct(samples); err != nil {
		return nil, err
	}
	ticks := make([][]Row, last.tick-first.tick+1)
	for _, s := range samples {
		s.row.Entity = entities[s.id]
		ticks[s.tick-first.tick] = append(ticks[s.tick-first.tick], s.row)
	}
	return &Trace{Entities: len(entities), Ticks: ticks}, nil
}

// numberEntities maps each of the file's ids to its rank among them.
func numberEntities(samples []sample) (map[int64]int, error) {
	ranks := map[int64]int{}
	for _, s := range samples {
		ranks[s.id] = 0
		if len(ranks) > MaxEntities {
			return nil, fmt.Errorf(`line %d, column entity: "%d" is one entity too many; the limit is %d`, s.line, s.id, MaxEntities)
		}
	}
	for rank, id := range slices.Sorted(maps.Keys(ranks)) {
		ranks[id] = rank
	}
	return ranks, nil
}

func checkDistinct(sorted []sample) error {
	for i, s := range sorted[1:] {
		if before := sorted[i]; s.tick == before.tick && s.id == before.id {
			return fmt.Errorf(`line %d, column entity: "%d" already has a row for tick %d, on line %d; remove one of the two`,
				s.line, s.id, s.tick, before.line)
		}
	}
	return nil
}
