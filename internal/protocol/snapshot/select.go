package snapshot

import (
	"math/bits"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// selectRecords finds the records of some entities and removals, and gives each its place in the packet.
func (e *Encoder) selectRecords(updates, removals bitset.Set) {
	p := &e.packet
	p.updates, p.named, p.withheld, p.checksum = updates, p.named[:0], p.withheld[:0], 0
	p.special.handles, p.changed.handles = p.special.handles[:0], p.changed.handles[:0]
	e.findReady(removals)
	e.fetch(p.uncoded, p.age)
	e.selectRoster()
	p.indexes = p.indexes[:0]
	for w, left := range p.left {
		p.indexes = bitset.AppendWord(p.indexes, w, left)
	}
	for _, index := range p.indexes {
		record, hash := e.recordOrRemoval(index)
		l := p.listOf(record)
		l.handles, p.checksum = append(l.handles, record), p.checksum+hash
	}
	for _, handles := range [...][]recordHandle{p.special.handles, p.changed.handles} {
		for _, record := range handles {
			if record.kind() != removed {
				p.named = append(p.named, memberOf(record.index(), record.detail()))
			}
		}
	}
}

func (p *packet) listOf(record recordHandle) *list {
	if record.kind() == changed {
		return &p.changed
	}
	return &p.special
}

// findReady finds the updates whose delta against the baseline is coded already, and lists those that have no coded record.
func (e *Encoder) findReady(removals bitset.Set) {
	p, a := &e.packet, e.packet.acks
	words := len(p.updates)
	p.ready.Resize(words)
	p.left.Resize(words)
	ready, left, blocks, removals := p.ready[:words], p.left[:words], a.blocks[:words], removals[:words]
	deltas, fullStates := p.deltas[fine].blocks[:words], p.fullStates[fine].blocks[:words]
	p.uncoded = p.uncoded[:0]
	for w, updates := range p.updates {
		left[w] = updates | removals[w]
		plain, coded, codedWhole := updates&blocks[w].atBase, deltas[w].coded, fullStates[w].coded
		if p.detailed {
			far, coarseDeltas := a.details[w].coarse, &p.deltas[coarse].blocks[w]
			plain &^= a.details[w].unsure
			coarseDeltas.used |= plain & far
			deltas[w].used |= plain &^ far
			coded, codedWhole = coded&^far|coarseDeltas.coded&far, codedWhole&^far|p.fullStates[coarse].blocks[w].coded&far
		} else {
			deltas[w].used |= plain
		}
		ready[w] = plain & coded
		for rest := plain&^coded | updates&^plain&(^codedWhole|p.provisional[w]); rest != 0; rest &= rest - 1 {
			p.uncoded = append(p.uncoded, uint32(w<<6+bits.TrailingZeros64(rest)))
		}
	}
}

// The records that every tick starts with, each in a byte. A removal in a list has one bit of its own: whether the entity
// lives on out of sight.
const (
	fixedRecords = 0 | 1<<8 | skipCode<<(8*skipAt) | withheldCode<<(8*withheldAt)

	skipAt, withheldAt, fixedBytes = 2, 3, 4
)

func removalOf(index uint32, withheld int) recordHandle {
	return makeHandle(index, removed, fine, withheld, 1)
}

func (e *Encoder) removal(index uint32) recordHandle {
	return removalOf(index, int((e.history.Alive()[index>>6]&^e.packet.interest.Relevant[index>>6])>>(index&63)&1))
}

// recordOrRemoval leaves out the removal of an index whose next entity is in the packet too.
func (e *Encoder) recordOrRemoval(index uint32) (recordHandle, uint32) {
	if e.packet.updates.Has(index) {
		return e.record(index)
	}
	return e.removal(index), 0
}

// record chooses the smallest record of an entity that this client can read.
func (e *Encoder) record(index uint32) (recordHandle, uint32) {
	p := &e.packet
	has := p.acks.has(index)
	c, fullStates := regular(p.age, 0, has.detail), p.fullStates[has.detail.precision()]
	var found *entry
	switch {
	case has.atBase && has.detail != refined:
		found = e.forReader(p.deltas[has.detail], index)
	case has.atBase:
		found = e.irregular(index, c)
	case p.provisional.Has(index):
		c.age, c.provisional = int32(p.broughtAgo[index]), true
		found = e.irregular(index, c)
	case !has.known:
		found = e.forReader(fullStates, index)
	default:
		if c.age = int32(p.acks.olderAge(e.history, index)); c.age > 0 {
			found = e.irregular(index, c)
		} else {
			found = e.forReader(fullStates, index)
		}
	}
	if !has.known && found.handle.kind() == refreshed {
		return found.handle.as(entered), found.hash
	}
	return found.handle, found.hash
}

// forReader chooses a cache's public record, or one with more in it for a client that may see more. A team shares its
// records; an owner's has only one reader.
func (e *Encoder) forReader(public *encodingCache, index uint32) *entry {
	me, found, c := e.packet.reader, e.cached(public, index), public.coding
	if found.reader.player == me.player && e.audience(index) == schema.Owner {
		return e.irregular(index, c)
	}
	if found.reader.team == me.team && e.packet.interest.Team != 0 {
		c.audience = schema.Team
		found = e.cached(e.cache(c), index)
	}
	return found
}

// audience is the one that the packet's client belongs to, for an entity.
func (e *Encoder) audience(index uint32) schema.Audience {
	return e.packet.acks.rights.audience(e.history.Track(index).Newest())
}

// PrefetchOwn asks for the states that an entity's record for its owner will be coded from.
func (e *Encoder) PrefetchOwn(index uint32, base history.Tick) {
	if int(index) < e.history.Len() {
		e.history.Track(index).Prefetch(base)
	}
}
