package replica

import (
	"slices"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// maxWaitingEvents bounds the events that wait for their time. More stay in the channel, and then with
// the server.
const maxWaitingEvents = 4096

// An eventQueue holds what has come over the reliable channel until the render time reaches its tick, so that
// an explosion is not heard before the rocket is seen to land.
type eventQueue struct {
	schema  *schema.Schema
	waiting []Event
	words   []int32
	// due is how many of the waiting belong to this frame.
	due int
}

// An Event is one that the server sent.
type Event struct {
	// Type is its index in the schema.
	Type       int
	Tick       history.Tick
	start, end int
}

// read takes the events that have come, and returns how many of them were malformed.
func (q *eventQueue) read(channel *reliable.Channel, newest history.Tick) (malformed uint64) {
	for len(q.waiting) < maxWaitingEvents && len(q.words) < 64*maxWaitingEvents {
		message, ok := channel.Next()
		if !ok {
			break
		}
		event := Event{start: len(q.words)}
		if event.Type, event.Tick, q.words, ok = game.ReadEvent(q.schema, message, newest, q.words); !ok {
			malformed++
			continue
		}
		// A tick in the future would hold up every event behind it.
		event.Tick, event.end = min(event.Tick, newest), len(q.words)
		q.waiting = append(q.waiting, event)
	}
	return malformed
}

// deliver drops the last frame's events, and makes those up to a tick due, or else all.
func (q *eventQueue) deliver(tick history.Tick, all bool) {
	if q.due > 0 {
		used := q.waiting[q.due-1].end
		q.waiting, q.words = slices.Delete(q.waiting, 0, q.due), slices.Delete(q.words, 0, used)
		for i := range q.waiting {
			q.waiting[i].start, q.waiting[i].end = q.waiting[i].start-used, q.waiting[i].end-used
		}
	}
	q.due = 0
	for q.due < len(q.waiting) && (q.waiting[q.due].Tick <= tick || all) {
		q.due++
	}
}
