package v1

import (
	"slices"

	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/stream"
)

// instantBits is how finely a version-1 file divides a tick: into 1,024 instants.
const instantBits = 10

// An inputCoder codes all of a frame but its entities. What it remembers from tick to tick ends with the segment.
type inputCoder struct {
	codec
	rate       history.Rate
	version    int
	hasBackend bool
	levels     int
	schema     *schema.Schema
	// inputWords is the length of a move's input, and commands and messages hold the words of each type.
	inputWords         int
	commands, messages [][]word

	tick       history.Tick
	viewpoints []stream.Viewpoint
	lastMoves  map[wire.PlayerID]*lastMove
	lastShot   uint64
	words      []int32 // of the frame that was last read
}

// lastMove is what a player's next move is coded against.
type lastMove struct {
	number int64
	input  []int32
}

func newInputCoder(s *schema.Schema, rate history.Rate, version int) inputCoder {
	return inputCoder{
		codec: codec{numbers: map[string]int{}}, schema: s, rate: rate, version: version, lastMoves: map[wire.PlayerID]*lastMove{},
		inputWords: len(slices.Concat(wordsOfEach(s.Inputs)...)), commands: wordsOfEach(s.Commands), messages: wordsOfEach(s.Messages),
	}
}

func (c *inputCoder) restart() {
	c.codec.restart()
	c.viewpoints, c.lastShot = c.viewpoints[:0], 0
	clear(c.lastMoves)
}

func (c *inputCoder) frame(f *stream.RecordedFrame) {
	c.tick, c.words = f.Tick, c.words[:0]
	list(&c.codec, &f.Turn.Changes, c.change)
	var player wire.PlayerID
	list(&c.codec, &f.Turn.Moves, func(m *game.Move) {
		number(&c.codec, &m.Player, player)
		player = m.Player
		c.move(m)
	})
	c.messageList(&f.Turn.Commands, c.commands, c.schema.Commands)
	c.messageList(&f.Turn.Messages, c.messages, c.schema.Messages)
	list(&c.codec, &f.Events, func(e *stream.Event) {
		number(&c.codec, &e.To, 0)
		number(&c.codec, &e.About, 0)
		c.bytes(&e.Message)
	})
	if c.when(!slices.Equal(f.Viewpoints, c.viewpoints)) {
		list(&c.codec, &f.Viewpoints, func(v *stream.Viewpoint) {
			number(&c.codec, &v.Player, 0)
			number(&c.codec, &v.Entity, 0)
		})
		c.viewpoints = append(c.viewpoints[:0], f.Viewpoints...)
	}
	f.Viewpoints = append(f.Viewpoints[:0], c.viewpoints...)
	list(&c.codec, &f.Shots, c.shot)
	list(&c.codec, &f.Links, c.link)
	c.backend(&f.Turn)
	c.level(f)
}

func (c *inputCoder) change(ch *game.Change) {
	number(&c.codec, &ch.Kind, 0)
	number(&c.codec, &ch.Player, 0)
	text(&c.codec, &ch.Account)
	text(&c.codec, &ch.Data)
	c.flag(&ch.Kicked)
}

func (c *inputCoder) move(m *game.Move) {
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
		c.words = append(c.words, last.input...)
		m.Input = c.words[len(c.words)-c.inputWords:]
	}
	for i := range last.input {
		number(&c.codec, &m.Input[i], last.input[i])
	}
	last.number = m.Number
	copy(last.input, m.Input)

	aim := &m.Aim
	c.renderTime(&aim.RenderTime)
	if c.when(aim.Clamp != "" || aim.Requested != aim.RenderTime.At) {
		number(&c.codec, &aim.Requested, aim.RenderTime.At)
		text(&c.codec, &aim.Clamp)
	} else {
		aim.Requested = aim.RenderTime.At
	}
	if c.flag(&aim.Placed) {
		c.vector(&aim.Origin)
	}
}

func (c *inputCoder) renderTime(v *history.RenderTime) {
	number(&c.codec, &v.At, history.Instant(c.tick<<instantBits))
	number(&c.codec, &v.From, history.Tick(v.At>>instantBits))
	number(&c.codec, &v.To, v.From+1)
	fade := v.From
	if number(&c.codec, &v.FadeWeight, 0); v.FadeWeight > 0 {
		number(&c.codec, &v.Fade, v.From)
		fade = v.Fade
	}
	// A query's work grows with the ticks that it spans, so those are held to twice the history that the server kept.
	kept := history.Tick(max(32, (8*c.rate.Hz+4)/5, 8*c.rate.Every))
	c.refuse(fade >= c.tick-2*kept && fade <= v.From && v.From <= v.To && v.To <= c.tick)
}

func (c *inputCoder) link(l *stream.Link) {
	number(&c.codec, &l.Player, 0)
	c.flag(&l.Connected)
	number(&c.codec, &l.RTT, 0)
	c.float(&l.Loss)
	number(&c.codec, &l.BytesPerSecond, 0)
}

// messageList codes a tick's commands, or its messages from outside: each is a player, one of the types, and
// that type's words, or a list of them if it has a bulk.
func (c *inputCoder) messageList(all *[]game.Message, types [][]word, declared []*schema.Type) {
	list(&c.codec, all, func(m *game.Message) {
		number(&c.codec, &m.Player, 0)
		number(&c.codec, &m.Type, 0)
		if c.refuse(m.Type >= 0 && m.Type < len(types)); c.reading() && c.r.Failed() {
			return
		}
		if len(declared[m.Type].Bulk) > 0 {
			list(&c.codec, &m.Words, func(w *int32) { number(&c.codec, w, 0) })
			return
		}
		if c.reading() {
			start := len(c.words)
			c.words = append(c.words, make([]int32, len(types[m.Type]))...)
			m.Words = c.words[start:]
			c.refuse(len(c.words) <= MaxSegmentWords)
		}
		for i := range m.Words {
			number(&c.codec, &m.Words[i], 0)
		}
	})
}
