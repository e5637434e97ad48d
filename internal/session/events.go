package session

import (
	"slices"

	"github.com/retick/retick/internal/protocol/wire"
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

func (s *Session) sortEvents() {
	e := &s.events
	e.messages, e.common, e.addressed = e.messages[:0], e.common[:0], e.addressed[:0]
	for i, event := range s.game.Events() {
		e.messages = append(e.messages, s.game.Message(event))
		switch number := uint32(i); {
		case event.About != 0:
			for _, witness := range s.game.Witnesses(event) {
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

// queueEvents puts a player's events in its stream, in order. A frozen player's wait for its return.
func (s *Session) queueEvents(st *seat) {
	first, _ := slices.BinarySearch(s.events.addressed, address(st.id, 0))
	rest := s.events.addressed[first:]
	queueOwn := func(before addressed) {
		for ; len(rest) > 0 && rest[0] < before; rest = rest[1:] {
			st.queue(s.events.messages[uint32(rest[0])])
		}
	}
	for _, number := range s.events.common {
		queueOwn(address(st.id, number))
		st.queue(s.events.messages[number])
	}
	queueOwn(address(st.id+1, 0))
}

// queue never drops an event, so a client that cannot take one has to go.
func (st *seat) queue(message []byte) {
	st.tooSlow = st.tooSlow || st.channel.Send(message) != nil
}
