package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
)

// chosen is what a packet that cannot hold all has been given so far.
type chosen struct {
	updates, removals bitset.Set
	buckets           [bucketCount]bucket
	// listed is the members of the packet's roster, by precision.
	listed [2]bitset.Set
	// unreached counts urgent entities.
	unreached int
}

// start returns what the roster costs with nothing in it.
func (r *chosen) start(members roster, words int) int {
	for _, set := range [...]*bitset.Set{&r.updates, &r.removals, &r.listed[fine], &r.listed[coarse]} {
		set.Reset(words)
	}
	for _, m := range members {
		r.listed[m.detail()].Add(m.index())
	}
	return escapeBits * len(members)
}

// cost is at most the bits that a record adds, if it follows an index in its list. The second result is false for one
// that goes into the roster.
func (p *packet) cost(record recordHandle, after uint32) (bits int, inList bool) {
	index := record.index()
	if len(p.roster) > 0 && p.chosen.hasPlaceFor(record) {
		if record.kind() == removed {
			return 0, false
		}
		return record.size() - escapeBits, false
	}
	_, tag := tagging{kinds: record.kind() != changed, details: p.detailed}.of(record)
	return record.size() + int(tag) + bitio.CountLen(index-after, p.special.order), true
}

func (r *chosen) hasPlaceFor(record recordHandle) bool {
	index := record.index()
	return r.listed[fine].Has(index) && memberOf(index, fine).takes(record) || r.listed[coarse].Has(index) && memberOf(index, coarse).takes(record)
}
