package snapshot

import (
	"encoding/binary"
	"math/bits"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
)

// A slot is all that it takes to put a short delta into a packet: its bits, and above them its size and its hash.
type slot struct{ low, high uint64 }

const (
	slotBytes = 16
	// slotBits is the longest delta that a slot holds.
	slotBits       = 104
	sizeAt, hashAt = slotBits - 64, slotBits - 64 + 8
)

// makeSlot takes records that are followed by room for a slot.
func makeSlot(records []byte, found *entry) slot {
	record := records[found.handle.start():][:slotBytes]
	high := binary.LittleEndian.Uint64(record[8:]) & (1<<sizeAt - 1)
	return slot{binary.LittleEndian.Uint64(record), high | uint64(found.handle.size())<<sizeAt | uint64(found.hash)<<hashAt}
}

func codeSlot(code uint64) slot { return slot{code, escapeBits << sizeAt} }

// gather and pack are the two loops that nearly every (client, entity) pair takes. Neither has a branch that depends on the data.

// gather copies each member's slot, whether it is valid or not, and takes the members out of the ready ones. It lists the
// places of those that were not ready, or are private.
func gather(into []slot, members roster, slots *[2][]slot, ready bitset.Set, others []uint8) []uint8 {
	for i, m := range members {
		into[i] = slots[m.detail()][m.index()]
	}
	list, count := (*[maxRoster]uint8)(others[:maxRoster]), 0
	for i, m := range members {
		word := &ready[m.index()>>6]
		isReady := *word >> (m >> 1 & 63) & uint64(^m>>31)
		*word ^= isReady << (m >> 1 & 63)
		list[uint8(count)], count = uint8(i), count+1-int(isReady)
	}
	return others[:count]
}

// pack appends slots, and returns the sum of their hashes. It copies all of each whatever its size, and the next writes
// over the bits too many.
func pack(w *bitio.Writer, slots []slot) (checksum uint32) {
	buf, _ := w.Open(8 * slotBytes * (len(slots) + 1))
	at := uint(w.Len())
	for _, s := range slots {
		out, shift := buf[at>>3:at>>3+slotBytes:at>>3+slotBytes], uint64(1)<<(at&7)
		carry, low := bits.Mul64(s.low, shift)
		binary.LittleEndian.PutUint64(out, uint64(out[0])&(shift-1)|low)
		binary.LittleEndian.PutUint64(out[8:], s.high*shift|carry)
		at, checksum = at+uint(uint8(s.high>>sizeAt)), checksum+uint32(s.high>>hashAt)
	}
	w.Seek(int(at))
	return checksum
}
