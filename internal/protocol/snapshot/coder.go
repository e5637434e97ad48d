package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A source is an entity's newest state, as an audience sees it at a precision. Its records against all baselines share it.
type source struct {
	index     uint32
	audience  schema.Audience
	precision detail

	track *history.Track
	state history.State
	model *model
	words []int32
	hash  uint32
	// private is set if another audience sees more.
	private bool
	// layoutChanged is set if the base of its last delta had other components.
	layoutChanged bool
}

func (e *Encoder) sourceOf(index uint32, audience schema.Audience, precision detail) *source {
	s := &e.source
	if s.model != nil && s.index == index && s.audience == audience && s.precision == precision {
		return s
	}
	s.index, s.audience, s.precision, s.track = index, audience, precision, e.history.Track(index)
	s.state = s.track.Newest()
	full := e.history.Schema.Layout(s.state.LayoutID())
	s.model, s.words, s.private = e.models.of(full.Visible[audience]), s.state.Words(), full.Visible[audience] != full
	if precision == coarse {
		s.words = s.model.rounded(e.roundedNow, s.words)
	}
	s.hash = e.dialect.checksumTerm(hash(index, s.state.Generation(), s.model.layout, s.words))
	return s
}

// code writes an entity's record. Where the coding's base is no use, or it has none, that is the full state.
func (e *Encoder) code(index uint32, c coding) entry {
	s := e.sourceOf(index, c.audience, c.detail.precision())
	out, isPrivate := entry{hash: s.hash, private: c.audience != schema.Everyone}, s.private
	if c.age > 0 {
		if base := s.track.At(e.tick - history.Tick(c.age)); e.alike(base, s.state, c.audience) {
			out.handle = e.codeDelta(s, base.Words(), c)
			// The owner may have had a component at the baseline that is now gone.
			s.layoutChanged = base.LayoutID() != s.state.LayoutID()
			isPrivate = isPrivate || c.audience != schema.Owner && s.layoutChanged
		}
	}
	if out.handle == 0 {
		out.handle = e.codeFullState(s)
	}
	if isPrivate {
		out.reader = reader{s.words[schema.OwnerWord], s.words[schema.TeamWord]}
	}
	return out
}

// codeFullState falls back on plain values, whose size has a known bound.
func (e *Encoder) codeFullState(s *source) recordHandle {
	w, table, m, words := &e.records, &e.tables[fullClass], s.model, s.words
	start := w.Align()
	writeIdentity(w, e.history.Schema, s.state.Generation(), m.layout.Mask)
	identified := *w
	if table.version != 0 {
		m.subtract(e.residuals, e.zeros, words, 0)
		w.Bool(true)
		writeDelta(w, table.plan(m), e.zeros, e.residuals, false)
	}
	if table.version == 0 || w.Len()-8*start > MaxRecordBits {
		w.Rewind(identified)
		w.Bool(false)
		schema.WriteFull(w, m.layout.Words, words)
	}
	return makeHandle(s.index, refreshed, s.precision, start, w.Len()-8*start)
}

// alike reports whether every client of an audience saw the same components of both states. A new
// owner or team sees more than it did.
func (e *Encoder) alike(base, state history.State, audience schema.Audience) bool {
	if !base.Exists() || base.Generation() != state.Generation() {
		return false
	}
	old, layout := e.history.Schema.Layout(base.LayoutID()), e.history.Schema.Layout(state.LayoutID())
	if old.Visible[audience] != layout.Visible[audience] {
		return false
	}
	was, is := base.Words(), state.Words()
	return was[schema.OwnerWord] == is[schema.OwnerWord] && was[schema.TeamWord] == is[schema.TeamWord] ||
		old == layout && layout.Visible[schema.Everyone] == layout
}

// subtract fills the residuals of words that already have a coding's precision, and returns the base that they are from.
func (e *Encoder) subtract(m *model, base, words []int32, c coding) []int32 {
	if c.detail != fine {
		base = m.rounded(e.roundedBase, base)
	}
	if m.subtract(e.residuals, base, words, history.Tick(c.age)); c.detail == coarse {
		m.shrink(e.residuals)
	}
	return base
}

// codeDelta returns zero if the delta comes out too large for a record with a head.
func (e *Encoder) codeDelta(s *source, base []int32, c coding) recordHandle {
	base = e.subtract(s.model, base, s.words, c)
	plan := e.tables[c.tableClass()].plan(s.model)
	plan.drift(e.residuals, base, -history.Tick(c.age))
	start := e.records.Align()
	writeDelta(&e.records, plan, base, e.residuals, e.dialect.Rosters)
	if size := e.records.Len() - 8*start; size <= MaxRecordBits-bitio.MaxBits {
		return makeHandle(s.index, changed, c.detail, start, size)
	}
	return 0
}
