package inspector

import (
	"context"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/store"
)

// maxOwnedShots bounds the shots whose owners are cached.
const maxOwnedShots = 16_384

// A shotIndex lists, for each player and under zero for all, the key frames of the segments that hold their shots.
type shotIndex map[wire.PlayerID][]history.Tick

func (x shotIndex) add(player wire.PlayerID, key history.Tick) {
	keys, known := x[player]
	if known && keys[len(keys)-1] != key || !known && len(x) <= maxStays {
		x[player] = append(keys, key)
	}
}

func (t *recordingSource) shots(ctx context.Context, q query) (foundShots, error) {
	found := foundShots{scenery: t.stage}
	if t.scan(scanForLists); t.scanned < t.reader.Last() {
		found.reading = true
		return found, nil
	}
	keys := t.fired[q.player]
	later, _ := slices.BinarySearch(keys, q.tick+1)
	for i := later - 1; i >= 0 && q.upToPlace(found.records) <= maxShots && ctx.Err() == nil; i-- {
		found.records = append(t.segmentShots(keys[i], q), found.records...)
	}
	for i := later; i < len(keys) && len(found.records)-q.upToPlace(found.records) <= q.newer && ctx.Err() == nil; i++ {
		found.records = append(found.records, t.segmentShots(keys[i], q)...)
	}
	if ctx.Err() != nil {
		return found, tooSlow()
	}
	return found, nil
}

func (t *recordingSource) segmentShots(key history.Tick, q query) (records []shots.Record) {
	for frame := range t.reader.Frames(key, recording.WithoutEntities) {
		if frame.Key && frame.Tick > key {
			break
		}
		for i := range frame.Shots {
			if q.takes(&frame.Shots[i]) {
				records = append(records, frame.Shots[i])
			}
		}
	}
	return records
}

// owners has to decode entities, so it caches the answer for every shot of the segment.
func (t *recordingSource) owners(ctx context.Context, r *shots.Record) shotOwners {
	if owners, cached := t.owned[r.ID]; cached {
		return owners
	}
	if len(t.owned) > maxOwnedShots {
		clear(t.owned)
	}
	// It starts a second early, to meet the targets that were despawned before the shot arrived.
	known, from := map[ecs.Entity]owner{}, r.Tick-history.Tick(t.reader.TickRate)
	for frame := range t.reader.Frames(from, recording.WithEntities) {
		if ctx.Err() != nil {
			return shotOwners{}
		}
		if frame.Key && frame.Tick > r.Tick {
			break
		}
		for _, e := range frame.Entities {
			id := ecs.Entity(store.MakeEntity(e.Index, e.Generation))
			if e.Generation != 0 && known[id].player != wire.PlayerID(e.Words[schema.OwnerWord]) {
				known[id] = owner{player: wire.PlayerID(e.Words[schema.OwnerWord])}
			}
		}
		// A recording does not say what a player controls, so its body is what it owns and looks from.
		for _, v := range frame.Viewpoints {
			if known[v.Entity].player == v.Player {
				known[v.Entity] = owner{v.Player, true}
			}
		}
		for i := 0; frame.Tick >= r.Tick && i < len(frame.Shots); i++ {
			var owners shotOwners
			for j, e := range entitiesOf(&frame.Shots[i]) {
				owners[j] = known[e]
			}
			t.owned[frame.Shots[i].ID] = owners
		}
	}
	return t.owned[r.ID]
}
