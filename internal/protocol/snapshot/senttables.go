package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
)

// writeTables writes those that a packet's deltas and full states use. Each goes with every packet that uses it, until the
// client is known to have it at the baseline.
func (e *Encoder) writeTables(w *bitio.Writer, sent *sentPacket) {
	p := &e.packet
	for i, class := range tableClassesOf(p.age, p.detailed) {
		if class < 0 {
			continue
		}
		if table := &e.tables[class]; w.Bool(p.acks.lacks(table, class, p.age)) {
			table.write(w)
			sent.tables[i] = sentTable{uint8(class), table.version}
		}
	}
}

func (a *AckState) lacks(table *versionedTable, class int, age history.Tick) bool {
	return table.version != 0 && (age == 0 || a.tables[class] != table.version)
}

// LeastBits is the room that the next packet needs, however few entities it holds.
func (a *AckState) LeastBits(e *Encoder) int {
	const flags = 8
	bits, age := flags+framing, a.Age(e)
	for _, class := range tableClassesOf(age, e.dialect.detailed()) {
		if class >= 0 && a.lacks(&e.tables[class], class, age) {
			bits += e.tables[class].bits
		}
	}
	return bits
}

// A sentTable is a version of one class's table. Version zero is none.
type sentTable struct {
	class   uint8
	version uint32
}

// missesPerOffer is about how many provisional deltas would save the bits of a table of their own age.
const missesPerOffer = 32

// offerTable ends a packet with a table that the client has often tableMisses, if there is room. It is not repeated.
func (e *Encoder) offerTable(w *bitio.Writer, sent *sentPacket, room int) {
	if !e.dialect.Rosters {
		return
	}
	p, a, before := &e.packet, e.packet.acks, *w
	class := p.missedClass
	a.tableMisses = min(a.tableMisses+p.tableMisses, missesPerOffer)
	offered := func(s sentPacket) bool {
		return slices.Contains(s.tables[:], sentTable{class, e.tables[class].version})
	}
	if p.tableMisses > 0 && a.tableMisses == missesPerOffer && !offered(*sent) && !slices.ContainsFunc(a.inFlight, offered) {
		w.Bool(true)
		w.Write(uint64(class), classBits)
		if e.tables[class].write(w); w.Len() <= room {
			a.tableMisses, sent.tables[offeredTable] = 0, sentTable{class, e.tables[class].version}
			return
		}
		w.Rewind(before)
	}
	w.Bool(false)
}

// offerBits is what it takes to say that a packet offers no table.
func (d Dialect) offerBits() int {
	if d.Rosters {
		return 1
	}
	return 0
}
