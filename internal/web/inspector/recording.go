package inspector

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/tick/stream"
)

const (
	// shotsBack is how far before the chosen tick shots are listed.
	shotsBack = 10 * time.Second
	// scanFor is how long one request goes on with the scan.
	scanFor = 40 * time.Millisecond
	// maxNames bounds the memory that a file can ask for.
	maxNames = 100_000
)

// A recordingSource is a recording as a source. Each request seeks anew, from the key frame before its tick.
type recordingSource struct {
	reader *recording.Reader
	stage  shots.Scenery
	// A name is told only when its player joins, and a checksum fails only when it is read. So requests
	// scan the file between them, a little each, and scanned is the last tick that they have covered.
	names   map[wire.PlayerID]person
	scanned history.Tick
}

// A condition is what is known so far of a recording's health.
type condition struct {
	Truncated bool   `json:"truncated"`
	Damage    string `json:"damage"`
	// Scanned is the tick up to which names have been read and checksums checked.
	Scanned history.Tick `json:"scanned"`
	// Missing says that the picture's own tick cannot be read.
	Missing bool `json:"missing"`
}

func newRecordingSource(r *recording.Reader) *recordingSource {
	return &recordingSource{reader: r, stage: r.Scenery(), names: map[wire.PlayerID]person{}, scanned: r.Start}
}

func (t *recordingSource) overview() *overview {
	r := t.reader
	o := newOverview(r.Schema, r.Rate(), t.stage)
	o.GameVersion, o.Recording = clip(r.GameVersion, maxName), &span{clip(r.Session, maxName), r.Started, r.Start + 1, r.Last()}
	return o
}

func (t *recordingSource) scan() {
	from, deadline := t.scanned+1, time.Now().Add(scanFor)
	for frame := range t.reader.Frames(from, recording.WithoutEntities) {
		if frame.Key && frame.Tick > from && time.Now().After(deadline) {
			t.scanned = frame.Tick - 1
			return
		}
		for _, change := range frame.Turn.Changes {
			if change.Kind == game.Join && len(t.names) < maxNames {
				t.names[change.Player] = person{clip(change.Account, maxName), clip(change.Data, maxName)}
			}
		}
	}
	t.scanned = t.reader.Last()
}

func (t *recordingSource) picture(ctx context.Context, q query) (*picture, error) {
	r := t.reader
	t.scan()
	p := &picture{Tick: max(min(q.tick, r.Last()), r.Start+1)}
	w := &world{schema: r.Schema}
	viewpoints, found, err := t.seek(ctx, w, p.Tick)
	if err != nil {
		return nil, err
	}
	p.addPlayers(w, viewpoints, t.linksAt(p.Tick), func(i int) person { return t.names[viewpoints[i].Player] })
	p.addEntities(w, nil, q.entity)
	p.Condition = &condition{Truncated: r.Truncated, Scanned: t.scanned, Missing: !found}
	if damage := r.Damage(); damage != nil {
		p.Condition.Damage = damage.Error()
	}
	return p, nil
}

// seek brings a world to a tick. If that cannot be read it leaves the world empty, and shows no other in its place.
func (t *recordingSource) seek(ctx context.Context, w *world, tick history.Tick) (viewpoints []stream.Viewpoint, found bool, err error) {
	for frame := range t.reader.Frames(tick, recording.WithEntities) {
		if ctx.Err() != nil {
			return nil, false, tooSlow()
		}
		if frame.Tick > tick {
			break
		}
		if w.apply(&frame.Frame); frame.Tick == tick {
			return slices.Clone(frame.Viewpoints), true, nil
		}
	}
	w.entities = nil
	return nil, false, nil
}

// linksAt is the last measurements, which are made once a second.
func (t *recordingSource) linksAt(tick history.Tick) (links []stream.Link) {
	for frame := range t.reader.Frames(tick-history.Tick(t.reader.TickRate)+1, recording.WithoutEntities) {
		if frame.Tick > tick {
			break
		}
		if len(frame.Links) > 0 {
			links = append(links[:0], frame.Links...)
		}
	}
	return links
}

func (t *recordingSource) shots(ctx context.Context, q query) ([]shots.Record, shots.Scenery, error) {
	var records []shots.Record
	for frame := range t.reader.Frames(q.tick-t.reader.Rate().Ticks(shotsBack), recording.WithoutEntities) {
		if ctx.Err() != nil {
			return nil, t.stage, tooSlow()
		}
		if frame.Tick > q.tick {
			break
		}
		for i := range frame.Shots {
			if q.takes(&frame.Shots[i]) {
				records = append(records, frame.Shots[i])
			}
		}
		records = records[max(len(records)-maxShots, 0):]
	}
	return records, t.stage, nil
}

func tooSlow() error {
	return refusef(http.StatusServiceUnavailable, "this part of the recording takes too long to read")
}
