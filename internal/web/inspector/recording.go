package inspector

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/shots"
	"github.com/retick/retick/internal/tick/stream"
)

// How long one request goes on with the scan. The lists of players and shots need the whole file.
const (
	scanForPicture = 40 * time.Millisecond
	scanForLists   = time.Second
)

// A recordingSource is a recording as a source. Each request seeks anew, from the key frame before its tick.
type recordingSource struct {
	reader *recording.Reader
	stage  shots.Scenery
	// A name is told only when its player joins, and a checksum fails only when it is read. So requests
	// scan the file between them, a little each, and scanned is the last tick that they have covered.
	roster  roster
	fired   shotIndex
	scanned history.Tick
	// owned is a cache, by the id of the shot.
	owned map[uint64]shotOwners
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
	return &recordingSource{reader: r, stage: r.Scenery(), fired: shotIndex{}, owned: map[uint64]shotOwners{}, scanned: r.Start}
}

func (t *recordingSource) overview(level int) *overview {
	r := t.reader
	o := newOverview(r.Schema, r.Rate(), t.stage, level)
	o.GameVersion, o.Recording = clip(r.GameVersion, maxName), &span{clip(r.Session, maxName), r.Started, r.Start + 1, r.Last()}
	return o
}

func (t *recordingSource) players() *roster {
	t.scan(scanForLists)
	return &t.roster
}

func (t *recordingSource) scan(d time.Duration) {
	if t.scanned == t.reader.Last() {
		return
	}
	from, deadline := t.scanned+1, time.Now().Add(d)
	var key history.Tick
	for frame := range t.reader.Frames(from, recording.WithoutEntities) {
		if frame.Key && frame.Tick > from && time.Now().After(deadline) {
			t.scanned = frame.Tick - 1
			return
		}
		if frame.Key {
			key = frame.Tick
			t.roster.meet(key, frame.Viewpoints)
		}
		t.roster.note(frame.Tick, frame.Turn.Changes)
		for i := range frame.Shots {
			t.fired.add(0, key)
			t.fired.add(wire.PlayerID(frame.Shots[i].Player), key)
		}
	}
	t.scanned = t.reader.Last()
}

func (t *recordingSource) picture(ctx context.Context, q query) (*picture, error) {
	r := t.reader
	t.scan(scanForPicture)
	p := &picture{Tick: max(min(q.tick, r.Last()), r.Start+1)}
	w := &world{schema: r.Schema}
	viewpoints, found, err := t.seek(ctx, w, p.Tick)
	if err != nil {
		return nil, err
	}
	p.Level = w.level
	p.addPlayers(w, viewpoints, t.linksAt(p.Tick), &t.roster)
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

func tooSlow() error {
	return refusef(http.StatusServiceUnavailable, "this part of the recording takes too long to read")
}
