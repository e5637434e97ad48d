package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A sharp turn brings dozens of entities into view, and to repeat each whole until it is acknowledged would fill every packet
// of a round trip. So a far one is sent whole once, and then as provisional deltas against that state. If the packet with it
// was lost, the client skips those, and the server sends it whole again when it hears of the loss. What is near or new
// cannot wait for that, and is repeated unless the link is clean.

// findProvisional picks the due entities that exactly one packet in flight has brought. With two, an acknowledgement of one would
// not say whether the client could read a delta against the other. Those that have not changed since are no longer due.
func (e *Encoder) findProvisional() {
	p := &e.packet
	a := p.acks
	p.provisional.Reset(len(p.due))
	if p.age == 0 || len(a.notes) == 0 {
		return
	}
	p.broughtAgo = slices.Grow(p.broughtAgo[:0], e.history.Len())[:e.history.Len()]
	e.scratch.Reset(len(p.due))
	once, twice, notes := p.provisional, e.scratch[:len(p.provisional)], a.notes
	for i := range a.inFlight {
		sent := &a.inFlight[i]
		for _, n := range notes[:sent.arrivals] {
			index := n & noteIndex
			bit := uint64(n>>arrivalFlag&1) << (index & 63)
			if twice[index>>6] |= once[index>>6] & bit; sent.outdated {
				twice[index>>6] |= bit
			}
			// A note that was overtaken comes before the one that counts.
			once[index>>6], p.broughtAgo[index] = once[index>>6]|bit, uint16(e.tick-sent.tick)
		}
		notes = notes[sent.notes:]
	}
	due, blocks := p.due[:len(once)], a.blocks[:len(once)]
	for w := range once {
		once[w] &= due[w] &^ (twice[w] | blocks[w].known)
	}
	for w := 0; !p.interest.Clean && w < len(once); w++ {
		once[w] &^= word(p.interest.Near, w) | word(e.Priorities.Ahead, w)
	}
	p.indexes = once.AppendTo(p.indexes[:0])
	for _, index := range p.indexes {
		e.history.Prefetch(index)
	}
	for _, index := range p.indexes {
		e.checkProvisional(index)
	}
}

func (e *Encoder) checkProvisional(index uint32) {
	p := &e.packet
	track, ago := e.history.Track(index), history.Tick(p.broughtAgo[index])
	switch brought := e.tick - ago; {
	case track.Unbroken() >= brought && !p.interest.Clean:
		p.provisional.Remove(index)
	case p.acks.has(index).unsure:
	case p.acks.blocks[index>>6].stale>>(index&63)&1 != 0: // to skip the delta is also to drop what it replaces
	case track.Latest() <= brought:
		p.due.Remove(index)
	case e.cache(regular(ago, schema.Everyone, fine)).changes.Has(index): // which saves a look at its state
	case !e.cache(regular(ago, e.audience(index), fine)).changes.Has(index):
		p.due.Remove(index)
	}
}

// provisionalRecord is the very delta that clients with a baseline of its age get, if this one has their table. Otherwise it
// is coded again, in the packet's.
func (e *Encoder) provisionalRecord(index uint32, d detail) entry {
	p := &e.packet
	c := regular(history.Tick(p.broughtAgo[index]), p.deltas[fine].audience, d)
	var found entry
	if class := c.tableClass(); d != refined && e.tables[class].version != 0 && e.tables[class].version == p.acks.tables[class] {
		found = e.forReader(e.cache(c), index)
	} else {
		if e.tables[class].version != 0 && d != refined {
			p.tableMisses, p.missedClass = p.tableMisses+1, uint8(class)
		}
		c.tableAge = int32(p.age)
		found = e.irregular(index, c)
	}
	if found.handle.kind() != changed {
		found.handle = found.handle.as(entered)
		return found
	}
	// A client that skips it could not work its hash out.
	return entry{handle: e.withHead(found.handle, deltaHead{coding: c, provisional: true}), private: found.private}
}
