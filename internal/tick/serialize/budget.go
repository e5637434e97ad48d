package serialize

import (
	"math/bits"

	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/protocol/snapshot"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick/congestion"
)

// A budget decides how a client's rate is spent. Updates shrink first, which defers entities by priority. They stop
// shrinking where that would defer what can be shot or predicted, and snapshots are skipped instead: a shot names the
// snapshots that it was aimed between, so the server can rebuild that picture only if each had all the targets.
type budget struct {
	// floor is the size of datagram that has lately held those entities, or zero before any limit.
	floor int
	// crowded counts the updates in a row that have deferred anything.
	crowded uint
	// cursor is the index from which entities take turns at being urgent.
	cursor uint32
}

func (b *budget) size(sizes congestion.Sizes) int {
	if b.floor == 0 {
		return sizes.Most
	}
	return min(max(b.floor, sizes.Share), sizes.Most)
}

// adjust follows an update of that size, for which the essential entities were urgent. Those get three quarters of an
// update, so the floor rises before any is deferred. It falls slowly where there is little else to leave out.
func (b *budget) adjust(size, essential int, report snapshot.Report) {
	switch {
	case report.Urgent > 0:
		b.floor = size + size/4
	case report.Deferred > 0 || report.Due > 2*essential:
		b.floor = size - size/32
	default:
		b.floor = size - 1
	}
}

// largestRecord is the most bytes that one of a game's entities takes, with the lists around it.
func largestRecord(s *schema.Schema) int {
	const around = 48
	total := 0
	for _, component := range s.Components {
		total += schema.MaxFullBits(component.Words)
	}
	return min(total/8+around, snapshot.MaxRecordBits/8+around/4)
}

// urgent lists the entities that go ahead in a small update: any that the player predicts, and then those of a set in turn.
type urgent struct {
	bound     func() []uint32
	predicted func() []uint32

	relevant, among bitset.Set
	from            uint32
	indexes         []uint32
	// added is how many of the last list came from the set.
	added int
}

// add has the relevant entities of a set follow an interest's urgent ones.
func (u *urgent) add(interest *snapshot.Interest, among bitset.Set, from uint32) {
	u.predicted, u.relevant, u.among, u.from = interest.Urgent, interest.Relevant, among[:min(len(among), len(interest.Relevant))], from
	interest.Urgent = u.bound
}

func (u *urgent) count() (n int) {
	for w, members := range u.among {
		n += bits.OnesCount64(members & u.relevant[w])
	}
	return n
}

func (u *urgent) list() []uint32 {
	if u.indexes = u.indexes[:0]; u.predicted != nil {
		u.indexes = append(u.indexes, u.predicted()...)
	}
	before := len(u.indexes)
	for _, wrapped := range [...]bool{false, true} {
		for index := range u.among.All() {
			if index < u.from == wrapped && u.relevant.Has(index) {
				u.indexes = append(u.indexes, index)
			}
		}
	}
	u.added = len(u.indexes) - before
	return u.indexes
}

// finish takes how many of the list an update did not reach, and returns how many predicted ones it did not. The next
// turn begins after the entity that did not fit.
func (u *urgent) finish(unreached int, cursor *uint32) int {
	if unreached > 0 && unreached <= u.added {
		*cursor = u.indexes[len(u.indexes)-unreached] + 1
	}
	unreached, u.added = max(unreached-u.added, 0), 0
	return unreached
}
