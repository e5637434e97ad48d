package link

// windowSize is how many packets behind the newest a packet may be and still be delivered.
const windowSize = 256

// Counts tells how one direction of a connection has fared. Missed falls when a packet comes late.
type Counts struct {
	Received uint64
	Missed   uint64
}

// window remembers which counters have arrived.
type window struct {
	next     uint64 // one past the highest counter
	received uint64
	seen     [windowSize / 64]uint64 // a ring of bits, indexed by counter
}

// expand returns the counter nearest to the expected one that ends in the given counterBits. A wrong guess is
// a wrong nonce, so it can only lose a packet. A link is given up as silent before a gap gets that long.
func (w *window) expand(low uint16) uint64 {
	ahead := int64(uint64(low)-w.next) << (64 - counterBits) >> (64 - counterBits)
	if ahead < 0 && uint64(-ahead) > w.next {
		return uint64(low)
	}
	return w.next + uint64(ahead)
}

func (w *window) fresh(counter uint64) bool {
	if counter >= w.next {
		return true
	}
	word, bit := w.slot(counter)
	return w.next-counter <= windowSize && *word&bit == 0
}

// mark records a fresh counter, and reports whether it is the highest so far.
func (w *window) mark(counter uint64) (newest bool) {
	if newest = counter >= w.next; newest {
		for i := range min(counter-w.next, windowSize) {
			word, bit := w.slot(w.next + i)
			*word &^= bit
		}
		w.next = counter + 1
	}
	word, bit := w.slot(counter)
	*word |= bit
	w.received++
	return newest
}

func (w *window) slot(counter uint64) (word *uint64, bit uint64) {
	return &w.seen[counter%windowSize/64], 1 << (counter % 64)
}

func (w *window) counts() Counts {
	return Counts{Received: w.received, Missed: w.next - w.received}
}
