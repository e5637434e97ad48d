package replay

import (
	"iter"
	"strconv"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/shots"
)

// A Filter chooses shots. Its zero value takes all.
type Filter struct {
	ID uint64
	// Player is an id, an account, or the name given at an open join.
	Player string
	// From and To bound when a shot was applied, counted from tick zero. A nil To is no bound.
	From time.Duration
	To   *time.Duration
}

// Shots yields the records that pass a filter, in order. A record lasts until the next.
func Shots(r *recording.Reader, f Filter) iter.Seq[*shots.Record] {
	return func(yield func(*shots.Record) bool) {
		// A name is told only when its player joins, so a search for one cannot skip ahead.
		from := r.Rate().Instants(f.From).Tick()
		if f.Player != "" {
			from = 0
		}
		named := map[wire.PlayerID]bool{}
		for frame := range r.Frames(from, recording.WithoutEntities) {
			if f.To != nil && r.Rate().Time(frame.Tick) > *f.To {
				return
			}
			for _, change := range frame.Turn.Changes {
				if change.Kind == game.Join && change.Data == f.Player && len(named) < maxRoster {
					named[change.Player] = true
				}
			}
			for i := range frame.Shots {
				if record := &frame.Shots[i]; f.passes(record, named) && !yield(record) {
					return
				}
			}
		}
	}
}

func (f Filter) passes(r *shots.Record, named map[wire.PlayerID]bool) bool {
	byPlayer := f.Player == "" || f.Player == r.Account || f.Player == strconv.FormatUint(uint64(r.Player), 10) || named[wire.PlayerID(r.Player)]
	return byPlayer && (f.ID == 0 || f.ID == r.ID) && r.Applied >= f.From
}
