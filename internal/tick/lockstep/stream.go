package lockstep

import (
	"time"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/reliable"
	"github.com/retick/retick/internal/tick/lockstep/turns"
)

// A stream carries what does not fit in an update, in datagrams of its own. Only what a lost one held is sent again.
type stream struct {
	pipe reliable.PipeWriter
	// The datagrams are numbered from one up to sent, and those up to settled have arrived or count as lost.
	sent, settled int64
	packets       [maxInFlight]sentPacket
	// trip is the longest that a receipt has lately taken. On a narrow link that is far more than for a small update.
	trip time.Duration

	// gap is the time between two datagrams, and next when one may be sent.
	gap, next time.Duration
	// sampled counts the settled datagrams that were sent after the one numbered changed, and delivered those that arrived.
	changed            int64
	sampled, delivered int
}

type sentPacket struct {
	at      time.Duration
	arrived bool
}

const (
	// maxInFlight is more than the pipe's window fills.
	maxInFlight = 128
	// The shortest gap makes 1.6 Mbit/s. At 20 Hz a receipt then covers three ticks' datagrams, so some can be lost.
	shortestGap, longestGap = time.Second / 320, time.Second / 4
	// sample is how many datagrams the rate is judged by.
	sample    = 8
	tailBytes = 16 << 10
	// leeway is for jitter and for the client's frame.
	leeway = 30 * time.Millisecond
)

func (s *stream) sentPacket(number int64) *sentPacket { return &s.packets[number%maxInFlight] }

// acknowledge takes a client's word on what it has.
func (s *stream) acknowledge(now time.Duration, receipt turns.Receipt) {
	for number := max(s.sent-maxInFlight, 0) + 1; number <= s.sent && receipt != 0; number++ {
		if f := s.sentPacket(number); !f.arrived && receipt.Has(number) {
			f.arrived, s.trip = true, max(now-f.at, s.trip-s.trip/8)
		}
	}
}

// settle takes what has gone unacknowledged for longer than expected as lost.
func (s *stream) settle(now, expected time.Duration) {
	timeout := max(expected, s.trip) + leeway
	for s.settled < s.sent && (s.sentPacket(s.settled+1).arrived || now-s.sentPacket(s.settled+1).at >= timeout) {
		if s.settled++; s.settled > s.changed {
			s.adjustRate(s.sentPacket(s.settled).arrived)
		}
	}
	s.pipe.Acknowledge(s.settled, func(number int64) bool { return s.sentPacket(number).arrived })
}

// adjustRate slows down to what the link delivers if it loses more than a lossy one would, and speeds up if it loses next to nothing.
func (s *stream) adjustRate(arrived bool) {
	if s.sampled++; arrived {
		s.delivered++
	}
	switch {
	case s.sampled < sample:
		return
	case s.delivered <= sample*5/8:
		s.gap, s.changed = min(max(s.gap, shortestGap)*sample/time.Duration(max(s.delivered, 1)), longestGap), s.sent
	case s.delivered >= sample-1:
		s.gap -= s.gap / 5
	}
	s.sampled, s.delivered = 0, 0
}

// write appends a datagram of at most so many bytes, and returns how often to send it: never, if none is due before a time.
func (s *stream) write(w *bitio.Writer, now, before time.Duration, room int) (copies int) {
	if s.next >= before || s.sent-s.settled == maxInFlight {
		return 0
	}
	turns.WriteStreamHead(w, s.sent+1)
	empty := w.Len() + 1
	if s.pipe.Write(w, s.sent+1, room-len(w.Bytes()), false); w.Len() == empty {
		return 0 // its window is full
	}
	// A loss near the end would cost a round trip with nothing else to send, so a link with room to spare gets that part twice.
	if copies = 1; s.gap <= shortestGap && s.pipe.Owed() < tailBytes {
		copies++
	}
	s.sent, s.next = s.sent+1, max(s.next, now)+time.Duration(copies)*max(s.gap, shortestGap)
	*s.sentPacket(s.sent) = sentPacket{at: now}
	return copies
}
