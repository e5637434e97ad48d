package v1

import "github.com/retick/retick/internal/game"

// WithBackend says whether each tick ends with replies and a cause of the end, as the header of version 2 can.
func (s *Segment) WithBackend(has bool) *Segment {
	s.inputs.hasBackend = has
	return s
}

// WithBackend is as for a Segment.
func (d *Decoder) WithBackend(has bool) *Decoder {
	d.inputs.hasBackend = has
	return d
}

func (c *inputCoder) backend(turn *game.Turn) {
	if !c.hasBackend {
		return
	}
	list(&c.codec, &turn.Replies, func(r *game.Reply) {
		number(&c.codec, &r.ID, 0)
		number(&c.codec, &r.Status, 0)
		c.refuse(r.Status > game.CallOpen && r.Status <= game.CallInterrupted)
		c.bytes(&r.Body)
	})
	number(&c.codec, &turn.End, 0)
	c.refuse(turn.End <= game.EndedByFailure)
}
