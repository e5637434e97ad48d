package snapshot

import (
	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// An Encoder codes the newest tick of a history, for any number of clients.
type Encoder struct {
	// Priorities decides what goes first into a packet that cannot hold all.
	Priorities Priorities

	history *history.History
	tick    history.Tick // of the last Begin
	models  models
	tables  [tableClasses]versionedTable
	// tuners and forks belong to the encoder that NewEncoder made.
	tuners [tableClasses]tuner
	forks  []*Encoder

	records        bitio.Writer // this tick's, each starting on a byte
	caches         []*encodingCache
	open           int // caches in use in this tick
	resting        restingCache
	memo           memo
	ended, waiting setAfter
	classes        classes
	packet         packet

	// These are room for the words of an entity, and for a delta whose size must come before it.
	residuals, zeros, roundedBase, roundedNow []int32
	delta                                     bitio.Writer
	scratch                                   bitset.Set
	// spare holds sets for the deferred entities of incomplete packets.
	spare       []bitset.Set
	spareBehind [][behindSize]behind
}

// A setAfter is a set of indexes that depends on the tick of a client's last packet. Nearly every client asks about the same one.
type setAfter struct {
	set   bitset.Set
	after history.Tick
	valid bool
}

// NewEncoder returns an encoder of h.
func NewEncoder(h *history.History) *Encoder {
	words := h.Schema.Words()
	e := &Encoder{history: h, models: models{rate: h.Rate}, residuals: make([]int32, words), zeros: make([]int32, words)}
	e.roundedBase, e.roundedNow = make([]int32, words), make([]int32, words)
	e.records.Write(1<<8, 16) // the records of removals: see Encoder.removal
	return e
}

// SetCoarseStep gives the step, in metres, of the positions in an Interest's Coarse. It must come first, and the decoders need it too.
func (e *Encoder) SetCoarseStep(step float32) { e.models.coarseStep = step }

// Fork returns an encoder for another goroutine to use alongside this one, from its next Begin. A client gets
// the same bytes from either, and may change between them from tick to tick.
func (e *Encoder) Fork() *Encoder {
	fork := NewEncoder(e.history)
	fork.SetCoarseStep(e.models.coarseStep)
	e.forks = append(e.forks, fork)
	return fork
}

// Now is the tick that it codes.
func (e *Encoder) Now() history.Tick { return e.history.Now() }

// Begin must follow each new tick of the history before a packet is written. It serves the forks too.
func (e *Encoder) Begin() {
	for _, fork := range e.forks {
		for _, p := range fork.caches[:fork.open] {
			own := e.cache(p.coding)
			own.coded.Grow(len(p.coded))
			own.coded.Union(p.coded)
		}
	}
	e.tune()
	e.shareSpares()
	e.restart(e)
	for _, fork := range e.forks {
		fork.restart(e)
	}
}

// shareSpares evens out the spare sets. A client takes one from the fork that writes its packet and gives it to the one
// that hears of the packet's fate, so one fork could otherwise make new sets for ever while another piles them up.
func (e *Encoder) shareSpares() {
	for _, fork := range e.forks {
		e.spare, fork.spare = append(e.spare, fork.spare...), fork.spare[:0]
	}
	each := len(e.spare) / (len(e.forks) + 1)
	for _, fork := range e.forks {
		kept := len(e.spare) - each
		fork.spare, e.spare = append(fork.spare, e.spare[kept:]...), e.spare[:kept]
	}
}

func (e *Encoder) restart(root *Encoder) {
	e.Priorities, e.tick = root.Priorities, e.history.Now()
	e.open, e.ended.valid, e.waiting.valid, e.classes.valid = 0, false, false, false
	e.records.Keep(removalBytes)
	for class := range e.tables {
		if t, b := &root.tuners[class], &e.tables[class]; b.version != t.version {
			b.adopt(t.frequent)
			b.version = t.version
		}
	}
	e.dropWoken()
}

type versionedTable struct {
	codeTable
	version uint32 // zero is the empty table, which every client starts with
}

func (e *Encoder) words() int { return len(e.history.Alive()) }

func (e *Encoder) endedAfter(tick history.Tick) bitset.Set {
	if c := &e.ended; !c.valid || c.after != tick {
		c.valid, c.after = true, tick
		c.set.Reset(e.words())
		e.history.AddEnded(c.set, tick)
		if tick+1 < e.history.Oldest() {
			c.set.Fill() // too long ago to tell
		}
	}
	return e.ended.set
}

// code writes an entity's record. Where the coding's base is no use, or it has none, that is the full state.
func (e *Encoder) code(index uint32, c coding) entry {
	h := e.history
	track := h.Track(index)
	state := track.Newest()
	full := h.Schema.Layout(state.LayoutID())
	layout, words := full.Visible[c.audience], state.Words()
	m := e.models.of(layout)
	if c.detail == coarse {
		words = m.rounded(e.roundedNow, words)
	}
	out, private := entry{hash: hash(index, state.Generation(), layout, words)}, layout != full
	if c.age > 0 {
		if base := track.At(h.Now() - history.Tick(c.age)); e.alike(base, state, c.audience) {
			out.handle = e.codeDelta(index, m, base.Words(), words, c)
			// The owner may have had a component at the baseline that is now gone.
			private = private || c.audience != schema.Owner && base.LayoutID() != state.LayoutID()
		}
	}
	if out.handle == 0 {
		out.handle = e.codeFullState(index, state.Generation(), m, words)
	}
	if out.handle.kind() == provisional {
		out.hash = 0 // a client that skips it could not work that out
	}
	if private {
		out.reader = readerOf(words[schema.OwnerWord], words[schema.TeamWord])
	}
	return out
}

// codeFullState falls back on plain values, whose size has a known bound.
func (e *Encoder) codeFullState(index, generation uint32, m *model, words []int32) recordHandle {
	w, table := &e.records, &e.tables[fullClass]
	start := w.Align()
	writeIdentity(w, e.history.Schema, generation, m.layout.Mask)
	identified := *w
	if table.version != 0 {
		m.subtract(e.residuals, e.zeros, words, 0)
		w.Bool(true)
		writeDelta(w, table.plan(m), e.zeros, e.residuals)
	}
	if table.version == 0 || w.Len()-8*start > MaxRecordBits {
		w.Rewind(identified)
		w.Bool(false)
		schema.WriteFull(w, m.layout.Words, words)
	}
	return makeHandle(index, refreshed, start, w.Len()-8*start)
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

// codeDelta returns zero if the delta comes out larger than a record may be.
func (e *Encoder) codeDelta(index uint32, m *model, base, words []int32, c coding) recordHandle {
	base = e.subtract(m, base, words, c)
	plan := e.tables[c.tableClass()].plan(m)
	plan.drift(e.residuals, base, -history.Tick(c.age))
	start, w := e.records.Align(), &e.records
	if c.kind() != changed {
		w = &e.delta
		w.Reset()
	}
	if e.models.detailed() {
		c.detail.write(w)
	}
	if writeDelta(w, plan, base, e.residuals); w != &e.records {
		c.writeHead(&e.records, w.Len())
		delta, _ := w.Open(64)
		e.records.Copy(delta, w.Len())
	}
	if size := e.records.Len() - 8*start; size <= MaxRecordBits {
		return makeHandle(index, c.kind(), start, size)
	}
	return 0
}
