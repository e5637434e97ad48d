package recording

import (
	"slices"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

// causes codes all of a take but its entities. What it remembers from tick to tick ends with the segment.
type causes struct {
	codec
	schema     *schema.Schema
	rate       history.Rate
	inputWords int
	tick       history.Tick
	seats      []stream.Viewpoint
	lastMoves  map[wire.PlayerID]*lastMove
	lastShot   uint64
	inputs     []int32
}

// lastMove is what a player's next move is coded against.
type lastMove struct {
	number int64
	input  []int32
}

func newCauses(h *Header) causes {
	return causes{
		codec: codec{numbers: map[string]int{}}, schema: h.Schema, rate: h.Rate(), inputWords: h.inputWords(),
		lastMoves: map[wire.PlayerID]*lastMove{},
	}
}

func (c *causes) restart() {
	c.codec.restart()
	c.seats, c.lastShot = c.seats[:0], 0
	clear(c.lastMoves)
}

func (c *causes) take(t *stream.RecordedFrame) {
	c.tick, c.inputs = t.Tick, c.inputs[:0]
	list(&c.codec, &t.Turn.Changes, c.change)
	var player wire.PlayerID
	list(&c.codec, &t.Turn.Moves, func(m *game.Move) {
		number(&c.codec, &m.Player, player)
		player = m.Player
		c.move(m)
	})
	c.messages(&t.Turn.Commands, c.schema.Commands)
	c.messages(&t.Turn.Messages, c.schema.Messages)
	list(&c.codec, &t.Events, func(e *stream.Event) {
		number(&c.codec, &e.To, 0)
		number(&c.codec, &e.About, 0)
		c.bytes(&e.Message)
	})
	if c.when(!slices.Equal(t.Viewpoints, c.seats)) {
		list(&c.codec, &t.Viewpoints, func(s *stream.Viewpoint) {
			number(&c.codec, &s.Player, 0)
			number(&c.codec, &s.Entity, 0)
		})
		c.seats = append(c.seats[:0], t.Viewpoints...)
	}
	t.Viewpoints = append(t.Viewpoints[:0], c.seats...)
	list(&c.codec, &t.Shots, c.shot)
	list(&c.codec, &t.Links, c.link)
}

func (c *causes) change(ch *game.Change) {
	number(&c.codec, &ch.Kind, 0)
	number(&c.codec, &ch.Player, 0)
	text(&c.codec, &ch.Account)
	text(&c.codec, &ch.Data)
	c.flag(&ch.Kicked)
}

func (c *causes) move(m *game.Move) {
	last := c.lastMoves[m.Player]
	if last == nil {
		c.refuse(len(c.lastMoves) < maxItems)
		last = &lastMove{input: make([]int32, c.inputWords)}
		c.lastMoves[m.Player] = last
	}
	number(&c.codec, &m.Number, last.number+1)
	c.flag(&m.MadeUp)
	c.flag(&m.Unforeseen)
	if c.reading() {
		c.inputs = append(c.inputs, last.input...)
		m.Input = c.inputs[len(c.inputs)-c.inputWords:]
	}
	for i := range last.input {
		number(&c.codec, &m.Input[i], last.input[i])
	}
	last.number = m.Number
	copy(last.input, m.Input)

	aim := &m.Aim
	c.view(&aim.View)
	if c.when(aim.Clamp != "" || aim.Requested != aim.View.At) {
		number(&c.codec, &aim.Requested, aim.View.At)
		text(&c.codec, &aim.Clamp)
	} else {
		aim.Requested = aim.View.At
	}
	if c.flag(&aim.Placed) {
		c.vector(&aim.Origin)
	}
}

func (c *causes) view(v *history.View) {
	number(&c.codec, &v.At, c.tick.Instant())
	number(&c.codec, &v.From, v.At.Tick())
	number(&c.codec, &v.To, v.From+1)
	fade := v.From
	if number(&c.codec, &v.FadeWeight, 0); v.FadeWeight > 0 {
		number(&c.codec, &v.Fade, v.From)
		fade = v.Fade
	}
	// A query's work grows with the ticks that its view spans.
	c.refuse(fade >= c.tick-2*c.rate.Baselines() && fade <= v.From && v.From <= v.To && v.To <= c.tick)
}

func (c *causes) link(l *stream.Link) {
	number(&c.codec, &l.Player, 0)
	c.flag(&l.Connected)
	number(&c.codec, &l.RTT, 0)
	c.float(&l.Loss)
	number(&c.codec, &l.BytesPerSecond, 0)
}
