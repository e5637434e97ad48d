package snapshot

import (
	"cmp"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// Interest is what one client is to be sent.
type Interest struct {
	// Relevant must be as long as the history's Alive, and a subset of it.
	Relevant bitset.Set
	// Near goes ahead of the rest of its priority, and is repeated from when it enters until it is acknowledged.
	Near bitset.Set
	// Clean is set for a link that has lately lost nothing, on which no entity is repeated.
	Clean bool
	// Coarse is sent at the lower precision, if the encoder has a coarse step.
	Coarse bitset.Set
	// Urgent, if set, is asked when not all fits. It lists the entities that go ahead of all others, in order.
	Urgent func() []uint32
	// Player and Team unlock the components that are not for everyone. Zero unlocks nothing.
	Player, Team int32
	// Omniscient unlocks them all, for a recording.
	Omniscient bool
}

// A Report counts the entity updates of one packet.
type Report struct {
	Due, Deferred int
	// Urgent is how many of the urgent entities were not reached, counted from the end of their list.
	Urgent int
}

// A packet is the one being put together.
type packet struct {
	acks     *AckState
	interest Interest
	// reader is the interest's, but with no zero, which every public entry would match.
	reader   reader
	age      history.Tick
	detailed bool
	// These are the fine and the coarse cache of each. In a full snapshot the deltas are the full states.
	deltas, fullStates      [2]*encodingCache
	due, heldBack, removals bitset.Set
	// broughtAgo has, for each of the provisional entities, the age of its full state.
	provisional bitset.Set
	broughtAgo  []uint16
	// roster is the baseline's, if the packet goes through it.
	roster roster

	selection
	chosen chosen
	// Room for lists of indexes, and for a roster's slots and some of their places.
	indexes, uncoded []uint32
	slots            [maxRoster]slot
	places           [maxRoster]uint8
}

// leastRecordBits is the least room for each due entity with which it is worth coding them all, to see if they fit.
const leastRecordBits = 16

// Write appends the entities of the newest tick, keeping w within room bits in all.
func (a *AckState) Write(w *bitio.Writer, e *Encoder, interest Interest, room int) Report {
	written := a.written
	room -= e.dialect.offerBits()
	p := e.startPacket(a, interest)
	best := Complete
	if len(e.Priorities.Slow) > 0 && p.age > 0 && p.holdBack(e.waitingAfter(written)) {
		best = FirstOnly
	}
	due := p.due.Len()
	sent := sentPacket{tick: e.history.Now()}
	p.chosen.unreached = 0

	// Most packets hold all that is due, so try that first, with no thought of priority.
	before := *w
	if !a.crowded && due <= room/leastRecordBits {
		e.writeAll(w, best, &sent, due)
	}
	if w.Len() == before.Len() || w.Len() > room {
		w.Rewind(before)
		if a.crowded = e.writeSome(w, best, &sent, due, room) != Complete; a.crowded {
			sent.deferred, p.due = p.due, takeSpare(&e.spare)
		}
	}
	e.offerTable(w, &sent, room)
	if best != Complete {
		p.heldBack.Union(sent.deferred)
		if sent.deferred, p.heldBack = p.heldBack, sent.deferred; p.heldBack == nil {
			p.heldBack = takeSpare(&e.spare)
		}
	}
	a.addSent(sent, e)
	return Report{Due: due, Deferred: due - len(p.named), Urgent: p.chosen.unreached}
}

// writeAll goes through the baseline's roster, unless that turns out to cost more than it saves.
func (e *Encoder) writeAll(w *bitio.Writer, coverage Coverage, sent *sentPacket, due int) {
	p, before := &e.packet, *w
	if p.roster = p.usableRoster(); p.roster.paysOff(due) {
		e.writeHead(w, coverage, sent)
		if e.writeRecords(w, p.due, p.removals, true); p.roster.paysOff(p.fromRoster + len(p.removed)) {
			return
		}
		w.Rewind(before)
	}
	p.roster = nil
	e.writeHead(w, coverage, sent)
	e.writeRecords(w, p.due, p.removals, true)
}

// writeSome writes what fits, by priority, and leaves the rest in the packet's due entities.
func (e *Encoder) writeSome(w *bitio.Writer, best Coverage, sent *sentPacket, due, room int) Coverage {
	p, before := &e.packet, *w
	// Where many entities take turns, few of one packet's are in the next.
	if p.roster = p.usableRoster(); !p.roster.paysOff(due) || due >= 3*len(p.roster) {
		p.roster = nil
	}
	e.writeHead(w, Partial, sent)
	// A roster's skip codes must fit, and must not keep out a record that needs nearly all the room.
	if w.Len()+framing+escapeBits*len(p.roster) > room || p.acks.buckets[p.acks.hungriest()].starved > 1 {
		p.roster = nil
	}
	coverage := e.chooseByPriority(room - w.Len())
	w.Rewind(before)
	e.writeHead(w, min(coverage, best), sent)
	e.writeRecords(w, p.chosen.updates, p.chosen.removals, false)
	return coverage
}

func (e *Encoder) startPacket(a *AckState, interest Interest) *packet {
	if r := (rights{interest.Player, interest.Team, interest.Omniscient}); r != a.rights {
		a.changeRights(r)
	}
	e.precode()
	p := &e.packet
	player, team := cmp.Or(interest.Player, -1), cmp.Or(interest.Team, -1)
	p.acks, p.interest, p.reader, p.age, p.detailed = a, interest, reader{player, team}, a.Age(e), e.dialect.detailed()
	audience := schema.Everyone
	if interest.Omniscient {
		audience = schema.Owner
	}
	p.fullStates[fine], p.deltas[fine] = e.cache(regular(0, audience, fine)), e.cache(regular(p.age, audience, fine))
	p.fullStates[coarse], p.deltas[coarse] = p.fullStates[fine], p.deltas[fine]
	p.due.Resize(e.words())
	p.removals.Resize(e.words())
	a.findDue(e, p.due, p.removals, interest.Relevant, p.deltas[fine].changes)
	p.deltas[fine].secrets.addDue(p.due, interest.Relevant, player, team)
	if p.detailed {
		p.fullStates[coarse], p.deltas[coarse] = e.cache(regular(0, audience, coarse)), e.cache(regular(p.age, audience, coarse))
		a.setCoarse(e, p.due, interest.Coarse)
	}
	for _, used := range [...]*encodingCache{p.deltas[fine], p.deltas[coarse], p.fullStates[fine]} {
		used.sampled = true
	}
	e.findProvisional()
	return p
}

func (e *Encoder) writeHead(w *bitio.Writer, coverage Coverage, sent *sentPacket) {
	p := &e.packet
	if !w.Bool(coverage == Complete) {
		w.Bool(coverage == FirstOnly)
	}
	e.writeTables(w, sent)
	if e.dialect.Rosters && p.age > 0 {
		w.Bool(len(p.roster) > 0)
	}
}
