package replica

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// maxWaitingEvents bounds the events that wait for their time. More stay in the channel, and then with
// the server.
const maxWaitingEvents = 4096

// An eventQueue holds what has come over the reliable channel until the render time reaches its tick, so that
// an explosion is not heard before the rocket is seen to land.
type eventQueue struct {
	schema *schema.Schema
	cues   *cues
	// received counts all that has come, and wraps.
	received uint16
	ticks    wire.EventTicks
	waiting  []Event
	words    []int32
	// due is how many of the waiting belong to this frame, and used how many of the words.
	due, used int
}

// An Event is one that the server sent.
type Event struct {
	// Type is its index in the schema.
	Type int
	Tick history.Tick
	// Words is its contents, until the next frame.
	Words []int32
}

// read takes the events that have come, and returns how many of them were malformed.
func (q *eventQueue) read(channel *reliable.Channel, newest history.Tick) (malformed uint64) {
	for len(q.waiting)+len(q.cues.waiting) < maxWaitingEvents && len(q.words) < 64*maxWaitingEvents {
		message, ok := channel.Next()
		if !ok {
			break
		}
		q.received++
		tick, rest := q.ticks.Read(message, newest)
		r, start := bitio.NewReader(rest), len(q.words)
		number := r.Count(0)
		if q.words, ok = game.ReadEventWords(q.schema, &r, number, q.words); !ok {
			malformed++
			continue
		}
		// A tick in the future would hold up every event behind it.
		event := Event{Type: int(number), Tick: min(tick, newest), Words: q.words[start:]}
		if q.schema.Events[event.Type].Predicted {
			q.cues.receive(event)
			q.words = q.words[:start]
			continue
		}
		q.waiting = append(q.waiting, event)
	}
	return malformed
}

// add queues an event that the client's own simulation has coded, unless it is a cue.
func (q *eventQueue) add(message []byte, tick history.Tick) {
	if kind, _, words, _ := game.ReadEvent(q.schema, message, tick, q.words); !q.schema.Events[kind].Predicted {
		q.waiting, q.words = append(q.waiting, Event{Type: kind, Tick: tick, Words: words[len(q.words):]}), words
	}
}

// deliver drops the last frame's events, and makes those up to a tick due, or else all.
func (q *eventQueue) deliver(tick history.Tick, all bool) {
	q.waiting, q.words = slices.Delete(q.waiting, 0, q.due), slices.Delete(q.words, 0, q.used)
	for q.due, q.used = 0, 0; q.due < len(q.waiting) && (q.waiting[q.due].Tick <= tick || all); q.due++ {
		// The words have moved since the event was read, so only their number still holds.
		event := &q.waiting[q.due]
		event.Words = q.words[q.used:][:len(event.Words)]
		q.used += len(event.Words)
	}
}
