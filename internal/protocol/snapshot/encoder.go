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

	records bitio.Writer // this tick's, each starting on a byte
	caches  []*encodingCache
	open    int // caches in use in this tick
	resting restingCache
	ended   endings
	classes classes
	packet  packet

	residuals, zeros []int32
	scratch          bitset.Set
	// spare holds sets for the deferred entities of incomplete packets.
	spare       []bitset.Set
	spareBehind [][behindSize]behind
}

// endings is the indexes whose entity ended after a tick. Nearly every client asks about the same one.
type endings struct {
	set   bitset.Set
	after history.Tick
	valid bool
}

// NewEncoder returns an encoder of h.
func NewEncoder(h *history.History) *Encoder {
	words := h.Schema.Words()
	e := &Encoder{history: h, models: models{rate: h.Rate}, residuals: make([]int32, words), zeros: make([]int32, words)}
	e.records.Write(1<<8, 16) // the records of removals: see Encoder.removal
	return e
}

// Fork returns an encoder for another goroutine to use alongside this one, from its next Begin. A client gets
// the same bytes from either, and may change between them from tick to tick.
func (e *Encoder) Fork() *Encoder {
	fork := NewEncoder(e.history)
	e.forks = append(e.forks, fork)
	return fork
}

// Now is the tick that it codes.
func (e *Encoder) Now() history.Tick { return e.history.Now() }

// Begin must follow each new tick of the history before a packet is written. It serves the forks too.
func (e *Encoder) Begin() {
	for _, fork := range e.forks {
		for _, p := range fork.caches[:fork.open] {
			own := e.cache(p.age, p.audience)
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
	e.open, e.ended.valid, e.classes.valid = 0, false, false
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

// table returns the one for deltas of an age, or with zero for full states.
func (e *Encoder) table(age history.Tick) *versionedTable { return &e.tables[ageClass(age)] }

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

// code writes an entity's record against its state of some ticks ago, with the table of the packet's
// age. Where that state is no use as a baseline, or the age is zero, it writes the full state.
func (e *Encoder) code(index uint32, age, packetAge history.Tick, audience schema.Audience) entry {
	h := e.history
	track := h.Track(index)
	state := track.Newest()
	full := h.Schema.Layout(state.LayoutID())
	layout, words := full.Visible[audience], state.Words()
	out, private := entry{hash: hash(index, state.Generation(), layout, words)}, layout != full
	if age > 0 {
		if base := track.At(h.Now() - age); e.alike(base, state, audience) {
			out.handle = e.codeDelta(index, layout, base, state, age, packetAge)
			// The owner may have had a component at the baseline that is now gone.
			private = private || audience != schema.Owner && base.LayoutID() != state.LayoutID()
		}
	}
	if out.handle == 0 {
		out.handle = e.codeFullState(index, state, layout)
	}
	if private {
		out.reader = readerOf(words[schema.OwnerWord], words[schema.TeamWord])
	}
	return out
}

// codeFullState falls back on plain values, whose size has a known bound.
func (e *Encoder) codeFullState(index uint32, state history.State, layout *schema.Layout) recordHandle {
	w, table := &e.records, e.table(0)
	start := w.Align()
	writeIdentity(w, e.history.Schema, state.Generation(), layout.Mask)
	identified := *w
	if table.version != 0 {
		m := e.models.of(layout)
		m.subtract(e.residuals, e.zeros, state.Words(), 0)
		w.Bool(true)
		writeDelta(w, table.plan(m), e.zeros, e.residuals)
	}
	if table.version == 0 || w.Len()-8*start > MaxRecordBits {
		w.Rewind(identified)
		w.Bool(false)
		schema.WriteFull(w, layout.Words, state.Words())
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

// codeDelta returns zero if the delta comes out larger than a record may be.
func (e *Encoder) codeDelta(index uint32, layout *schema.Layout, base, state history.State, age, packetAge history.Tick) recordHandle {
	m, k := e.models.of(layout), changed
	m.subtract(e.residuals, base.Words(), state.Words(), age)
	start := e.records.Align()
	if age != packetAge {
		k = older
		e.records.Count(uint32(age-packetAge), ageOrder)
	}
	plan := e.table(packetAge).plan(m)
	plan.drift(e.residuals, base.Words(), -age)
	writeDelta(&e.records, plan, base.Words(), e.residuals)
	if size := e.records.Len() - 8*start; size <= MaxRecordBits {
		return makeHandle(index, k, start, size)
	}
	return 0
}
