package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Bill says what the entity records of packets spent their bits on.
type Bill struct {
	// Components is the bits of each component's values, by its index in the schema.
	Components [schema.MaxComponents]int
	// Identity is the rest of the records: generations, sets of components, owners, teams and end marks.
	Identity int
}

// Itemize adds the packet that was last written to a bill. It reads the coded records back, so the loops that
// write them count nothing. It returns the bits that it added, and those by which its reading of the records
// differs from their sizes, which is zero.
func (e *Encoder) Itemize(bill *Bill) (added, unread int) {
	records, _ := e.records.Open(0)
	for _, picks := range [...][]pick{e.packet.special.picks, e.packet.changed.picks} {
		for _, record := range picks {
			if record.kind() == removed {
				continue
			}
			a := auditor{Reader: bitio.NewReader(records[record.start():]), bill: bill}
			before := a.Left()
			e.audit(&a, record)
			bill.Identity += record.size() - a.charged
			added, unread = added+record.size(), unread+record.size()-(before-a.Left())
		}
	}
	return added, unread
}

// An auditor reads one record, and charges each word's bits to its component.
type auditor struct {
	bitio.Reader
	bill    *Bill
	layout  *schema.Layout
	charged int
}

func (e *Encoder) audit(a *auditor, record pick) {
	p, h := &e.packet, e.history
	track := h.Track(record.index())
	a.layout = h.Schema.Layout(track.Newest().LayoutID()).Visible[e.audience(record.index())]
	m, age := e.models.of(a.layout), p.age
	switch record.kind() {
	case older:
		age += history.Tick(a.Count(ageOrder))
		fallthrough
	case changed:
		a.delta(e.book(p.age).plan(m), track.At(h.Now()-age).Words(), e.residuals[:len(a.layout.Words)])
	default:
		a.Count(generationOrder)
		if readMask(&a.Reader, h.Schema); a.Bool() {
			a.delta(e.book(0).plan(m), e.zeros, e.residuals[:len(a.layout.Words)])
		} else {
			a.plain(e.residuals)
		}
	}
}

// delta follows readDelta.
func (a *auditor) delta(p *plan, base, residuals []int32) {
	clear(residuals)
	for next, before := 0, a.Left(); a.Bool(); next, before = next+1, a.Left() {
		if next += int(a.Count(coldOrder)); next >= len(p.cold) {
			return
		}
		residuals[p.cold[next]] = a.NonZero()
		a.charge(int(p.cold[next]), before)
	}
	for _, s := range p.hot {
		before := a.Left()
		residuals[s.word] = s.codes[s.context(base, residuals)].read(&a.Reader)
		a.charge(int(s.word), before)
	}
}

func (a *auditor) plain(scratch []int32) {
	for word := range a.layout.Words {
		before := a.Left()
		schema.ReadFull(&a.Reader, a.layout.Words[word:word+1], scratch)
		a.charge(word, before)
	}
}

// charge bills what was read since that many bits were left. The engine's own words belong to no component.
func (a *auditor) charge(word, before int) {
	for i := range a.layout.Parts {
		if part := &a.layout.Parts[i]; word >= part.Start && word < part.Start+len(part.Words) {
			a.bill.Components[part.Component] += before - a.Left()
			a.charged += before - a.Left()
			return
		}
	}
}
