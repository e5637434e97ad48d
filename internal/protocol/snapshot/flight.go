package snapshot

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A flight is a packet that is neither acknowledged nor given up. It lists none of its deltas: whatever the
// client knows and the packet did not defer is up to date once it has arrived.
type flight struct {
	tick     history.Tick
	deferred bitset.Set // nil if the packet was complete
	notes    int32
	// outdated is set if its records were cut to what the client could see before a change of team.
	outdated bool
	books    [2]sentBook
}

// A sentBook is a version of one class's book. Version zero is none.
type sentBook struct {
	class   uint8
	version uint32
}

// A note is the index of an entity that a flight brought or removed, with a flag for which. With neither,
// the entity has since been withdrawn, and the flight says nothing of its successor.
type note uint32

const (
	arrivalFlag, removalFlag = 30, 31

	noteIndex note = 1<<arrivalFlag - 1
)

// launch notes what went out, and returns the number of entity updates.
func (f *Feed) launch(fl flight, p *packet) int {
	before, updates := len(f.notes), len(p.changed.picks)+len(p.special.picks)
	for _, record := range p.special.picks {
		index, k := record.index(), record.kind()
		if k > entered {
			continue
		}
		// Arrivals and removals come mixed, so a branch between them could not be predicted.
		h, arrival := &f.holdings[index>>6], uint64(k)<<(index&63)
		h.held, h.stale = h.held|arrival, h.stale&^arrival
		f.notes, updates = append(f.notes, note(index)|1<<removalFlag>>k), updates-int(entered-k)
	}
	fl.notes = int32(len(f.notes) - before)
	f.flights = append(f.flights, fl)
	return updates
}

// land drops the oldest n flights.
func (f *Feed) land(e *Encoder, n int) {
	if n == 0 {
		return
	}
	notes := 0
	for i := range f.flights[:n] {
		if notes += int(f.flights[i].notes); f.flights[i].deferred != nil {
			e.spare = append(e.spare, f.flights[i].deferred)
		}
	}
	f.flights, f.notes = slices.Delete(f.flights, 0, n), f.notes[:copy(f.notes, f.notes[notes:])]
}

func (e *Encoder) spareSet() (set bitset.Set) {
	if n := len(e.spare) - 1; n >= 0 {
		set, e.spare = e.spare[n], e.spare[:n]
	}
	return set
}

// Ack takes a client's acknowledgement. One that is old, repeated or made up does nothing.
func (f *Feed) Ack(e *Encoder, ack Ack) {
	f.expire(e)
	last := len(f.flights) - 1
	for last >= 0 && f.flights[last].tick != ack.Tick {
		last--
	}
	notes := f.notes
	for i := range f.flights[:last+1] {
		fl := &f.flights[i]
		if ack.Has(fl.tick, e.history.Rate) {
			f.advance(e, fl, notes[:fl.notes])
		}
		notes = notes[fl.notes:]
	}
	f.land(e, last+1)
}

// advance makes an acknowledged packet the baseline.
func (f *Feed) advance(e *Encoder, fl *flight, notes []note) {
	for _, n := range notes {
		h := &f.holdings[n&noteIndex>>6]
		h.known |= uint64(n>>arrivalFlag&1) << (n & 63)
		h.stale &^= uint64(n>>removalFlag) << (n & 63)
	}
	switch {
	case fl.outdated:
	case fl.deferred != nil:
		f.advancePartly(e, fl)
	default:
		for w := range f.holdings {
			f.holdings[w].atBase = f.holdings[w].known
		}
	}
	for _, book := range fl.books {
		if book.version != 0 {
			f.books[book.class] = book.version
		}
	}
	f.base, f.hasBase = fl.tick, true
}

// advancePartly leaves behind the deferred entities, unless they have not changed since the last baseline.
func (f *Feed) advancePartly(e *Encoder, fl *flight) {
	prefetch.Slice(fl.deferred)
	prefetch.Shared(f.holdings[min(len(f.holdings), earlyWords):])
	e.scratch.Reset(e.words())
	if f.hasBase {
		f.addChangesSeen(e.history, e.scratch, fl)
	}
	// The client knows nothing yet of indexes that the world has gained since.
	holdings, changes := f.holdings[:len(fl.deferred)], e.scratch[:len(fl.deferred)]
	for w, deferred := range fl.deferred {
		h := &holdings[w]
		lost := h.atBase & deferred & changes[w]
		h.atBase = h.known&^deferred | h.atBase&^lost
		for ; lost != 0; lost &= lost - 1 {
			f.fallBehind(e, uint32(w<<6+bits.TrailingZeros64(lost)))
		}
	}
}

// addChangesSeen finds which of a flight's deferred entities changed between the baseline and the flight. It leaves
// out what is a secret from the client, since the kind of the entity's next record would give that away.
func (f *Feed) addChangesSeen(h *history.History, changes bitset.Set, fl *flight) {
	for _, audience := range [...]schema.Audience{schema.Owner, schema.Team} {
		if !h.AddChangedFor(audience, changes, f.base, fl.tick) {
			continue
		}
		for w, deferred := range fl.deferred {
			for rest := changes[w] & deferred & f.holdings[w].atBase; rest != 0; rest &= rest - 1 {
				if index := uint32(w<<6 + bits.TrailingZeros64(rest)); f.rights.audience(h.Track(index).At(fl.tick)) < audience {
					changes.Remove(index)
				}
			}
		}
	}
	h.AddChangedFor(schema.Everyone, changes, f.base, fl.tick)
}
