package reliable

import (
	"encoding/binary"
	"slices"
)

const (
	// ackRepeats is how many packets acknowledge a chunk. If all are lost, the chunk comes again.
	ackRepeats = 3
	maxIslands = 32
	// maxPrefix is the longest length prefix that is waited for.
	maxPrefix = binary.MaxVarintLen32
)

// receiver is the incoming stream. Its indexes into buffer keep read <= whole <= filled.
type receiver struct {
	buffer []byte
	base   offset // of buffer[0]

	read   int // messages before this have been popped
	whole  int // messages before this are complete and of a valid length
	filled int // bytes before this have all arrived

	islands  []island // runs of bytes beyond a gap, in order and apart from each other
	acksOwed int
}

type island struct{ start, end int }

func (r *receiver) ack() offset { return r.base.plus(r.filled) }

// store keeps the part of a chunk that is new and has room. The rest will be sent again.
func (r *receiver) store(start offset, chunk []byte, maxMessage, mostIslands int) {
	r.acksOwed = ackRepeats
	ahead := start.minus(r.ack())
	if ahead <= -len(chunk) || ahead >= window {
		return
	}
	at := r.filled + ahead
	limit := min(r.filled, maxMessage+maxPrefix) + window
	run := island{start: max(at, r.filled), end: min(at+len(chunk), limit)}
	if run.start >= run.end || !r.cover(run, mostIslands) {
		return
	}
	if missing := run.end - len(r.buffer); missing > 0 {
		r.buffer = slices.Grow(r.buffer, missing)[:run.end]
	}
	copy(r.buffer[run.start:run.end], chunk[run.start-at:])
}

// cover records that a run has arrived. It reports false if that would take one island too many.
func (r *receiver) cover(run island, mostIslands int) bool {
	first := 0
	for first < len(r.islands) && r.islands[first].end < run.start {
		first++
	}
	last := first
	for ; last < len(r.islands) && r.islands[last].start <= run.end; last++ {
		run = island{start: min(run.start, r.islands[last].start), end: max(run.end, r.islands[last].end)}
	}
	switch {
	case run.start == r.filled:
		r.filled, r.islands = run.end, slices.Delete(r.islands, first, last)
	case first == last && len(r.islands) == mostIslands:
		return false
	default:
		r.islands = slices.Replace(r.islands, first, last, run)
	}
	return true
}

// findMessages moves whole past every complete message. It reports false at a length over the limit.
func (r *receiver) findMessages(maxMessage int) bool {
	for {
		pending := r.buffer[r.whole:r.filled]
		length, prefix := binary.Uvarint(pending[:min(len(pending), maxPrefix)])
		switch {
		case prefix == 0:
			return len(pending) < maxPrefix
		case length > uint64(maxMessage):
			return false
		case prefix+int(length) > len(pending):
			return true
		}
		r.whole += prefix + int(length)
	}
}

func (r *receiver) next() ([]byte, bool) {
	if r.read == r.whole {
		return nil, false
	}
	length, prefix := binary.Uvarint(r.buffer[r.read:r.whole])
	start := r.read + prefix
	r.read = start + int(length)
	return r.buffer[start:r.read:r.read], true
}

// discardRead frees the room of the messages that have been popped.
func (r *receiver) discardRead() {
	n := r.read
	if n == 0 {
		return
	}
	r.buffer, r.base = dropFront(r.buffer, n), r.base.plus(n)
	r.read, r.whole, r.filled = 0, r.whole-n, r.filled-n
	for i := range r.islands {
		r.islands[i].start -= n
		r.islands[i].end -= n
	}
}
