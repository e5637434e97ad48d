package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
)

// A game can spend less on an entity in two ways: a lower precision where it is far, and a lower rate for its kind.

// detail is the precision of a delta and of its base. Rounding the base gives one result whichever of the two the client has, so
// only a client that is known to have the fine state gets a delta against that.
type detail uint8

const (
	fine    detail = iota
	coarse         // both are rounded, and the residuals are in the coarse steps
	refined        // only the base is rounded
)

// precision is that of the state which results: coarse, or else fine.
func (d detail) precision() detail { return d & coarse }

// spell gives a one for coarse, and otherwise a zero and whether it is refined.
func (d detail) spell() (value uint64, size uint) { return uint64(d), 2 - uint(d&coarse) }

func readDetail(r *bitio.Reader) detail {
	if r.Bool() {
		return coarse
	}
	return detail(r.Read(1)) * refined
}

// rounded returns a copy of an entity's words at the coarse precision, in room that is large enough.
func (m *model) rounded(room, words []int32) []int32 {
	room = room[:copy(room, words[:len(m.layout.Words)])]
	m.coarsening.Round(room)
	return room
}

// shrink turns residuals into coarse steps. That of a position is no whole number of them, and is taken to the nearest, from
// which rounding the rebuilt word finds the right one again.
func (m *model) shrink(residuals []int32) {
	for _, w := range m.coarsening {
		residuals[w.Index] = (residuals[w.Index] + 1<<w.Shift/2 - 1) >> w.Shift
	}
}

func (m *model) expand(residuals []int32) {
	for _, w := range m.coarsening {
		residuals[w.Index] <<= w.Shift
	}
}

// A detailBlock is the precision of 64 indexes for a client, a bit for each.
type detailBlock struct {
	coarse uint64 // what it is now sent at the lower precision
	unsure uint64 // what has changed its precision, until it acknowledges a record with the new one
}

// setCoarse takes the entities that are to be coarse from now on. One whose detail changes is due until the client has that.
func (a *AckState) setCoarse(e *Encoder, due, wanted bitset.Set) {
	a.details = append(a.details, make([]detailBlock, len(a.blocks)-len(a.details))...)
	flipped, details, blocks := e.scratch[:len(due)], a.details[:len(due)], a.blocks[:len(due)]
	for w := range due {
		h, is := &details[w], word(wanted, w)
		flipped[w] = h.coarse ^ is
		h.coarse, h.unsure = is, (h.unsure|flipped[w])&blocks[w].held
		due[w] |= h.unsure
	}
	a.voidNotes(flipped, 1<<detailFlag)
}

// A Slow is entities that are sent only once in a period.
type Slow struct {
	Entities bitset.Set
	Period   history.Tick
}

// waitingAfter is the slow entities that have had no turn since a tick. Their turns are spread over the period.
func (e *Encoder) waitingAfter(tick history.Tick) bitset.Set {
	if c := &e.waiting; !c.valid || c.after != tick {
		c.valid, c.after = true, tick
		c.set.Reset(e.words())
		for _, slow := range e.Priorities.Slow {
			var waits uint64
			for place := range history.Tick(64) {
				if phase := place * history.Tick(e.history.Rate.Every); (tick+phase)/slow.Period == (e.tick+phase)/slow.Period {
					waits |= 1 << place
				}
			}
			for w := range c.set {
				c.set[w] |= word(slow.Entities, w) & waits &^ (word(e.Priorities.First, w) | word(e.Priorities.Prompt, w))
			}
		}
	}
	return e.waiting.set
}

// holdBack moves what waits for its turn out of the due entities, and reports whether there is any.
func (p *packet) holdBack(waiting bitset.Set) bool {
	var all uint64
	p.heldBack.Resize(len(p.due))
	for w, due := range p.due {
		held := due & waiting[w] & p.acks.blocks[w].known
		p.due[w], p.heldBack[w], all = due&^held, held, all|held
	}
	return all != 0
}
