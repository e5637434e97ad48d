package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// An Event is a reliable message of this tick, coded once for all who get it.
type Event struct {
	// To is the one player who gets it, or zero for all.
	To wire.PlayerID
	// About narrows all to those who see an entity.
	About ecs.Entity
	witnessed
	start, end int
}

// Emit sends an event to a player, or with zero to all. On a client it does nothing.
func (g *Game) Emit(event int, value schema.Value, to wire.PlayerID) {
	if g.config.Client {
		return
	}
	coded := g.code(event, value)
	coded.To = to
	g.events = append(g.events, coded)
}

// EmitIf sends an event to the players that a function chooses.
func (g *Game) EmitIf(event int, value schema.Value, chosen func(*Player) bool) {
	if g.config.Client {
		return
	}
	coded := g.code(event, value)
	for _, p := range g.players {
		if coded.To = p.id; chosen(p) {
			g.events = append(g.events, coded)
		}
	}
}

// code writes an event's type, its tick and its words.
func (g *Game) code(event int, value schema.Value) Event {
	if !g.sealed {
		Fail("an event was sent during set-up, when there is nobody to get it; send it from a hook or a system")
	}
	g.clearSentEvents()
	t := g.schema.Events[event]
	g.cleaned += uint64(t.Quantize(value, g.words))
	start := g.outbox.Align()
	g.outbox.Count(uint32(event), 0)
	// It belongs to the next tick to be recorded, also when a test sends it between two.
	g.outbox.Write(uint64(uint32(g.history.Now()+1)), 32)
	schema.WriteFull(&g.outbox, t.Words, g.words)
	return Event{start: start, end: g.outbox.Align()}
}

func (g *Game) clearSentEvents() {
	if g.sent {
		g.events, g.witnesses, g.sent = g.events[:0], g.witnesses[:0], false
		g.outbox.Reset()
	}
}

// Events lists this tick's events in order.
func (g *Game) Events() []Event { return g.events }

// Message is an event's bytes.
func (g *Game) Message(e Event) []byte { return g.outbox.Bytes()[e.start:e.end] }

// ReadEvent decodes a message, and appends its words. The tick is the one nearest to near.
func ReadEvent(s *schema.Schema, message []byte, near history.Tick, words []int32) (event int, tick history.Tick, all []int32, ok bool) {
	r := bitio.NewReader(message)
	number := r.Count(0)
	tick = history.Expand(uint32(r.Read(32)), near)
	if number >= uint32(len(s.Events)) {
		return 0, 0, words, false
	}
	t, start := s.Events[number], len(words)
	words = append(words, make([]int32, len(t.Words))...)
	if schema.ReadFull(&r, t.Words, words[start:]); r.Failed() {
		return 0, 0, words[:start], false
	}
	return int(number), tick, words, true
}
