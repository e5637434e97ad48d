package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
)

// An AckState is what the server knows of one client's copy of the world. It outlives a connection, so a
// client that returns is told exactly what it missed. The zero value is a client that has nothing.
type AckState struct {
	base    history.Tick // the newest snapshot that the client acknowledged
	written history.Tick
	rights  rights // the client's, when it was last written to
	hasBase bool
	crowded bool

	blocks  []ackBlock
	details []detailBlock // empty in a game that sends all at full precision
	// roster is the baseline's.
	roster       roster
	spareRosters []roster
	inFlight     []sentPacket
	notes        []note // of all the packets in flight, in order
	behind       *[behindSize]behind
	tables       [tableClasses]uint32
	// tableMisses counts the provisional deltas that had to do without the table of their own age, since the last offer.
	tableMisses int
	buckets     [bucketCount]bucketState
}

// An ackBlock is what a client has of 64 indexes, a bit for each.
type ackBlock struct {
	held   uint64 // sent since they last became relevant
	known  uint64 // and acknowledged
	atBase uint64 // and with a state at base that the client has
	// stale is what the client must drop, until it acknowledges that or what was sent in its place.
	stale uint64
}

type ackStatus struct {
	known, atBase, unsure bool
	detail                detail
}

func (a *AckState) has(index uint32) ackStatus {
	h, place := &a.blocks[index>>6], index&63
	status := ackStatus{known: h.known>>place&1 != 0, atBase: h.atBase>>place&1 != 0}
	if len(a.details) > 0 {
		d := &a.details[index>>6]
		// An entity that is unsure and not coarse has just come near, and is refined.
		status.unsure, status.detail = d.unsure>>place&1 != 0, detail(d.coarse>>place&1)+refined*detail(d.unsure&^d.coarse>>place&1)
	}
	return status
}

// Acknowledged is the w'th word of the set of entities that the client is known to have as of the baseline.
func (a *AckState) Acknowledged(w int) uint64 {
	if w >= len(a.blocks) {
		return 0
	}
	return a.blocks[w].atBase
}

// There is room for a few packets full of arrivals, so that the lists need not grow during play.
const (
	usualInFlight = 8
	usualNotes    = 1024
)

// Prefetch asks for the memory that Ack and Write will need.
func (a *AckState) Prefetch() {
	prefetch.Slice(a.blocks[:min(len(a.blocks), prefetch.MostWords)])
	prefetch.Slice(a.details[:min(len(a.details), prefetch.MostWords)])
	prefetch.Slice(a.inFlight[:min(len(a.inFlight)+1, cap(a.inFlight), 8)])
	prefetch.Slice(a.notes[:min(len(a.notes)+16, cap(a.notes), 256)])
}

// PrefetchRosters follows Prefetch, and asks for the one that is likely to be the next baseline's, and the one that
// will then be written over.
func (a *AckState) PrefetchRosters() {
	if prefetch.Slice(a.roster); len(a.inFlight) > 0 {
		prefetch.Slice(a.inFlight[0].roster)
	}
}

// behind remembers the last state in common for an entity that changed and then did not fit. The
// table is small and forgets on a collision, which only costs a full state in place of a delta.
type behind struct {
	indexPlusOne uint32
	tick         uint32
}

const behindSize = 512

// Resync forgets every baseline, so that the next packets are a full snapshot.
func (a *AckState) Resync() {
	a.hasBase, a.inFlight, a.notes, a.tables = false, a.inFlight[:0], a.notes[:0], [tableClasses]uint32{}
	a.forgetStates()
}

// changeRights forgets the states in common, which were cut to what the client could see, say in its old team.
// The baseline's tick stays, since the update's head has already named it.
func (a *AckState) changeRights(r rights) {
	a.rights = r
	a.forgetStates()
	for i := range a.inFlight {
		a.inFlight[i].outdated = true
	}
}

func (a *AckState) forgetStates() {
	for w := range a.blocks {
		a.blocks[w].atBase = 0
	}
	if a.behind != nil {
		clear(a.behind[:])
	}
}

// Age is how many ticks old the next packet's baseline is, or zero if it is a full snapshot.
func (a *AckState) Age(e *Encoder) history.Tick {
	a.expire(e)
	if !a.hasBase {
		return 0
	}
	return e.history.Now() - a.base
}

func (a *AckState) expire(e *Encoder) {
	oldest := e.history.Oldest()
	if a.hasBase && a.base < oldest {
		// Packets in flight stay: the client may yet acknowledge one, and they are all of use.
		a.hasBase = false
		a.forgetStates()
	}
	old := 0
	for old < len(a.inFlight) && a.inFlight[old].tick < oldest {
		old++
	}
	a.retire(e, old)
}

func (a *AckState) fallBehind(e *Encoder, index uint32) {
	if a.behind == nil {
		// The tables are made in batches, since in a large session now one client needs its first and now another.
		if len(e.spareBehind) == 0 {
			e.spareBehind = make([][behindSize]behind, 8)
		}
		a.behind, e.spareBehind = &e.spareBehind[0], e.spareBehind[1:]
	}
	a.behind[index%behindSize] = behind{index + 1, uint32(a.base)}
}

// olderAge is the age of the last state in common with an entity that is not at the baseline, or zero.
func (a *AckState) olderAge(h *history.History, index uint32) history.Tick {
	if a.behind == nil || !a.hasBase || a.behind[index%behindSize].indexPlusOne != index+1 {
		return 0
	}
	if tick := history.Expand(a.behind[index%behindSize].tick, h.Now()); tick >= h.Oldest() && tick < a.base {
		return h.Now() - tick
	}
	return 0
}

// findDue fills due with the relevant entities that have changed since the baseline, or that the client lacks
// at it. On the way it withdraws what the client holds but may not keep: entities that ended or are no longer
// relevant. Those are the removals. Whatever comes to such an index next starts from nothing.
func (a *AckState) findDue(e *Encoder, due, removals, relevant, changes bitset.Set) {
	if missing := len(due) - len(a.blocks); missing > 0 {
		a.blocks = append(a.blocks, make([]ackBlock, missing)...)
		a.notes, a.inFlight = slices.Grow(a.notes, max(min(64*len(due), usualNotes)-len(a.notes), 0)), slices.Grow(a.inFlight, max(usualInFlight-len(a.inFlight), 0))
	}
	e.scratch.Resize(len(due))
	ended, withdrawn, blocks := e.endedAfter(a.written)[:len(due)], e.scratch[:len(due)], a.blocks[:len(due)]
	removals, relevant, changes, a.written = removals[:len(due)], relevant[:len(due)], changes[:len(due)], e.history.Now()
	var anyGone uint64
	for w := range due {
		h := &blocks[w]
		gone := h.held & (ended[w] | ^relevant[w])
		h.held, h.known, h.atBase, h.stale = h.held&^gone, h.known&^gone, h.atBase&^gone, h.stale|gone
		due[w], removals[w], withdrawn[w], anyGone = relevant[w]&(changes[w]|^h.atBase), h.stale&^h.held, gone, anyGone|gone
	}
	if anyGone != 0 {
		a.voidNotes(withdrawn, ^noteIndex)
	}
}

// voidNotes takes some flags out of the notes about a set of indexes.
func (a *AckState) voidNotes(indexes bitset.Set, flags note) {
	for i, n := range a.notes {
		a.notes[i] = n &^ (-note(indexes[n&noteIndex>>6]>>(n&63)&1) & flags)
	}
}
