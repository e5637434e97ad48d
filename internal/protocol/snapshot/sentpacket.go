package snapshot

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A sentPacket is neither acknowledged nor given up. It lists none of its deltas: whatever the
// client knows and the packet did not defer is up to date once it has arrived.
type sentPacket struct {
	tick     history.Tick
	deferred bitset.Set // nil if the packet was complete
	roster   roster
	// Of its notes, the arrivals come first.
	notes, arrivals int32
	// outdated is set if its records were cut to what the client could see before a change of team.
	outdated bool
	tables   [4]sentTable
}

// A note is the index of an entity that a packet brought, removed or gave a new precision, with a flag for which.
// The flag is cleared when a later change overtakes that one, so that acknowledging the packet no longer settles it.
type note uint32

const (
	detailFlag, arrivalFlag, removalFlag = 29, 30, 31

	noteIndex note = 1<<detailFlag - 1
)

// addSent notes what went out.
func (a *AckState) addSent(sent sentPacket, e *Encoder) {
	p, before := &e.packet, len(a.notes)
	for _, index := range p.arrived {
		// If it was sent before, the client may have that older copy after all.
		h, bit := &a.blocks[index>>6], uint64(1)<<(index&63)
		h.held, h.stale = h.held|bit, h.stale|h.held&bit
		a.notes = append(a.notes, note(index)|1<<arrivalFlag)
	}
	for _, index := range p.removed {
		a.notes = append(a.notes, note(index)|1<<removalFlag)
	}
	for w := range a.details {
		for rest := a.details[w].unsure &^ word(sent.deferred, w); rest != 0; rest &= rest - 1 {
			a.notes = append(a.notes, note(w<<6+bits.TrailingZeros64(rest))|1<<detailFlag)
		}
	}
	if e.dialect.Rosters {
		named := p.named[:min(len(p.named), maxRoster)]
		if sent.roster = takeSpare(&a.spareRosters)[:0]; cap(sent.roster) < len(named) {
			sent.roster = make(roster, 0, min(3*len(named), maxRoster)) // with room for a sharp turn
		}
		sent.roster = append(sent.roster, named...)
	}
	sent.notes, sent.arrivals = int32(len(a.notes)-before), int32(len(p.arrived))
	a.inFlight = append(a.inFlight, sent)
}

// retire drops the oldest n packets in flight.
func (a *AckState) retire(e *Encoder, n int) {
	if n == 0 {
		return
	}
	notes := 0
	for i := range a.inFlight[:n] {
		sent := &a.inFlight[i]
		if notes += int(sent.notes); sent.deferred != nil {
			e.spare = append(e.spare, sent.deferred)
		}
		if sent.roster != nil {
			a.spareRosters = append(a.spareRosters, sent.roster)
		}
	}
	a.inFlight, a.notes = slices.Delete(a.inFlight, 0, n), a.notes[:copy(a.notes, a.notes[notes:])]
}

// takeSpare returns the last of some slices, or nil.
func takeSpare[T any](spares *[]T) (spare T) {
	if n := len(*spares) - 1; n >= 0 {
		spare, *spares = (*spares)[n], (*spares)[:n]
	}
	return spare
}

// Ack takes a client's acknowledgement. One that is old, repeated or made up does nothing.
func (a *AckState) Ack(e *Encoder, ack Ack) {
	a.expire(e)
	last := len(a.inFlight) - 1
	for last >= 0 && a.inFlight[last].tick != ack.Tick {
		last--
	}
	notes := a.notes
	for i := range a.inFlight[:last+1] {
		sent := &a.inFlight[i]
		if ack.Has(sent.tick, e.history.Rate) {
			a.advance(e, sent, notes[:sent.notes])
		}
		notes = notes[sent.notes:]
	}
	a.retire(e, last+1)
}

// advance makes an acknowledged packet the baseline.
func (a *AckState) advance(e *Encoder, sent *sentPacket, notes []note) {
	for _, n := range notes {
		h := &a.blocks[n&noteIndex>>6]
		h.known |= uint64(n>>arrivalFlag&1) << (n & 63)
		h.stale &^= uint64((n>>removalFlag|n>>arrivalFlag)&1) << (n & 63)
		if n>>detailFlag&1 != 0 {
			a.details[n&noteIndex>>6].unsure &^= 1 << (n & 63)
		}
	}
	switch {
	case sent.outdated:
	case sent.deferred != nil:
		a.advancePartly(e, sent)
	default:
		for w := range a.blocks {
			a.blocks[w].atBase = a.blocks[w].known
		}
	}
	for _, table := range sent.tables {
		if table.version != 0 {
			a.tables[table.class] = table.version
		}
	}
	a.base, a.hasBase, a.roster, sent.roster = sent.tick, true, sent.roster, a.roster
}

// advancePartly leaves behind the deferred entities, unless they have not changed since the last baseline.
func (a *AckState) advancePartly(e *Encoder, sent *sentPacket) {
	e.scratch.Reset(e.words())
	if a.hasBase {
		a.addChangesSeen(e.history, e.scratch, sent)
	}
	// The client knows nothing yet of indexes that the world has gained since.
	blocks, changes := a.blocks[:len(sent.deferred)], e.scratch[:len(sent.deferred)]
	for w, deferred := range sent.deferred {
		h := &blocks[w]
		lost := h.atBase & deferred & changes[w]
		h.atBase = h.known&^deferred | h.atBase&^lost
		for ; lost != 0; lost &= lost - 1 {
			a.fallBehind(e, uint32(w<<6+bits.TrailingZeros64(lost)))
		}
	}
}

// addChangesSeen finds which of a packet's deferred entities changed between the baseline and the packet. It leaves
// out what is a secret from the client, since the kind of the entity's next record would give that away.
func (a *AckState) addChangesSeen(h *history.History, changes bitset.Set, sent *sentPacket) {
	for _, audience := range [...]schema.Audience{schema.Owner, schema.Team} {
		if !h.AddChangedFor(audience, changes, a.base, sent.tick) {
			continue
		}
		for w, deferred := range sent.deferred {
			for rest := changes[w] & deferred & a.blocks[w].atBase; rest != 0; rest &= rest - 1 {
				if index := uint32(w<<6 + bits.TrailingZeros64(rest)); a.rights.audience(h.Track(index).At(sent.tick)) < audience {
					changes.Remove(index)
				}
			}
		}
	}
	h.AddChangedFor(schema.Everyone, changes, a.base, sent.tick)
}
