package history

import (
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/schema"
)

// A State is one entity index from some tick until the next State of its Track: a header, then the
// entity's words. It lasts until the track is next written. The nil State is an empty index.
type State []int32

const (
	tickLow = iota
	tickHigh
	generationAt
	layoutAt // the layout's id in the low half, and the life in the high
	headerWords
)

// Tick is when the state began.
func (s State) Tick() Tick { return Tick(uint32(s[tickLow])) | Tick(s[tickHigh])<<32 }

// Exists reports whether an entity lives at the index.
func (s State) Exists() bool { return s != nil && s.LayoutID() != 0 }

// Withheld reports whether the entity is absent only because the server stopped sending it.
func (s State) Withheld() bool { return s != nil && s.LayoutID() == 0 && s[generationAt] != 0 }

// Generation tells the entities that have lived at one index apart.
func (s State) Generation() uint32 { return uint32(s[generationAt]) }

// LayoutID names the layout of the words.
func (s State) LayoutID() int { return int(uint16(s[layoutAt])) }

// Words is the entity's quantized values, and maybe unused words after them.
func (s State) Words() []int32 { return s[headerWords:] }

// Life changes wherever the entity's path breaks: a new entity, a teleport, a return to relevance.
func (s State) Life() int32 { return s[layoutAt] >> 16 }

// Continues reports whether an unbroken path joins two states of one track.
func (s State) Continues(other State) bool {
	return s.Exists() && other.Exists() && s.Life() == other.Life()
}

// A Track is the recent states of one entity index, in order of their ticks. An idle entity holds a
// single state however long it rests. The zero value is empty.
type Track struct {
	ring   []int32
	stride int32 // words in a state
	size   int32 // states that the ring can hold
	first  int32 // where the oldest is
	count  int32
	// The ticks of the oldest and the newest state are kept here, so that finding a state costs one cache miss, not two.
	earliest, latest Tick
	unbroken         Tick
}

// state returns the i'th oldest.
func (t *Track) state(i int32) State {
	if i += t.first; i >= t.size {
		i -= t.size
	}
	return t.ring[i*t.stride : (i+1)*t.stride]
}

// Newest returns the last state, or nil.
func (t *Track) Newest() State {
	if t.count == 0 {
		return nil
	}
	return t.state(t.count - 1)
}

// At returns the state in force at a tick, or nil if the track begins later.
func (t *Track) At(tick Tick) State {
	if i := t.find(tick); i >= 0 {
		return t.state(i)
	}
	return nil
}

// After returns the first state later than a tick, or nil.
func (t *Track) After(tick Tick) State {
	if i := t.find(tick) + 1; i < t.count {
		return t.state(i)
	}
	return nil
}

// guess is where the state of a tick is in a track that is not empty, if the entity has moved in every tick since.
func (t *Track) guess(tick Tick) int32 {
	return t.count - 1 - int32(min(max(t.latest-tick, 0), Tick(t.count-1)))
}

// Latest is the tick of the newest state, if there is one.
func (t *Track) Latest() Tick { return t.latest }

// Unbroken is the tick from which the states continue one another.
func (t *Track) Unbroken() Tick { return t.unbroken }

// Prefetch asks for the newest state, and the one at a tick.
func (t *Track) Prefetch(tick Tick) {
	if t.count > 0 {
		prefetch.Slice(t.state(t.guess(tick)))
		prefetch.Slice(t.state(t.count - 1))
	}
}

// PrefetchPush asks for the newest state, and the place of the next.
func (t *Track) PrefetchPush() {
	if t.count > 0 {
		prefetch.Slice(t.state(t.count - 1))
		prefetch.Slice(t.state(t.count % t.size))
	}
}

// PrefetchSince asks for the states from a tick on.
func (t *Track) PrefetchSince(tick Tick) {
	for i := t.guess(tick); i < t.count && i >= 0; i++ {
		prefetch.Slice(t.state(i))
	}
}

// PrefetchFrom asks for the state at a tick, the last three, which are those that get drawn, and the place of the next.
func (t *Track) PrefetchFrom(tick Tick) {
	if t.count > 0 {
		prefetch.Slice(t.state(t.guess(tick)))
		for i := max(t.count-3, 0); i <= t.count; i++ {
			prefetch.Slice(t.state(i))
		}
	}
}

func (t *Track) find(tick Tick) int32 {
	last := t.count - 1
	if last < 0 {
		return -1
	}
	i := t.guess(tick)
	switch found := t.state(i).Tick(); {
	case found == tick:
		return i
	case found > tick:
		return -1
	}
	for i < last && t.state(i+1).Tick() <= tick {
		i++
	}
	return i
}

// Forget drops the states that are no longer in force at any tick from keep onward.
func (t *Track) Forget(keep Tick) {
	for t.count > 1 && t.earliest < keep {
		// An entity that has moved in every tick needs no look at the ring.
		second := t.earliest + 1
		if t.latest-t.earliest != Tick(t.count-1) {
			second = t.state(1).Tick()
		}
		if second > keep {
			return
		}
		t.count, t.earliest = t.count-1, second
		if t.first++; t.first == t.size {
			t.first = 0
		}
	}
}

// Push appends a state at a tick after the newest. With cut, it does not continue the one before.
func (t *Track) Push(tick Tick, generation uint32, layout *schema.Layout, words []int32, cut bool) {
	var life int32
	switch last := t.Newest(); {
	case last == nil:
		t.unbroken = tick
	case cut || !last.Exists() || last.Generation() != generation || last.Words()[schema.JumpsWord] != words[schema.JumpsWord]:
		life, t.unbroken = last.Life()+1, tick
	default:
		life = last.Life()
	}
	s := t.extend(tick, len(words))
	s[generationAt], s[layoutAt] = int32(generation), int32(layout.ID)|life<<16
	copy(s.Words(), words)
}

// Remove appends the entity's absence, if it is present.
func (t *Track) Remove(tick Tick, withheld bool) {
	last := t.Newest()
	if !last.Exists() {
		return
	}
	life := last.Life()
	s := t.extend(tick, 0)
	s[generationAt], s[layoutAt] = 0, life<<16
	if withheld {
		s[generationAt] = 1
	}
}

func (t *Track) extend(tick Tick, words int) State {
	t.makeRoom(words, nil)
	if t.count == 0 {
		t.earliest = tick
	}
	t.count, t.latest = t.count+1, tick
	s := t.state(t.count - 1)
	s[tickLow], s[tickHigh] = int32(tick), int32(tick>>32)
	return s
}

// makeRoom ensures that another state of that many words fits. A new ring comes from the slab, if there is one.
func (t *Track) makeRoom(words int, from *slab) {
	if stride := int32(headerWords + words); t.count == t.size || stride > t.stride {
		t.grow(max(stride, t.stride), from)
	}
}

func (t *Track) grow(stride int32, from *slab) {
	size := t.size
	if t.count == size {
		// 2, 10, 34, …: an entity that moves reaches the usual window in two steps.
		size = max(2, size*3+4*min(size, 1))
	}
	ring := from.take(int(size * stride))
	for i := range t.count {
		copy(ring[i*stride:], t.state(i))
	}
	t.ring, t.stride, t.size, t.first = ring, stride, size, 0
}

// Clear empties the track and keeps its memory.
func (t *Track) Clear() { t.count = 0 }

// A slab hands out rings from larger pieces, so that a world in which now one entity and now another first
// starts to move does not allocate in every tick. An outgrown ring is not used again; together those are under
// half of the last.
type slab struct{ rest []int32 }

const slabWords = 16 << 10

func (s *slab) take(words int) (ring []int32) {
	if s == nil || words > slabWords/8 {
		return make([]int32, words)
	}
	if len(s.rest) < words {
		s.rest = make([]int32, slabWords)
	}
	ring, s.rest = s.rest[:words:words], s.rest[words:]
	return ring
}
