package inspector

import (
	"context"
	"sync"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/state/shots"
)

// An owner is the player that an entity belonged to, or zero. Itself marks the player's own body.
type owner struct {
	player wire.PlayerID
	itself bool
}

// shotOwners has an owner for each of a record's entitiesOf.
type shotOwners [shots.MaxTargets + 1]owner

// entitiesOf lists all that a shot's reason may name. Some may be zero.
func entitiesOf(r *shots.Record) (entities [len(shotOwners{})]ecs.Entity) {
	for i := range r.Targets {
		entities[i] = r.Targets[i].Past.Entity
	}
	entities[shots.MaxTargets] = r.Hit.Entity
	return entities
}

func namesIn(ctx context.Context, s source, r *shots.Record) (shotreport.Names, error) {
	owners := s.owners(ctx, r)
	if ctx.Err() != nil {
		return shotreport.Names{}, tooSlow()
	}
	names := shotreport.Names{Owners: map[ecs.Entity]shotreport.Owner{}}
	if r.Player != 0 {
		names.Shooter = s.players().find(wire.PlayerID(r.Player)).Name
	}
	for i, e := range entitiesOf(r) {
		if o := owners[i]; o.player != 0 {
			names.Owners[e] = shotreport.Owner{Name: s.players().find(o.player).Name, Itself: o.itself}
		}
	}
	return names, nil
}

// An ownerLog remembers the owners in a session's latest shots, which nothing else knows once the entities are gone.
// It is safe for concurrent use.
type ownerLog struct {
	mu sync.Mutex
	// entries is a ring, by the shot's id.
	entries []loggedOwners
}

type loggedOwners struct {
	shot   uint64
	owners shotOwners
}

// note takes in the shots of the tick that has just run.
func (l *ownerLog) note(g *game.Game) {
	records := g.State().Shots.Records
	if len(records) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i := range records {
		r := &records[i]
		entry := &l.entries[r.ID%uint64(len(l.entries))]
		entry.shot = r.ID
		for j, e := range entitiesOf(r) {
			entry.owners[j] = ownerIn(g, r, e)
		}
	}
}

func ownerIn(g *game.Game, r *shots.Record, e ecs.Entity) (o owner) {
	if e.IsZero() {
		return o
	}
	p := g.State().Owner(e)
	if h := g.History(); p != nil {
		o.player = p.ID()
	} else if !g.State().Alive(e) && int(e.Index()) < h.Len() {
		// The shot may be what despawned it.
		if past := h.Track(e.Index()).At(r.RenderTime.From); past.Exists() && past.Generation() == e.Generation() {
			o.player = wire.PlayerID(past.Words()[schema.OwnerWord])
			p = g.State().Player(o.player)
		}
	}
	o.itself = p != nil && p.LastControlled() == e
	return o
}

func (l *ownerLog) of(shot uint64) shotOwners {
	l.mu.Lock()
	defer l.mu.Unlock()
	if entry := &l.entries[shot%uint64(len(l.entries))]; entry.shot == shot {
		return entry.owners
	}
	return shotOwners{}
}
