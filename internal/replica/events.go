package replica

import (
	"slices"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
)

// maxWaitingEvents bounds the events that wait for the view. More stay in the channel, and then with
// the server.
const maxWaitingEvents = 4096

// events holds what has come over the reliable channel until the view reaches its tick, so that an
// explosion is not heard before the rocket is seen to land.
type events struct {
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

func (c *Client) queueEvents(newest history.Tick) {
	q := &c.events
	for len(q.waiting) < maxWaitingEvents && len(q.words) < 64*maxWaitingEvents {
		message, ok := c.channel.Next()
		if !ok {
			return
		}
		event := Event{start: len(q.words)}
		if event.Type, event.Tick, q.words, ok = game.ReadEvent(c.game.Schema(), message, newest, q.words); !ok {
			c.stats.DroppedPackets++
			continue
		}
		// A tick in the future would hold up every event behind it.
		event.Tick, event.end = min(event.Tick, newest), len(q.words)
		q.waiting = append(q.waiting, event)
	}
}

func (c *Client) deliverEvents() {
	q := &c.events
	if q.due > 0 {
		used := q.waiting[q.due-1].end
		q.waiting, q.words = slices.Delete(q.waiting, 0, q.due), slices.Delete(q.words, 0, used)
		for i := range q.waiting {
			q.waiting[i].start, q.waiting[i].end = q.waiting[i].start-used, q.waiting[i].end-used
		}
	}
	q.due = 0
	for q.due < len(q.waiting) && (q.waiting[q.due].Tick <= c.view.From || c.closed) {
		q.due++
	}
}

// Events lists this frame's events in order.
func (c *Client) Events() []Event { return c.events.waiting[:c.events.due] }

// EventWords is the contents of one of this frame's events.
func (c *Client) EventWords(e Event) []int32 { return c.events.words[e.start:e.end] }
