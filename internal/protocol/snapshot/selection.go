package snapshot

import (
	"math/bits"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
)

// A selection is the records of a packet.
type selection struct {
	// Ready is the updates that have a slot, and left is the others and the removals. Both lose what finds a place in the roster.
	updates, ready, left bitset.Set
	special, changed     list
	// named is the packet's own roster, at full length. It begins with so many members of the baseline's.
	named      roster
	fromRoster int
	// arrived and removed are the indexes of the entered and the removed records.
	arrived, removed []uint32
	checksum         uint32
	// tableMisses counts the provisional deltas that had to do without the table of their own age, and missedClass is the last such class.
	tableMisses int
	missedClass uint8
	// later is room for the entries of the changed list.
	later []entry
}

// writeRecords writes some updates and removals: first those that the roster has a place for, and then the lists.
func (e *Encoder) writeRecords(w *bitio.Writer, updates, removals bitset.Set, fitOrders bool) {
	p := &e.packet
	p.updates, p.named, p.arrived, p.removed, p.checksum, p.tableMisses = updates, p.named[:0], p.arrived[:0], p.removed[:0], 0, 0
	e.findReady(removals)
	e.fetch(p.uncoded, p.age)
	e.writeRoster(w)
	p.fromRoster = len(p.named)
	if e.fillLists(); fitOrders {
		p.special.fitOrder()
		p.changed.fitOrder()
	}
	records, _ := e.records.Open(0)
	p.special.write(w, records, tagging{kinds: true, details: p.detailed})
	p.changed.write(w, records, tagging{details: p.detailed})
	w.Write(e.dialect.checksum(p.checksum), checksumBits)
}

// findReady finds the updates whose delta against the baseline is in a slot, and lists those that have no coded record.
func (e *Encoder) findReady(removals bitset.Set) {
	p, a := &e.packet, e.packet.acks
	words := len(p.updates)
	p.ready.Resize(words)
	p.left.Resize(words)
	ready, left, blocks, removals := p.ready[:words], p.left[:words], a.blocks[:words], removals[:words]
	deltas, fullStates := p.deltas[fine].blocks[:words], p.fullStates[fine].blocks[:words]
	p.uncoded = p.uncoded[:0]
	for w, updates := range p.updates {
		plain, slotted, coded := updates&blocks[w].atBase, deltas[w].slotted, fullStates[w].coded
		if p.detailed {
			far, coarseDeltas := a.details[w].coarse, &p.deltas[coarse].blocks[w]
			plain &^= a.details[w].unsure
			coarseDeltas.used |= plain & far
			deltas[w].used |= plain &^ far
			slotted, coded = slotted&^far|coarseDeltas.slotted&far, coded&^far|p.fullStates[coarse].blocks[w].coded&far
		} else {
			deltas[w].used |= plain
		}
		ready[w], left[w] = plain&slotted, updates&^(plain&slotted)|removals[w]
		for rest := plain&^slotted | updates&^plain&^coded; rest != 0; rest &= rest - 1 {
			p.uncoded = append(p.uncoded, uint32(w<<6+bits.TrailingZeros64(rest)))
		}
	}
}

// fillLists finds the records of all that the roster has left.
func (e *Encoder) fillLists() {
	p := &e.packet
	p.left.Union(p.ready)
	p.indexes = p.left.AppendTo(p.indexes[:0])
	p.special.handles, p.changed.handles, p.later = p.special.handles[:0], p.changed.handles[:0], p.later[:0]
	for _, index := range p.indexes {
		if !p.updates.Has(index) { // the removal of an index is left out if its next entity is in the packet
			p.special.handles, p.removed = append(p.special.handles, e.removal(index)), append(p.removed, index)
			continue
		}
		found := e.record(index)
		if found.handle.kind() == changed {
			p.later = append(p.later, found)
			continue
		}
		if p.name(found); found.handle.kind() == entered {
			p.arrived = append(p.arrived, index)
		}
		p.special.handles = append(p.special.handles, found.handle)
	}
	for _, found := range p.later {
		p.name(found)
		p.changed.handles = append(p.changed.handles, found.handle)
	}
}

// name adds a record to the packet's own roster, and to its checksum.
func (p *packet) name(found entry) {
	m := memberOf(found.handle.index(), found.handle.detail())
	if found.private {
		m |= private
	}
	p.named, p.checksum = append(p.named, m), p.checksum+found.hash
}
