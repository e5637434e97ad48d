package inspector

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"sort"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
)

// maxShots is the length of one list.
const maxShots = 40

// foundShots is what a source has around a query's place.
type foundShots struct {
	// records are those that the query takes, oldest first: more than maxShots on each side, if there are so many.
	records []shots.Record
	scenery shots.Scenery
	// keptFrom is the tick of the oldest shot that a session still has, or zero if it has all.
	keptFrom history.Tick
	// reading says that there are no records because a recording has yet to be scanned.
	reading bool
}

// takes reports whether a shot is the chosen player's.
func (q *query) takes(r *shots.Record) bool {
	return q.player == 0 || q.player == wire.PlayerID(r.Player)
}

// upToPlace counts the records up to and with the query's shot, or without one its tick.
func (q *query) upToPlace(records []shots.Record) int {
	return sort.Search(len(records), func(i int) bool {
		if q.shot != 0 {
			return records[i].ID > q.shot
		}
		return records[i].Tick > q.tick
	})
}

// findKept searches the records that a session keeps, and changes the slice.
func findKept(records []shots.Record, scenery shots.Scenery, q query) foundShots {
	found := foundShots{scenery: scenery}
	if len(records) > 0 && records[0].ID > 1 {
		found.keptFrom = records[0].Tick
	}
	found.records = slices.DeleteFunc(records, func(r shots.Record) bool { return !q.takes(&r) })
	return found
}

type shotList struct {
	// Shots has the newest first. Older and Newer say whether there are more.
	Shots    []listedShot `json:"shots"`
	Older    bool         `json:"older"`
	Newer    bool         `json:"newer"`
	KeptFrom history.Tick `json:"kept_from"`
	Reading  bool         `json:"reading"`
	// Player is the chosen one, who need not be in the picture.
	Player *stay `json:"player"`
}

type listedShot struct {
	shotreport.Report
	Shooter string `json:"shooter"`
}

// answerShots lists as many shots after the query's place as it asks for, and fills up with those before.
func answerShots(ctx context.Context, s source, q query) (answer, error) {
	found, err := s.shots(ctx, q)
	if err != nil {
		return answer{}, err
	}
	to := min(q.upToPlace(found.records)+q.newer, len(found.records))
	from := max(to-maxShots, 0)
	list := shotList{
		Shots: make([]listedShot, to-from), Older: from > 0, Newer: to < len(found.records), KeptFrom: found.keptFrom, Reading: found.reading,
	}
	if q.player != 0 && !found.reading {
		list.Player = new(s.players().find(q.player))
	}
	for i := from; i < to; i++ {
		names, err := namesIn(ctx, s, &found.records[i])
		if err != nil {
			return answer{}, err
		}
		r := names.Report(found.scenery, &found.records[i])
		r.Account, r.Weapon, r.Targets = clip(r.Account, maxName), clip(r.Weapon, maxName), nil
		list.Shots[to-1-i] = listedShot{r, names.Shooter}
	}
	return asJSON(list)
}

func answerShot(ctx context.Context, s source, q query) (answer, error) {
	found, err := s.shots(ctx, q)
	if err != nil {
		return answer{}, err
	}
	i := slices.IndexFunc(found.records, func(r shots.Record) bool { return r.ID == q.shot })
	if i < 0 {
		return answer{}, refusef(http.StatusNotFound, "there is no such shot, or it is no longer kept")
	}
	names, err := namesIn(ctx, s, &found.records[i])
	if err != nil {
		return answer{}, err
	}
	var svg bytes.Buffer
	err = names.SVG(&svg, found.scenery, &found.records[i])
	return answer{svgType, svg.Bytes()}, err
}
