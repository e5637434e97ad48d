package snapshot

import (
	"math/bits"
	"slices"

	"github.com/retick/retick/internal/base/bitset"
)

// When more is due than fits, each entity should get a share of packets in proportion to its
// priority. A counter for every (client, entity) pair would do that, at a cost for every entity that
// waits. Here entities of equal priority form a priority bucket and take turns in it, and the buckets
// share the packet by weight times length. The rates come out the same, and the cost is that of what is sent.

// Priorities sorts entities into classes. One that is in none of the sets is normal.
type Priorities struct {
	// First is served before all else, but cannot starve it.
	First bitset.Set
	// Ahead is served next, in the same way.
	Ahead     bitset.Set
	High, Low bitset.Set
	// Slow is what waits for its turn even if there is room, unless it is First or Prompt.
	Slow   []Slow
	Prompt bitset.Set
}

// The buckets, in the order in which they are served. Each class has one for near entities and then
// one for far ones.
const (
	removalBucket = 0
	firstBuckets  = 1
	aheadBuckets  = 3
	highBuckets   = 5
	normalBuckets = 7
	lowBuckets    = 9
	bucketCount   = 11
)

// bucketState is what an ack state remembers of a bucket.
type bucketState struct {
	cursor  uint32 // whose turn it is
	starved uint32 // packets in a row in which the bucket waited and sent nothing
}

// A bucket is the entities of one priority that are due in this packet.
type bucket struct {
	count  int
	served bool
	// nextCost is the bits of the entity that last did not fit.
	nextCost int
	// after is the index that follows the last record, in the special and in the changed list.
	after [2]uint32
}

// weight halves from each bucket to the next, with a gulf after each of the first two classes.
func weight(number int) int {
	switch {
	case number < aheadBuckets:
		return 1 << 28 >> uint(number)
	case number < highBuckets:
		return 1 << 19 >> uint(number)
	}
	return 1 << uint(bucketCount-number)
}

// framing is the most that the lists take beyond their entries.
const framing = 2*(2*13+gapOrderBits) + checksumBits

// chooseByPriority moves what fits out of the packet's due entities and removals, into its chosen ones.
func (e *Encoder) chooseByPriority(room int) Coverage {
	p := &e.packet
	e.countBuckets()
	room -= framing + p.chosen.start(p.roster, len(p.due))
	reserve := room / 32
	if p.interest.Urgent != nil {
		room -= e.serveUrgent(p.interest.Urgent(), room*3/4)
	}

	// A record too large for its bucket's share would wait for ever, so the bucket that has waited
	// longest goes first, with one entity.
	if hungriest := p.acks.hungriest(); p.acks.buckets[hungriest].starved > 0 {
		room -= e.serve(hungriest, room, 1)
	}
	room -= e.serve(removalBucket, room/4, p.chosen.buckets[removalBucket].count)
	for i := firstBuckets; i < bucketCount; i++ {
		later, demand := 0, int64(0)
		for j := i; j < bucketCount; j++ {
			demand += int64(p.chosen.buckets[j].count) * int64(weight(j))
			if j > i && p.chosen.buckets[j].count > 0 {
				later += reserve
			}
		}
		if count := p.chosen.buckets[i].count; count > 0 {
			share := int(int64(room) * int64(count) * int64(weight(i)) / demand)
			room -= e.serve(i, min(max(share, reserve), room-later), count)
		}
	}
	for i := range p.chosen.buckets {
		if l := &p.chosen.buckets[i]; l.count > 0 && l.nextCost <= room {
			room -= e.serve(i, room, l.count)
		}
	}
	return p.closeBuckets()
}

// hungriest is the bucket that has waited longest.
func (a *AckState) hungriest() (number int) {
	for i := range a.buckets {
		if a.buckets[i].starved > a.buckets[number].starved {
			number = i
		}
	}
	return number
}

// serveUrgent selects what is due of a list, in order, until one does not fit a budget. It returns the bits spent.
func (e *Encoder) serveUrgent(indexes []uint32, budget int) (spent int) {
	p := &e.packet
	for i, index := range indexes {
		if !p.due.Has(index) {
			continue
		}
		record := e.record(index).handle
		cost, _ := p.cost(record, 0)
		if spent+cost > budget {
			p.chosen.unreached = len(indexes) - i
			break
		}
		p.chosen.updates.Add(index)
		p.due.Remove(index)
		number := firstBuckets + 2*slices.IndexFunc(e.classes.sets[:], func(class bitset.Set) bool { return class.Has(index) })
		if !p.interest.Near.Has(index) {
			number++
		}
		spent, p.chosen.buckets[number].count = spent+cost, p.chosen.buckets[number].count-1
	}
	return spent
}

func word(s bitset.Set, w int) uint64 {
	if w < len(s) {
		return s[w]
	}
	return 0
}

// classes is the Priorities as sets that do not overlap, in the order of their buckets.
type classes struct {
	sets  [5]bitset.Set
	valid bool
}

const normalClass = (normalBuckets - firstBuckets) / 2

func (c *classes) sort(p *Priorities, words int) {
	c.valid = true
	for i := range c.sets {
		c.sets[i].Resize(words)
	}
	for w := range words {
		first := word(p.First, w)
		ahead := word(p.Ahead, w) &^ first
		high := word(p.High, w) &^ (first | ahead)
		low := word(p.Low, w) &^ (first | ahead | high)
		c.sets[0][w], c.sets[1][w], c.sets[2][w], c.sets[3][w], c.sets[4][w] = first, ahead, high, ^(first | ahead | high | low), low
	}
}

func (e *Encoder) countBuckets() {
	p := &e.packet
	if !e.classes.valid {
		e.classes.sort(&e.Priorities, len(p.due))
	}
	p.chosen.buckets = [bucketCount]bucket{}
	normal := e.classes.sets[normalClass][:len(p.due)]
	used, total, near := 0, 0, 0
	for w, due := range p.due {
		nearby := due & word(p.interest.Near, w)
		used, total, near = used+int(min(due, 1)), total+bits.OnesCount64(due), near+bits.OnesCount64(nearby)
		if due&^normal[w] == 0 {
			continue
		}
		for _, class := range [...]int{0, 1, 2, 4} {
			members := due & e.classes.sets[class][w]
			p.chosen.buckets[firstBuckets+2*class].count += bits.OnesCount64(members & nearby)
			p.chosen.buckets[firstBuckets+2*class+1].count += bits.OnesCount64(members &^ nearby)
		}
	}
	// Most entities are normal, so those are counted as what is left.
	for _, number := range [...]int{firstBuckets, aheadBuckets, highBuckets, lowBuckets} {
		p.chosen.buckets[normalBuckets].count -= p.chosen.buckets[number].count
		p.chosen.buckets[normalBuckets+1].count -= p.chosen.buckets[number+1].count
	}
	p.chosen.buckets[normalBuckets].count += near
	p.chosen.buckets[normalBuckets+1].count += total - near
	p.chosen.buckets[removalBucket].count = p.removals.Len()
	// The gaps are not known yet, so one code for both lists is chosen from how densely the due entities lie.
	p.special.order = uint(bits.Len(uint(64 * used / max(total, 1) / 2)))
	p.changed.order = p.special.order
}

// upcoming lists the next n entities of a bucket that has as many, in turn from its cursor.
func (e *Encoder) upcoming(number, n int) []uint32 {
	p := &e.packet
	waiting, class, near, far := p.removals, p.removals, bitset.Set(nil), ^uint64(0)
	if number != removalBucket {
		waiting, class, near, far = p.due, e.classes.sets[(number-firstBuckets)/2], p.interest.Near, -uint64((number-firstBuckets)%2)
	}
	cursor := p.acks.buckets[number].cursor
	list, from := p.indexes[:0], ^uint64(0)<<(cursor&63)
	for w := int(cursor >> 6); len(list) < n; w, from = w+1, ^uint64(0) {
		if w >= len(waiting) {
			w, from = 0, ^uint64(0)
		}
		if members := waiting[w] & class[w] & from; members != 0 {
			for members &= word(near, w) ^ far; members != 0; members &= members - 1 {
				list = append(list, uint32(w<<6+bits.TrailingZeros64(members)))
			}
		}
	}
	p.indexes = list
	return list[:n]
}

// batch is how many entities of a bucket are looked up at once, so that their memory can be asked for together.
const batch = 48

// serve selects up to limit entities of a bucket, in turn, within a budget. It returns the bits spent.
func (e *Encoder) serve(number, budget, limit int) (spent int) {
	p := &e.packet
	l, state := &p.chosen.buckets[number], &p.acks.buckets[number]
	for limit = min(limit, l.count); limit > 0; {
		indexes := e.upcoming(number, min(limit, batch, 1+max(budget-spent, 0)/leastRecordBits))
		waiting, given := p.removals, p.chosen.removals
		if number != removalBucket {
			waiting, given = p.due, p.chosen.updates
			e.fetchUncoded(indexes)
		}
		for _, index := range indexes {
			record, after := e.removal(index), &l.after[0]
			if number != removalBucket {
				record = e.record(index).handle
			}
			if record.kind() == changed {
				after = &l.after[1]
			}
			if index < state.cursor {
				l.after = [2]uint32{}
			}
			// Entities of other buckets can only shorten this gap.
			cost, inList := p.cost(record, *after)
			if spent+cost > budget {
				l.nextCost = cost
				return spent
			}
			if inList {
				*after = index + 1
			}
			waiting.Remove(index)
			given.Add(index)
			spent, l.count, l.served, state.cursor = spent+cost, l.count-1, true, index+1
		}
		limit -= len(indexes)
	}
	return spent
}

func (e *Encoder) fetchUncoded(indexes []uint32) {
	p := &e.packet
	p.uncoded = p.uncoded[:0]
	for _, index := range indexes {
		switch has := p.acks.has(index); {
		case has.atBase && !p.deltas[has.detail.precision()].isCoded(index), !has.known && !p.fullStates[has.detail.precision()].isCoded(index):
			p.uncoded = append(p.uncoded, index)
		case has.known && !has.atBase:
			e.history.Track(index).Prefetch(e.history.Now() - p.acks.olderAge(e.history, index))
		}
	}
	e.fetch(p.uncoded, p.age)
}

func (p *packet) closeBuckets() Coverage {
	coverage := Complete
	for i := bucketCount - 1; i >= 0; i-- {
		l, state := &p.chosen.buckets[i], &p.acks.buckets[i]
		if state.starved++; l.served || l.count == 0 {
			state.starved = 0
		}
		switch {
		case l.count > 0 && (i == firstBuckets || i == firstBuckets+1):
			coverage = Partial
		case l.count > 0:
			coverage = min(coverage, FirstOnly)
		}
	}
	return coverage
}
