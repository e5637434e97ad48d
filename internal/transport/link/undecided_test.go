package link

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnUndecidedHelloGetsNoAnswerAndTheNextIsDecidedAfresh(t *testing.T) {
	decision := &Refusal{Reason: Undecided}
	r := newRig(t, func(c *GateConfig) {
		c.Admit = func(Hello) ([]byte, uint64, *Refusal) { return nil, 0, decision }
	})
	ticket := r.ticket()
	_, hello := r.dial(ticket)
	assert.Nil(t, r.receive(r.home, hello).Reply)
	assert.Zero(t, r.gate.Len())
	assert.EqualValues(t, 1, r.gate.Drops()[DropUndecided])
	decision = nil
	assert.Equal(t, Welcomed, r.answer(r.dial(ticket)).Kind)
}
