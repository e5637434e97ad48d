package snapshot

import (
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
)

// An Encoder codes the newest tick of a history, for any number of clients.
type Encoder struct {
	// Priorities decides what goes first into a packet that cannot hold all.
	Priorities Priorities

	history *history.History
	dialect Dialect
	tick    history.Tick // of the last Begin
	models  models
	tables  [tableClasses]versionedTable
	// tuners and forks belong to the encoder that NewEncoder made.
	tuners [tableClasses]tuner
	forks  []*Encoder

	records        bitio.Writer // this tick's, each starting on a byte
	caches         []*encodingCache
	open           int // caches in use in this tick
	precoded       bool
	source         source
	resting        restingCache
	memo           memo
	ended, waiting setAfter
	classes        classes
	packet         packet

	// These are room for the words of an entity.
	residuals, zeros, roundedBase, roundedNow []int32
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
func NewEncoder(h *history.History, dialect Dialect) *Encoder {
	words := h.Schema.Words()
	e := &Encoder{history: h, dialect: dialect, models: models{rate: h.Rate, coarseStep: dialect.CoarseStep}}
	e.residuals, e.zeros, e.roundedBase, e.roundedNow = make([]int32, words), make([]int32, words), make([]int32, words), make([]int32, words)
	e.records.Write(1<<8, 8*removalBytes)
	return e
}

// Fork returns an encoder for another goroutine to use alongside this one, from its next Begin. A client gets
// the same bytes from either, and may change between them from tick to tick.
func (e *Encoder) Fork() *Encoder {
	fork := NewEncoder(e.history, e.dialect)
	e.forks = append(e.forks, fork)
	return fork
}

// Now is the tick that it codes.
func (e *Encoder) Now() history.Tick { return e.history.Now() }

// History is the one that it codes.
func (e *Encoder) History() *history.History { return e.history }

// Begin must follow each new tick of the history before a packet is written. It serves the forks too.
func (e *Encoder) Begin() {
	for _, fork := range e.forks {
		for _, p := range fork.caches[:fork.open] {
			own := e.cache(p.coding)
			own.sampled = own.sampled || p.sampled
			for w, b := range p.blocks {
				own.blocks[w].used |= b.used
			}
		}
	}
	slices.SortFunc(e.caches[:e.open], func(a, b *encodingCache) int { return a.compare(b.coding) })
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
	e.precoded, e.source.model, e.ended.valid, e.waiting.valid, e.classes.valid = false, nil, false, false, false
	e.records.Keep(removalBytes)
	e.renewCaches()
	for class := range e.tables {
		if t, b := &root.tuners[class], &e.tables[class]; b.version != t.version {
			b.adopt(t.frequent)
			before := e.records
			b.write(&e.records)
			b.version, b.bits = t.version, e.records.Len()-before.Len()
			e.records.Rewind(before)
		}
	}
	e.dropWoken()
}

type versionedTable struct {
	codeTable
	version uint32 // zero is the empty table, which every client starts with
	bits    int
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
