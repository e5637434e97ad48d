package game

import (
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/checksum"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// Events is the reliable messages of one tick, each coded once for all who get it.
type Events struct {
	// All is in the order of sending.
	All       []Event
	tick      history.Tick
	messages  []byte
	witnesses []wire.PlayerID
	coder     bitio.Writer
}

// An Event is one message with its audience.
type Event struct {
	// To is the one player who gets it, or zero for all.
	To wire.PlayerID
	// About narrows all to those who see an entity, and Jumps is that entity's count of teleports at the sending.
	About ecs.Entity
	Jumps int32

	message, witnesses span
}

type span struct{ start, end int }

// begin drops the events of an earlier tick.
func (es *Events) begin(tick history.Tick) {
	if es.tick != tick {
		es.tick, es.All, es.messages, es.witnesses = tick, es.All[:0], es.messages[:0], es.witnesses[:0]
	}
}

// Message is an event's bytes.
func (es *Events) Message(e Event) []byte { return es.messages[e.message.start:e.message.end] }

// Witnesses lists in ascending order who gets an event about an entity.
func (es *Events) Witnesses(e Event) []wire.PlayerID {
	return es.witnesses[e.witnesses.start:e.witnesses.end]
}

// SetWitnesses replaces the witnesses of an event about an entity.
func (es *Events) SetWitnesses(e *Event, players []wire.PlayerID) {
	e.witnesses = span{len(es.witnesses), len(es.witnesses) + len(players)}
	es.witnesses = append(es.witnesses, players...)
}

// Reaches reports whether an event is for a player.
func (es *Events) Reaches(e Event, player wire.PlayerID) bool {
	if e.About == 0 {
		return e.To == 0 || e.To == player
	}
	_, found := slices.BinarySearch(es.Witnesses(e), player)
	return found
}

func (es *Events) copyFrom(from *Events) {
	es.tick, es.All = from.tick, append(es.All[:0], from.All...)
	es.messages, es.witnesses = append(es.messages[:0], from.messages...), append(es.witnesses[:0], from.witnesses...)
}

func (es *Events) sum(s *checksum.Sum) {
	s.AddBytes(es.messages)
	for _, e := range es.All {
		s.Add(uint64(e.To), uint64(e.About))
		for _, witness := range es.Witnesses(e) {
			s.Add(uint64(witness))
		}
	}
}

// Emit sends an event to a player, or with zero to all. On a client it does nothing.
func (g *Game) Emit(event int, value schema.Value, to wire.PlayerID) {
	if !g.config.Client {
		message := g.code(event, value)
		g.state.Events.All = append(g.state.Events.All, Event{To: to, message: message})
	}
}

// EmitIf sends an event to the players that a function chooses.
func (g *Game) EmitIf(event int, value schema.Value, chosen func(*Player) bool) {
	if g.config.Client {
		return
	}
	message := g.code(event, value)
	for _, p := range g.state.Players {
		if chosen(p) {
			g.state.Events.All = append(g.state.Events.All, Event{To: p.id, message: message})
		}
	}
}

// EmitAbout sends an event to those who see an entity. If the entity is then despawned or teleported, at the end of
// the tick those would be nobody, or the players at the wrong place. So the witnesses are taken now, and the relevance
// system takes them again only if the entity is still in the same life.
func (g *Game) EmitAbout(event int, value schema.Value, e ecs.Entity) {
	if g.replicated.Relevance == nil {
		return
	}
	es := &g.state.Events
	es.begin(g.openTick())
	start := len(es.witnesses)
	var layout *schema.Layout
	if es.witnesses, layout = g.replicated.Relevance.AppendWitnesses(es.witnesses, e); layout == nil {
		return
	}
	message := g.code(event, value)
	if layout.Public() {
		es.All = append(es.All, Event{About: e, Jumps: g.state.Marks.Jumps(e), message: message, witnesses: span{start, len(es.witnesses)}})
		return
	}
	// Spectators must not get it, so it is addressed to each player.
	for _, witness := range es.witnesses[start:] {
		es.All = append(es.All, Event{To: witness, message: message})
	}
}

// code writes an event's type, its tick and its words.
func (g *Game) code(event int, value schema.Value) span {
	if !g.rules.sealed {
		Fail("an event was sent during set-up, when there is nobody to get it; send it from a hook or a system")
	}
	es, t := &g.state.Events, g.rules.Schema.Events[event]
	es.begin(g.openTick())
	es.coder.Reset()
	es.coder.Count(uint32(event), 0)
	es.coder.Write(uint64(uint32(es.tick)), 32)
	t.WritePacked(&es.coder, g.pack(t, value))
	start := len(es.messages)
	es.messages = append(es.messages, es.coder.Bytes()...)
	return span{start, len(es.messages)}
}

// pack returns words that last until its next call.
func (g *Game) pack(t *schema.Type, value schema.Value) []int32 {
	var sanitized int
	g.words, sanitized = t.Pack(g.words[:0], value)
	g.state.Sanitized += uint64(sanitized)
	return g.words
}

// ReadEvent decodes a message, and appends its words. The tick is the one nearest to near.
func ReadEvent(s *schema.Schema, message []byte, near history.Tick, words []int32) (event int, tick history.Tick, all []int32, ok bool) {
	r := bitio.NewReader(message)
	number := r.Count(0)
	tick = history.Expand(uint32(r.Read(32)), near)
	all, ok = ReadEventWords(s, &r, number, words)
	return int(number), tick, all, ok
}

// ReadEventWords appends the words of an event whose type has been read.
func ReadEventWords(s *schema.Schema, r *bitio.Reader, number uint32, words []int32) (all []int32, ok bool) {
	if number >= uint32(len(s.Events)) {
		return words, false
	}
	if all = s.Events[number].ReadPacked(r, words); r.Failed() {
		return all[:len(words)], false
	}
	return all, true
}
