package v1

import "github.com/retick/retick/internal/tick/stream"

// WithLevels says how many levels the game changes between, as the header of version 3 can. With any, each tick ends with their state.
func (s *Segment) WithLevels(levels int) *Segment {
	s.inputs.levels = levels
	return s
}

// WithLevels is as for a Segment.
func (d *Decoder) WithLevels(levels int) *Decoder {
	d.inputs.levels = levels
	return d
}

func (c *inputCoder) level(f *stream.RecordedFrame) {
	if c.levels == 0 {
		return
	}
	l := &f.Level
	number(&c.codec, &l.Current, 0)
	number(&c.codec, &l.Next, 0)
	number(&c.codec, &l.Switches, 0)
	c.refuse(l.Current >= 0 && l.Current < c.levels && l.Next >= 0 && l.Next <= c.levels)
	for i := range f.Shots {
		f.Shots[i].Level = l.Current
	}
}
