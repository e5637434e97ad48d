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

func TestCueLedgerPairsInEitherOrderAndNoticesEachFault(t *testing.T) {
	// Each letter is a tick, in which the cue is sent, played or cancelled.
	for story, want := range map[string]NetReport{
		"s.p....p.s": {EventsSent: 2},
		"p.c":        {},
		"p.sc.p":     {EventsSent: 1},
		"s.....sp":   {EventsSent: 2, EventsLost: 1},
		"psp":        {EventsSent: 1, EventsDuplicated: 1},
		"p.....s":    {EventsSent: 1, EventsLost: 1, EventsDuplicated: 1},
	} {
		l := cueLedger{leeway: 3}
		for tick, letter := range story {
			if note := map[rune]func(notedCue){'s': l.send, 'p': l.play, 'c': l.cancel}[letter]; note != nil {
				note(notedCue{moment: uint16(tick - 1), measured: true})
			}
		}
		var got NetReport
		l.report(&got)
		assert.Equal(t, want, got, story)
	}
}
