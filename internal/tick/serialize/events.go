package serialize

import (
	"slices"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/tick/conn"
)

// sortedEvents is a tick's events by who gets them, so that a player pays only for its own.
type sortedEvents struct {
	messages [][]byte
	// common numbers the messages for all, and framed has them side by side, as they are coded in a stream after another of their tick.
	common    []uint32
	framed    []byte
	starts    []int
	addressed []addressed // ascending
}

// An addressed message is a player above the message's number.
type addressed uint64

func address(to wire.PlayerID, message uint32) addressed {
	return addressed(to)<<32 | addressed(message)
}

func (e *sortedEvents) sort(events *game.Events) {
	e.messages, e.common, e.addressed = e.messages[:0], e.common[:0], e.addressed[:0]
	e.framed, e.starts = e.framed[:0], append(e.starts[:0], 0)
	for i, event := range events.All {
		e.messages = append(e.messages, events.Message(event))
		switch number := uint32(i); {
		case event.About != 0:
			for _, witness := range events.Witnesses(event) {
				e.addressed = append(e.addressed, address(witness, number))
			}
		case event.To != 0:
			e.addressed = append(e.addressed, address(event.To, number))
		default:
			e.common, e.framed = append(e.common, number), conn.AppendFollowingEvent(e.framed, events.Message(event))
			e.starts = append(e.starts, len(e.framed))
		}
	}
	slices.Sort(e.addressed)
}

// queue puts a player's events in its stream, in order. A frozen player's wait for its return.
func (e *sortedEvents) queue(c *conn.Conn) {
	first, _ := slices.BinarySearch(e.addressed, address(c.Player, 0))
	sent := 0 // of the common ones
	for _, own := range e.addressed[first:] {
		if own >= address(c.Player+1, 0) {
			break
		}
		before, _ := slices.BinarySearch(e.common, uint32(own))
		e.queueCommon(c, sent, before)
		c.SendEvent(e.messages[uint32(own)])
		sent = before
	}
	e.queueCommon(c, sent, len(e.common))
}

// queueCommon codes the first of a run for the client, since that tells how long ago its last event was, and copies the others.
func (e *sortedEvents) queueCommon(c *conn.Conn, from, to int) {
	if from < to {
		c.SendEvent(e.messages[e.common[from]])
		c.SendFollowingEvents(e.framed[e.starts[from+1]:e.starts[to]], to-from-1)
	}
}
