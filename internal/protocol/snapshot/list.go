package snapshot

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
)

// A list is record handles in ascending order of index.
type list struct {
	handles []recordHandle
	order   uint // of the code for the gaps between indexes
}

// fitOrder suits the gap code to the typical gap. The mean length is used, not the mean gap, which a
// single far index would spoil.
func (l *list) fitOrder() {
	total, next := 0, uint32(0)
	for _, p := range l.handles {
		total += bits.Len32(p.index() - next)
		next = p.index() + 1
	}
	l.order = uint(min(max(4*total/max(len(l.handles), 1)-1, 0)/4, 1<<gapOrderBits-1))
}

// A sorter orders handles with no comparisons: a handle's place is the number of indexes below its own.
type sorter struct {
	indexes bitset.Set // empty between sorts
	before  []int32    // the members in the words before each
	spare   []recordHandle
}

// sort leaves out the removal of an index whose next entity is in the list too.
func (s *sorter) sort(l *list, words int) {
	s.indexes.Grow(words)
	s.before = slices.Grow(s.before[:0], words)[:words]
	indexes, before, low, high := s.indexes[:words], s.before, words, 0
	for _, p := range l.handles {
		indexes.Add(p.index())
		low, high = min(low, int(p.index()>>6)), max(high, int(p.index()>>6)+1)
	}
	total := 0
	for w := low; w < high; w++ {
		before[w], total = int32(total), total+bits.OnesCount64(indexes[w])
	}
	sorted := slices.Grow(s.spare[:0], total)[:total]
	clear(sorted)
	for _, p := range l.handles {
		w := p.index() >> 6
		place := &sorted[int(before[w])+bits.OnesCount64(indexes[w]&(1<<(p.index()&63)-1))]
		*place = max(*place, p) // a removal is the lowest kind
	}
	clear(indexes[min(low, high):high])
	l.handles, s.spare = sorted, l.handles
}

// heads holds, for each order, the codes of the shorter gaps above eight bits of their size.
type heads [1 << gapOrderBits][256]uint32

var allHeads = sync.OnceValue(func() *heads {
	all := new(heads)
	for order := range all {
		for gap := range all[order] {
			head, size := bitio.SpellCount(uint32(gap), uint(order))
			all[order][gap] = uint32(head<<8) | uint32(size)
		}
	}
	return all
})

// write copies the list's bits out of the tick's records, which take at most total bits. A special list gives
// each its kind, in that many bits.
func (l *list) write(w *bitio.Writer, records []byte, total int, tagBits uint) {
	w.Count(uint32(len(l.handles)), listOrder)
	if len(l.handles) == 0 {
		return
	}
	w.Write(uint64(l.order), gapOrderBits)
	s := splicer{records: records, heads: &allHeads()[l.order], tagBits: tagBits}
	for rest := l.handles; len(rest) > 0; rest = rest[1:] {
		s.buf, _ = w.Open(total + 64*len(rest) + 8*spliceBytes)
		s.at = uint(w.Len())
		rest = rest[s.splice(rest):]
		if w.Seek(int(s.at)); len(rest) == 0 {
			return
		}
		p := rest[0]
		w.Count(p.index()-s.next, l.order)
		w.Write(uint64(p.kind()&(1<<kindBits-1)), tagBits)
		w.Copy(records[p.start():], p.size())
		s.next, total = p.index()+1, total-p.size()
	}
}

// spliceBytes is how much of a record splice copies. The records must be followed by that much room.
const spliceBytes = 16

type splicer struct {
	buf, records []byte
	heads        *[256]uint32
	tagBits      uint
	at           uint   // in bits
	next         uint32 // the index after the last
}

// splice appends records until it meets a long gap or a long record, and returns how many. It copies 128 bits of
// each whatever its size, which saves a branch that could not be predicted. The next writes over those too many.
func (s *splicer) splice(handles []recordHandle) int {
	for i, p := range handles {
		gap, size := p.index()-s.next, uint(p.size())
		if gap >= uint32(len(s.heads)) || size > 8*spliceBytes {
			return i
		}
		s.next = p.index() + 1
		code, at := s.heads[gap], s.at
		head, headSize := uint64(code>>8)|uint64(p.kind()&(1<<kindBits-1))<<(code&63), uint(uint8(code))+s.tagBits
		s.at = at + headSize + size

		out, used := s.buf[at>>3:at>>3+spliceBytes+8:at>>3+spliceBytes+8], at&7
		head = uint64(out[0])&(1<<used-1) | head<<used
		in, shift := s.records[p.start():p.start()+spliceBytes:p.start()+spliceBytes], (used+headSize)&63
		low, high := binary.LittleEndian.Uint64(in), binary.LittleEndian.Uint64(in[8:])
		binary.LittleEndian.PutUint64(out, head|low<<shift)
		binary.LittleEndian.PutUint64(out[8:], low>>(-shift&63)|high<<shift)
		binary.LittleEndian.PutUint64(out[16:], high>>(-shift&63))
	}
	return len(handles)
}
