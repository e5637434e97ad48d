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
	// common numbers the messages for all.
	common    []uint32
	addressed []addressed // ascending
}

// An addressed message is a player above the message's number.
type addressed uint64

func address(to wire.PlayerID, message uint32) addressed {
	return addressed(to)<<32 | addressed(message)
}

func (e *sortedEvents) sort(events *game.Events) {
	e.messages, e.common, e.addressed = e.messages[:0], e.common[:0], e.addressed[:0]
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
			e.common = append(e.common, number)
		}
	}
	slices.Sort(e.addressed)
}

// queue puts a player's events in its stream, in order. A frozen player's wait for its return.
func (e *sortedEvents) queue(c *conn.Conn) {
	first, _ := slices.BinarySearch(e.addressed, address(c.Player, 0))
	rest := e.addressed[first:]
	queueOwn := func(before addressed) {
		for ; len(rest) > 0 && rest[0] < before; rest = rest[1:] {
			c.SendEvent(e.messages[uint32(rest[0])])
		}
	}
	for _, number := range e.common {
		queueOwn(address(c.Player, number))
		c.SendEvent(e.messages[number])
	}
	queueOwn(address(c.Player+1, 0))
}
