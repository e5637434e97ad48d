package benchmark

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEventLedgerNoticesEachFault(t *testing.T) {
	for delivered, want := range map[string]NetReport{
		"abac":  {EventsSent: 4},
		"abc":   {EventsSent: 4, EventsLost: 1},
		"abbac": {EventsSent: 4, EventsDuplicated: 1},
		"abca":  {EventsSent: 4, EventsOutOfOrder: 1},
	} {
		var l eventLedger
		for _, key := range "abac" {
			l.send(string(key), true)
		}
		for _, key := range delivered {
			l.deliver(string(key))
		}
		var got NetReport
		l.report(&got)
		assert.Equal(t, want, got, delivered)
	}
}

func TestInputLedgerNoticesALostAndADoubledInput(t *testing.T) {
	l := inputLedger{applied: []uint8{0, 0, 1, 0, 2, 1}, after: 1, until: 6}
	var got NetReport
	l.report(&got)
	assert.Equal(t, NetReport{InputsSent: 5, InputsLost: 2, InputsAppliedTwice: 1}, got)
}
