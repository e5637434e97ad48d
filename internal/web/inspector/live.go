package inspector

import (
	"context"
	"errors"
	"net/http"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/shots"
)

func (t *Tap) overview(level int) *overview {
	g := t.core.Game()
	o := newOverview(t.schema, g.Terms().Rate, g.Scenery(), level)
	o.GameVersion = t.core.Config().Version
	return o
}

func (t *Tap) picture(ctx context.Context, q query) (*picture, error) {
	var l *look
	select {
	case l = <-t.turn:
	case <-ctx.Done():
		return nil, busy()
	}
	if l == nil {
		l = &look{world: world{schema: t.schema.Clone()}}
	}
	defer func() { t.turn <- l }()
	for l.complete = false; !l.complete; l.world.apply(&l.frame) {
		if err := t.ask(ctx, l, q.player); errors.Is(err, errEnded) && t.remains != nil {
			return t.remains.picture(ctx, q)
		} else if err != nil {
			return nil, err
		}
	}

	g := t.core.Game()
	p := &picture{Tick: l.frame.Tick, Level: l.world.level, Timing: l.meters.timing(), Traffic: l.bytes.traffic(t.schema, g.Terms().Rate, g.Rules().TailParts())}
	var seen *sight
	if l.sees {
		seen = &l.sight
		p.Relevance = newRelevanceArea(seen, g.Rules().Distances)
	}
	p.addPlayers(&l.world, l.frame.Viewpoints, l.links, &t.roster)
	p.addEntities(&l.world, seen, q.entity)
	return p, nil
}

var errEnded = refusef(http.StatusNotFound, "the session has ended")

// ask has the session fill the look after its next tick.
func (t *Tap) ask(ctx context.Context, l *look, player wire.PlayerID) error {
	l.player, l.filled = player, make(chan struct{})
	select {
	case t.asks <- l:
		<-l.filled
		return nil
	case <-t.ended:
		return errEnded
	case <-ctx.Done():
		return refusef(http.StatusServiceUnavailable, "the session has not answered in time; it may be stalled, or its world very large")
	}
}

func (t *Tap) shots(_ context.Context, q query) (foundShots, error) {
	records, scenery := t.core.Shots()
	return findKept(records, scenery, q), nil
}

// A ledger is what a Tap notes in every tick. It outlasts the session.
type ledger struct {
	roster roster
	owned  ownerLog
}

func (l *ledger) players() *roster { return &l.roster }

func (l *ledger) owners(_ context.Context, r *shots.Record) shotOwners {
	return l.owned.of(r.ID)
}
