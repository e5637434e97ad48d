package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A sharp turn brings dozens of entities into view, and to repeat each whole until it is acknowledged would fill every packet
// of a round trip. So a far one is sent whole once, and then as provisional deltas against that state. If the packet with it
// was lost, the client skips those, and the server sends it whole again when it hears of the loss. What is near, new, or
// takes the place of something that must go cannot wait for that, and is repeated.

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
	brought, notes := e.scratch[:len(p.due)], a.notes
	clear(brought)
	for i := range a.inFlight {
		sent := &a.inFlight[i]
		for _, n := range notes[:sent.notes] {
			if index := uint32(n & noteIndex); n>>arrivalFlag&1 != 0 {
				p.provisional.Put(index, !brought.Has(index) && !sent.outdated)
				brought.Add(index)
				p.broughtAgo[index] = uint16(e.tick - sent.tick)
			}
		}
		notes = notes[sent.notes:]
	}
	for w := range p.provisional {
		p.provisional[w] &= p.due[w] &^ (a.blocks[w].known | word(p.interest.Near, w) | word(e.Priorities.Ahead, w))
	}
	for index := range p.provisional.All() {
		track, ago := e.history.Track(index), history.Tick(p.broughtAgo[index])
		switch brought := e.tick - ago; {
		case track.Unbroken() >= brought:
			p.provisional.Remove(index)
		case a.has(index).unsure, a.blocks[index>>6].stale>>(index&63)&1 != 0:
		case track.Latest() <= brought, !e.cache(regular(ago, schema.Everyone, fine)).stale.Has(index) && e.audience(index) == schema.Everyone:
			p.due.Remove(index)
		}
	}
}
