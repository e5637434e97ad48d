package snapshot

import (
	"cmp"
	"math/bits"
	"slices"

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
	// Coarse is sent at the lower precision, if the encoder has a coarse step.
	Coarse bitset.Set
	// Urgent, if set, is asked when not all fits. It lists the entities that go ahead of all others, in order.
	Urgent func() []uint32
	// Player and Team unlock the components that are not for everyone. Zero unlocks nothing. A team has 16 bits.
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
	deltas, fullStates [2]*encodingCache
	due, heldBack      bitset.Set
	// broughtAgo has, for each of the provisional entities, the age of its full state.
	provisional bitset.Set
	broughtAgo  []uint16

	special, changed list
	bits             int // of the selected records
	checksum         uint32
	unreached        int

	// Room for lists of indexes.
	plain, others, uncoded []uint32
	sorter                 sorter
	buckets                [bucketCount]bucket
	removals               bitset.Set
}

// hopefulBits is the least room for each due entity with which it is worth coding them all, to see if they fit.
const hopefulBits = 16

// Write appends the entities of the newest tick, keeping w within room bits in all.
func (a *AckState) Write(w *bitio.Writer, e *Encoder, interest Interest, room int) Report {
	written := a.written
	p := e.startPacket(a, interest)
	best := Complete
	if len(e.Priorities.Slow) > 0 && p.age > 0 && p.holdBack(e.waitingAfter(written)) {
		best = FirstOnly
	}
	due := p.due.Len()
	sent := sentPacket{tick: e.history.Now()}
	p.unreached = 0

	// Most packets hold all that is due, so try that first, with no thought of priority.
	before := *w
	if !a.crowded && due <= room/hopefulBits && e.selectAll() <= room-w.Len() {
		e.writeHead(w, best, &sent)
		e.writeLists(w)
	}
	if w.Len() == before.Len() || w.Len() > room {
		w.Rewind(before)
		e.writeHead(w, Partial, &sent)
		coverage := e.selectByPriority(room - w.Len())
		w.Rewind(before)
		e.writeHead(w, min(coverage, best), &sent)
		e.writeLists(w)
		if a.crowded = coverage != Complete; a.crowded {
			sent.deferred, p.due = p.due, e.spareSet()
		}
	}
	if best != Complete {
		p.heldBack.Union(sent.deferred)
		if sent.deferred, p.heldBack = p.heldBack, sent.deferred; p.heldBack == nil {
			p.heldBack = e.spareSet()
		}
	}
	return Report{Due: due, Deferred: due - a.addSent(sent, p), Urgent: p.unreached}
}

func (e *Encoder) startPacket(a *AckState, interest Interest) *packet {
	if r := (rights{interest.Player, interest.Team, interest.Omniscient}); r != a.rights {
		a.changeRights(r)
	}
	p := &e.packet
	player, team := cmp.Or(interest.Player, -1), cmp.Or(interest.Team, -1)
	p.acks, p.interest, p.reader, p.age, p.detailed = a, interest, readerOf(player, team), a.Age(e), e.models.detailed()
	audience := schema.Everyone
	if interest.Omniscient {
		audience = schema.Owner
	}
	p.fullStates[fine], p.deltas[fine] = e.cache(regular(0, audience, fine)), e.cache(regular(p.age, audience, fine))
	p.fullStates[coarse], p.deltas[coarse] = p.fullStates[fine], p.deltas[fine]
	p.due.Resize(e.words())
	a.findDue(e, p.due, interest.Relevant, p.deltas[fine].stale)
	for _, s := range p.deltas[fine].secrets {
		if (s.owner == player || s.team == team) && interest.Relevant.Has(s.index) {
			p.due.Add(s.index)
		}
	}
	if p.detailed {
		p.fullStates[coarse], p.deltas[coarse] = e.cache(regular(0, audience, coarse)), e.cache(regular(p.age, audience, coarse))
		a.setCoarse(e, p.due, interest.Coarse)
	}
	e.findProvisional()
	return p
}

func (p *packet) clear() {
	p.special.handles, p.changed.handles, p.bits, p.checksum = p.special.handles[:0], p.changed.handles[:0], 0, 0
}

func (p *packet) add(record recordHandle, hash uint32) {
	if record.kind() == changed {
		p.changed.handles = append(p.changed.handles, record)
	} else {
		p.special.handles = append(p.special.handles, record)
	}
	p.bits, p.checksum = p.bits+record.size(), p.checksum+hash
}

// selectAll takes everything, and returns the bits of the records.
func (e *Encoder) selectAll() int {
	p := &e.packet
	p.clear()
	e.listDue()
	e.fetch(p.uncoded, p.age)
	for _, index := range p.uncoded {
		if has := p.acks.has(index); has.atBase && has.detail != refined {
			e.cached(p.deltas[has.detail], index)
		}
	}
	for rest := p.selectShared(p.plain); len(rest) > 0; rest = p.selectShared(rest[1:]) {
		p.add(e.record(rest[0]))
	}
	ordered := len(p.special.handles) == 0
	for _, index := range p.others {
		if p.due.Has(index) {
			p.add(e.record(index))
		} else {
			p.add(e.removal(index), 0)
		}
	}
	if !ordered {
		p.sorter.sort(&p.special, len(p.due))
	}
	p.special.fitOrder()
	p.changed.fitOrder()
	return p.bits
}

// listDue turns the sets into lists, for loops with no branch on where the bits lie: the due entities that
// the client has at the baseline, the other due ones with the removals, and those of both that are not coded yet.
func (e *Encoder) listDue() {
	p := &e.packet
	plain, others, uncoded := p.plain[:0], p.others[:0], p.uncoded[:0]
	blocks := p.acks.blocks[:len(p.due)]
	for w, due := range p.due {
		h := &blocks[w]
		if due|h.stale == 0 {
			continue
		}
		plain = bitset.AppendWord(plain, w, due&h.atBase)
		for rest := due&^h.atBase | h.stale; rest != 0; rest &= rest - 1 {
			others = append(others, uint32(w<<6+bits.TrailingZeros64(rest)))
		}
		coded := func(caches *[2]*encodingCache) uint64 {
			return caches[fine].coded[w]&^h.coarse | caches[coarse].coded[w]&h.coarse
		}
		for rest := due & (h.atBase&^coded(&p.deltas) | ^h.atBase&^coded(&p.fullStates)); rest != 0; rest &= rest - 1 {
			uncoded = append(uncoded, uint32(w<<6+bits.TrailingZeros64(rest)))
		}
	}
	p.plain, p.others, p.uncoded = plain, others, uncoded
}

// selectShared is the loop that nearly every (client, entity) pair takes. It selects coded deltas that are the
// same for everyone, until it meets one that is not. It returns the indexes that are left.
func (p *packet) selectShared(indexes []uint32) []uint32 {
	entries, me := p.deltas[fine].entries, p.reader
	before := len(p.changed.handles)
	p.changed.handles = slices.Grow(p.changed.handles, len(indexes))
	into := p.changed.handles[before:][:len(indexes)]
	taken, size, checksum := 0, p.bits, p.checksum
	for ; taken < len(indexes); taken++ {
		index := indexes[taken]
		found := &entries[index]
		if p.detailed {
			d := p.acks.has(index).detail
			if d == refined {
				break
			}
			found = &p.deltas[d].entries[index]
		}
		if !found.suits(me) {
			break
		}
		into[taken], size, checksum = found.handle, size+found.handle.size(), checksum+found.hash
	}
	p.changed.handles, p.bits, p.checksum = p.changed.handles[:before+taken], size, checksum
	return indexes[taken:]
}

// removalBytes is the records that every tick starts with. A removal has one bit of its own: whether the entity
// lives on out of sight. The first byte holds a zero for it, and the second a one.
const removalBytes = 2

func (e *Encoder) removal(index uint32) recordHandle {
	withheld := (e.history.Alive()[index>>6] &^ e.packet.interest.Relevant[index>>6]) >> (index & 63) & 1
	return makeHandle(index, removed, int(withheld), 1)
}

// record chooses the smallest record of an entity that this client can read.
func (e *Encoder) record(index uint32) (recordHandle, uint32) {
	p := &e.packet
	has := p.acks.has(index)
	c, fullStates := regular(p.age, 0, has.detail), p.fullStates[has.detail.precision()]
	var found entry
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
func (e *Encoder) forReader(public *encodingCache, index uint32) entry {
	me, found, c := e.packet.reader, e.cached(public, index), public.coding
	if found.reader.player == me.player && e.audience(index) == schema.Owner {
		c.audience = schema.Owner
		return e.code(index, c)
	}
	if found.reader.team == me.team && e.packet.interest.Team != 0 {
		c.audience = schema.Team
		found = e.cached(e.cache(c), index)
	}
	return *found
}

// audience is the one that the packet's client belongs to, for an entity.
func (e *Encoder) audience(index uint32) schema.Audience {
	return e.packet.acks.rights.audience(e.history.Track(index).Newest())
}

func (e *Encoder) writeHead(w *bitio.Writer, coverage Coverage, sent *sentPacket) {
	p := &e.packet
	if !w.Bool(coverage == Complete) {
		w.Bool(coverage == FirstOnly)
	}
	// A table goes with every packet that uses it, until the client is known to have it at the baseline.
	for i, class := range tableClassesOf(p.age, p.detailed) {
		if class < 0 {
			continue
		}
		if table := &e.tables[class]; w.Bool(table.version != 0 && (p.age == 0 || p.acks.tables[class] != table.version)) {
			table.write(w)
			sent.tables[i] = sentTable{uint8(class), table.version}
		}
	}
}

func (e *Encoder) writeLists(w *bitio.Writer) {
	p := &e.packet
	records, _ := e.records.Open(8 * spliceBytes)
	p.special.write(w, records, p.bits, kindBits)
	p.changed.write(w, records, p.bits, 0)
	w.Write(fold(p.checksum), checksumBits)
}
