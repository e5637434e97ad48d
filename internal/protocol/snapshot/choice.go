package snapshot

import "github.com/retick/retick/internal/state/schema"

// removalBytes is the records that every tick starts with. A removal has one bit of its own: whether the entity
// lives on out of sight. The first byte holds a zero for it, and the second a one.
const removalBytes = 2

func removalOf(index uint32, withheld int) recordHandle {
	return makeHandle(index, removed, fine, withheld, 1)
}

// withheld is one for an entity that lives on out of sight, and otherwise zero.
func (e *Encoder) withheld(index uint32) int {
	return int((e.history.Alive()[index>>6] &^ e.packet.interest.Relevant[index>>6]) >> (index & 63) & 1)
}

func (e *Encoder) removal(index uint32) recordHandle { return removalOf(index, e.withheld(index)) }

// record chooses the smallest record of an entity that this client can read.
func (e *Encoder) record(index uint32) entry {
	p := &e.packet
	has := p.acks.has(index)
	switch {
	case has.atBase && has.detail != refined:
		return e.forReader(p.deltas[has.detail], index)
	case has.atBase:
		return e.irregular(index, regular(p.age, 0, refined))
	case p.provisional.Has(index):
		return e.provisionalRecord(index, has.detail)
	case !has.known:
		found := e.forReader(p.fullStates[has.detail.precision()], index)
		found.handle = found.handle.as(entered)
		return found
	}
	c := coding{age: int32(p.acks.olderAge(e.history, index)), tableAge: int32(p.age), detail: has.detail}
	if c.age == 0 {
		return e.forReader(p.fullStates[has.detail.precision()], index)
	}
	found := e.irregular(index, c)
	found.handle = e.withHead(found.handle, deltaHead{coding: c})
	return found
}

// forReader chooses a cache's public record, or one with more in it for a client that may see more.
func (e *Encoder) forReader(public *encodingCache, index uint32) entry {
	me, found, c := e.packet.reader, e.cached(public, index), public.coding
	switch {
	case found.reader.player == me.player:
		c.audience = schema.Owner
	case found.reader.team == me.team:
		c.audience = schema.Team
	default:
		return *found
	}
	return *e.cached(e.cache(c), index)
}

// audience is the one that the packet's client belongs to, for an entity.
func (e *Encoder) audience(index uint32) schema.Audience {
	return e.packet.acks.rights.audience(e.history.Track(index).Newest())
}
