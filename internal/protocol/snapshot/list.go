package snapshot

import (
	"math/bits"

	"github.com/retick/retick/internal/base/bitio"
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

// A tagging says what a list puts between a gap and its record.
type tagging struct{ kinds, details bool }

func (t tagging) of(record recordHandle) (tag uint64, size uint) {
	if t.details && record.kind() != removed {
		tag, size = record.detail().spell()
	}
	if t.kinds {
		tag, size = tag<<kindBits|uint64(record.kind()&(1<<kindBits-1)), size+kindBits
	}
	return tag, size
}

// write copies the list's bits out of the tick's records.
func (l *list) write(w *bitio.Writer, records []byte, t tagging) {
	w.Count(uint32(len(l.handles)), listOrder)
	if len(l.handles) == 0 {
		return
	}
	w.Write(uint64(l.order), gapOrderBits)
	total := 0
	for _, record := range l.handles {
		total += bitio.MaxBits + record.size()
	}
	buf, at := w.Open(total)
	next := uint32(0)
	for _, record := range l.handles {
		gap, gapSize := bitio.SpellCount(record.index()-next, l.order)
		tag, tagSize := t.of(record)
		at = at.Put(buf, gap|tag<<(gapSize&63), gapSize+tagSize).Copy(buf, records[record.start():], uint(record.size()))
		next = record.index() + 1
	}
	w.Close(at)
}
