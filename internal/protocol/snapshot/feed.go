package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
)

// A Feed is what the server knows of one client's copy of the world. It outlives a connection, so a
// client that returns is told exactly what it missed. The zero value is a client that has nothing.
type Feed struct {
	base    history.Tick // the newest snapshot that the client acknowledged
	written history.Tick
	rights  rights // the client's, when it was last written to
	hasBase bool
	crowded bool
	// own is the last entity that it got as its owner, and so is likely to again.
	own uint32

	holdings []holding
	flights  []flight
	notes    []note // of all flights, in order
	behind   *[behindSize]behind
	books    [bookClasses]uint32
	lanes    [laneCount]laneState
}

// A holding is what a client has of 64 indexes, a bit for each.
type holding struct {
	held   uint64 // sent since they last became relevant
	known  uint64 // and acknowledged
	atBase uint64 // and with a state at base that the client has
	stale  uint64 // what the client must drop, until it acknowledges that
}

type standing struct{ known, atBase bool }

func (f *Feed) has(index uint32) standing {
	h := &f.holdings[index>>6]
	return standing{h.known>>(index&63)&1 != 0, h.atBase>>(index&63)&1 != 0}
}

// earlyWords is how much of a set is asked for some clients ahead. Any more would be gone again before its turn.
const earlyWords = 128

// There is room for a few packets full of arrivals, so that the lists need not grow during play.
const (
	usualFlights = 8
	usualNotes   = 1024
)

// Prefetch asks for the memory that Ack and Write will need.
func (f *Feed) Prefetch() {
	prefetch.Slice(f.holdings[:min(len(f.holdings), earlyWords)])
	prefetch.Slice(f.flights[:min(len(f.flights)+1, cap(f.flights), 8)])
	prefetch.Slice(f.notes[:min(len(f.notes)+16, cap(f.notes), 256)])
}

// behind remembers the last state in common for an entity that changed and then did not fit. The
// table is small and forgets on a collision, which only costs a whole record in place of a delta.
type behind struct {
	indexPlusOne uint32
	tick         uint32
}

const behindSize = 512

// Resync forgets every baseline, so that the next packets are a full snapshot.
func (f *Feed) Resync() {
	f.hasBase, f.flights, f.notes, f.books = false, f.flights[:0], f.notes[:0], [bookClasses]uint32{}
	f.forgetStates()
}

// changeRights forgets the states in common, which were cut to what the client could see, say in its old team.
// The baseline's tick stays, since the update's head has already named it.
func (f *Feed) changeRights(r rights) {
	f.rights = r
	f.forgetStates()
	for i := range f.flights {
		f.flights[i].outdated = true
	}
}

func (f *Feed) forgetStates() {
	for w := range f.holdings {
		f.holdings[w].atBase = 0
	}
	if f.behind != nil {
		clear(f.behind[:])
	}
}

// Age is how many ticks old the next packet's baseline is, or zero if it is a full snapshot.
func (f *Feed) Age(e *Encoder) history.Tick {
	f.expire(e)
	if !f.hasBase {
		return 0
	}
	return e.history.Now() - f.base
}

func (f *Feed) expire(e *Encoder) {
	oldest := e.history.Oldest()
	if f.hasBase && f.base < oldest {
		// Packets in flight stay: the client may yet acknowledge one, and they are all of use.
		f.hasBase = false
		f.forgetStates()
	}
	old := 0
	for old < len(f.flights) && f.flights[old].tick < oldest {
		old++
	}
	f.land(e, old)
}

func (f *Feed) fallBehind(e *Encoder, index uint32) {
	if f.behind == nil {
		// The tables are made in batches, since in a large session now one client needs its first and now another.
		if len(e.tables) == 0 {
			e.tables = make([][behindSize]behind, 8)
		}
		f.behind, e.tables = &e.tables[0], e.tables[1:]
	}
	f.behind[index%behindSize] = behind{index + 1, uint32(f.base)}
}

// olderAge is the age of the last state in common with an entity that is not at the baseline, or zero.
func (f *Feed) olderAge(h *history.History, index uint32) history.Tick {
	if f.behind == nil || !f.hasBase || f.behind[index%behindSize].indexPlusOne != index+1 {
		return 0
	}
	if tick := history.Expand(f.behind[index%behindSize].tick, h.Now()); tick >= h.Oldest() && tick < f.base {
		return h.Now() - tick
	}
	return 0
}

// findDue fills due with the relevant entities that have changed since the baseline, or that the client lacks
// at it. On the way it withdraws what the client holds but may not keep: entities that ended or are no longer
// relevant. Whatever comes to such an index next starts from nothing.
func (f *Feed) findDue(e *Encoder, due, relevant, changes bitset.Set) {
	if missing := len(due) - len(f.holdings); missing > 0 {
		f.holdings = append(f.holdings, make([]holding, missing)...)
		f.notes, f.flights = slices.Grow(f.notes, max(usualNotes-len(f.notes), 0)), slices.Grow(f.flights, max(usualFlights-len(f.flights), 0))
	}
	prefetch.Shared(relevant[min(len(relevant), earlyWords):])
	e.scratch.Resize(len(due))
	ended, withdrawn, holdings := e.endedAfter(f.written)[:len(due)], e.scratch[:len(due)], f.holdings[:len(due)]
	relevant, changes, f.written = relevant[:len(due)], changes[:len(due)], e.history.Now()
	var anyGone uint64
	for w := range due {
		h := &holdings[w]
		gone := h.held & (ended[w] | ^relevant[w])
		*h = holding{h.held &^ gone, h.known &^ gone, h.atBase &^ gone, h.stale | gone}
		due[w], withdrawn[w], anyGone = relevant[w]&(changes[w]|^h.atBase), gone, anyGone|gone
	}
	if anyGone == 0 {
		return
	}
	for i, n := range f.notes {
		gone := note(withdrawn[n&noteIndex>>6] >> (n & 63) & 1)
		f.notes[i] = n &^ (-gone << arrivalFlag)
	}
}
