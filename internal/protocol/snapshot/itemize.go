package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Breakdown is the bits that the entity records of packets took.
type Breakdown struct {
	// Components is the bits of each component's values, by its index in the schema.
	Components [schema.MaxComponents]int
	// Identity is the rest of the records: generations, sets of components, owners, teams and end marks.
	Identity int
}

// Itemize adds the packet that was last written to a breakdown. It reads the coded records back as a client would,
// so the loops that write them count nothing. It returns the bits that it added, and those by which its reading of
// the records differs from their sizes, which is zero.
func (e *Encoder) Itemize(into *Breakdown) (added, unread int) {
	for _, m := range e.packet.named {
		record := e.record(m.index()).handle
		records, _ := e.records.Open(0)
		r := bitio.NewReader(records[record.start():])
		before := r.Left()
		into.Identity += record.size()
		e.itemizeRecord(&r, record, into)
		added, unread = added+record.size(), unread+record.size()-(before-r.Left())
	}
	return added, unread
}

// itemizeRecord moves the bits of each word from Identity to its component. The engine's own words have none.
func (e *Encoder) itemizeRecord(r *bitio.Reader, record recordHandle, into *Breakdown) {
	h := e.history
	track := h.Track(record.index())
	layout := h.Schema.Layout(track.Newest().LayoutID()).Visible[e.audience(record.index())]
	charge := func(word int32, bits int) {
		for i := range layout.Parts {
			if part := &layout.Parts[i]; int(word) >= part.Start && int(word) < part.Start+len(part.Words) {
				into.Components[part.Component] += bits
				into.Identity -= bits
			}
		}
	}
	m := e.models.of(layout)
	table, base, residuals := &e.tables[fullClass], e.zeros, e.residuals[:len(layout.Words)]
	var c coding
	switch record.kind() {
	case older, changed, provisional:
		c = readHead(r, record.kind(), record.detail(), e.packet.age).coding
		if table, base = &e.tables[c.tableClass()], track.At(h.Now()-history.Tick(c.age)).Words(); c.detail != fine {
			base = m.rounded(e.roundedBase, base)
		}
	default:
		if readIdentity(r, h.Schema); !r.Bool() {
			for word := range int32(len(layout.Words)) {
				before := r.Left()
				schema.ReadFull(r, layout.Words[word:word+1], residuals)
				charge(word, before-r.Left())
			}
			return
		}
	}
	plan := table.plan(m)
	readDelta(r, plan, base, residuals, e.dialect.Rosters && c.age > 0)
	measureDelta(plan, base, residuals, charge)
}
