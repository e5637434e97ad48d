package input

import (
	"time"

	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/history"
)

// sparseAcks notices a client that gets at most every second snapshot, as on a narrow link. It draws further behind, so its
// shots may use the whole rewind cap whatever its round trip. To feign that gains no more than to delay the acks does.
type sparseAcks struct {
	last history.Tick
	// run counts the acknowledged snapshots in a row whose predecessor the client lacked.
	run int
	// until is the tick up to which the client counts as one.
	until history.Tick
}

const (
	// sparseRun is longer than random loss makes one.
	sparseRun = 8
	// sparseHold is how long a client takes to shorten its view delay again.
	sparseHold = 10 * time.Second
)

func (s *sparseAcks) note(rate history.Rate, ack snapshot.Ack, now history.Tick) {
	if ack.Tick == s.last {
		return
	}
	if s.last, s.run = ack.Tick, s.run+1; ack.Has(ack.Tick-history.Tick(rate.Every), rate) {
		s.run = 0
	}
	if s.run >= sparseRun {
		s.until = now + rate.Ticks(sparseHold)
	}
}
