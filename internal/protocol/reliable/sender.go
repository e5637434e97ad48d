package reliable

import (
	"slices"
	"time"
)

const (
	// smallChunk is the largest chunk that repeats the new bytes of the one before, so that a loss delays them
	// by one packet and not by a timeout.
	smallChunk = 96
	maxFlights = 32
)

// sender is the outgoing stream. In stream order, acked <= fresh <= cursor <= sent.
type sender struct {
	buffer []byte
	head   int // the index in buffer of the byte at acked

	acked   offset
	fresh   offset   // where the bytes start that only the last packet has carried
	cursor  offset   // where the next chunk starts; a timeout moves it back to acked
	sent    offset   // the furthest that the cursor has been
	flights []flight // the chunks between acked and cursor, oldest first
}

type flight struct {
	end    offset
	sentAt time.Duration
}

func (s *sender) backlog() []byte { return s.buffer[s.head:] }

// take chooses at most room bytes to send now.
func (s *sender) take(now, timeout time.Duration, room int) (start offset, chunk []byte) {
	if len(s.flights) > 0 && now-s.flights[0].sentAt >= timeout {
		s.fresh, s.cursor, s.flights = s.acked, s.acked, s.flights[:0]
	}
	backlog := s.backlog()
	if start = s.fresh; len(backlog)-start.minus(s.acked) > min(smallChunk, room) {
		start = s.cursor
	}
	from := start.minus(s.acked)
	chunk = backlog[from:min(from+room, len(backlog), window)]
	s.fresh = s.cursor
	if added := start.plus(len(chunk)).minus(s.cursor); added > 0 {
		s.advance(now, added)
	}
	return start, chunk
}

func (s *sender) advance(now time.Duration, n int) {
	s.cursor = s.cursor.plus(n)
	if s.cursor.minus(s.sent) > 0 {
		s.sent = s.cursor
	}
	if len(s.flights) == maxFlights { // merging the last two only postpones a resend
		s.flights = s.flights[:maxFlights-1]
	}
	s.flights = append(s.flights, flight{end: s.cursor, sentAt: now})
}

// acknowledge reports false if the other end claims bytes that were never sent.
func (s *sender) acknowledge(ack offset) bool {
	n := ack.minus(s.acked)
	if n <= 0 {
		return true
	}
	if n > s.sent.minus(s.acked) {
		return false
	}
	s.acked = ack
	if ack.minus(s.fresh) > 0 {
		s.fresh = ack
	}
	if ack.minus(s.cursor) > 0 {
		s.cursor = ack
	}
	s.flights = slices.DeleteFunc(s.flights, func(f flight) bool { return f.end.minus(ack) <= 0 })
	// Waiting until half is dead keeps the copying linear in the bytes sent.
	if s.head += n; 2*s.head >= len(s.buffer) {
		s.buffer, s.head = dropFront(s.buffer, s.head), 0
	}
	return true
}
