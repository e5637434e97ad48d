package snapshot

import (
	"errors"
	"math"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/prefetch"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// Why a packet is refused. After the last two, only a full snapshot helps.
var (
	ErrMalformed = errors.New("the snapshot is malformed")
	ErrBaseline  = errors.New("the snapshot builds on a baseline that is not held")
	ErrChecksum  = errors.New("the snapshot's checksum does not match the rebuilt state")
)

// A Decoder rebuilds the tracks of the entities that one client is sent. It takes snapshots in
// ascending order of tick; one that comes late is superseded, and the caller drops it.
type Decoder struct {
	// Tracks holds the states by entity index.
	Tracks []history.Track

	schema       *schema.Schema
	rate         history.Rate
	dialect      Dialect
	models       models
	tables       receivedTables
	spare        []history.Track
	rosters      []datedRoster
	spareRosters []roster
	// allowance is what is left of the Limit.
	allowance int

	// The snapshot that was read and is not yet committed.
	tick, age history.Tick
	// inUse is its tables, in the order of tableClassesOf.
	inUse              [3]*codeTable
	updates            []Update
	words              []int32
	residuals          []int32
	zeros, roundedBase []int32
}

// An Update is one record of the last snapshot read.
type Update struct {
	Index      uint32
	kind       kind
	detail     detail
	withheld   bool
	skipped    bool // a provisional record, which then counts as a removal
	generation uint32
	layout     *schema.Layout
	base       history.Tick // the oldest tick that later records can build on
	start      int          // of its words
}

// NewDecoder returns a decoder that holds nothing.
func NewDecoder(s *schema.Schema, rate history.Rate, dialect Dialect) *Decoder {
	return &Decoder{
		schema: s, rate: rate, dialect: dialect, models: models{rate: rate, coarseStep: dialect.CoarseStep}, allowance: math.MaxInt,
		residuals: make([]int32, s.Words()), zeros: make([]int32, s.Words()), roundedBase: make([]int32, s.Words()),
	}
}

// Limit bounds the words of all the entities that are read from now on, after which everything is malformed.
// A packet's own size does that for a client, but a relayed message can be far larger.
func (d *Decoder) Limit(words int) { d.allowance = words }

// Read decodes and checks the snapshot of a tick whose baseline is age ticks older, or which has none
// if age is zero. Nothing changes until Commit, so a bad packet leaves no trace.
func (d *Decoder) Read(r *bitio.Reader, tick, age history.Tick) (Coverage, error) {
	if age < 0 || age > d.rate.Baselines() {
		return 0, ErrMalformed
	}
	d.prefetch(tick - age)
	d.tick, d.age, d.updates, d.words = tick, age, d.updates[:0], d.words[:0]
	d.tables.begin(tick, age)
	coverage := Complete
	if !r.Bool() {
		coverage = Coverage(r.Read(1))
	}
	for i, class := range tableClassesOf(age, d.dialect.detailed()) {
		if class >= 0 {
			d.inUse[i] = d.tables.read(r, class)
		}
	}
	if err := d.readRoster(r); err != nil {
		return 0, err
	}
	for _, special := range []bool{true, false} {
		if err := d.readList(r, special); err != nil {
			return 0, err
		}
	}
	var sum uint32
	for _, u := range d.updates {
		if u.kind != removed && u.kind != provisional {
			sum += d.dialect.checksumTerm(hash(u.Index, u.generation, u.layout, d.words[u.start:]))
		}
	}
	claimed := r.Read(checksumBits)
	if d.dialect.Rosters {
		d.tables.readOffer(r)
	}
	if r.Failed() {
		return 0, ErrMalformed
	}
	if claimed != d.dialect.checksum(sum) {
		return 0, ErrChecksum
	}
	return coverage, nil
}

// prefetch expects the entities of the last snapshot again. It matters where one process runs many clients.
func (d *Decoder) prefetch(base history.Tick) {
	for i := range d.updates {
		if index := int(d.updates[i].Index); index < len(d.Tracks) {
			prefetch.Slice(d.Tracks[index : index+1])
		}
	}
	for i := range d.updates {
		if index := int(d.updates[i].Index); index < len(d.Tracks) {
			d.Tracks[index].PrefetchFrom(base)
		}
	}
}

func (d *Decoder) readList(r *bitio.Reader, special bool) error {
	count := r.Count(listOrder)
	if count == 0 {
		return nil
	}
	order, next := uint(r.Read(gapOrderBits)), uint64(0)
	for range count {
		index := next + uint64(r.Count(order))
		if index >= schema.MaxEntities || r.Failed() || len(d.words) > d.allowance {
			return ErrMalformed
		}
		next = index + 1
		u := Update{Index: uint32(index), kind: changed, start: len(d.words)}
		if special {
			u.kind = kind(r.Read(kindBits))
		}
		if d.dialect.detailed() && u.kind != removed {
			u.detail = readDetail(r)
		}
		if err := d.readRecord(r, &u); err != nil {
			return err
		}
		d.updates = append(d.updates, u)
	}
	return nil
}

func (d *Decoder) readRecord(r *bitio.Reader, u *Update) error {
	u.base = d.tick - d.rate.Baselines()
	switch u.kind {
	case removed:
		u.withheld = r.Bool()
		return nil
	case older, changed:
		return d.readDelta(r, u)
	default:
		generation, mask := readIdentity(r, d.schema)
		layout, ok := d.schema.LayoutOf(mask)
		if !ok || generation == 0 {
			return ErrMalformed
		}
		u.generation, u.layout = generation, layout
		if r.Bool() {
			d.addDelta(r, d.inUse[fullTable], layout, d.zeros, coding{})
		} else {
			schema.ReadFull(r, layout.Words, d.stage(layout))
		}
		return nil
	}
}

func (d *Decoder) readDelta(r *bitio.Reader, u *Update) error {
	c := readHead(r, u.kind, u.detail, d.age)
	if d.age == 0 || history.Tick(c.age) > d.rate.Baselines() {
		return ErrMalformed
	}
	if u.base = d.tick - history.Tick(c.age); c.provisional {
		u.kind = provisional
	}
	var base history.State
	if int(u.Index) < len(d.Tracks) {
		base = d.Tracks[u.Index].At(u.base)
	}
	switch {
	case c.provisional && (!base.Exists() || base.Tick() != u.base):
		// Its full state was lost. Whatever is still held at the index is gone.
		r.Skip(uint(c.size))
		u.kind, u.withheld, u.skipped = removed, true, true
		return nil
	case !base.Exists():
		return ErrBaseline
	}
	end, table := r.Left()-c.size, d.inUse[c.detail.precision()]
	if history.Tick(c.tableAge) != d.age {
		table = d.tables.atBaseline(c.tableClass())
	}
	u.generation, u.layout = base.Generation(), d.schema.Layout(base.LayoutID())
	if d.addDelta(r, table, u.layout, base.Words(), c.coding); c.provisional && r.Left() != end {
		return ErrMalformed
	}
	return nil
}

func (d *Decoder) addDelta(r *bitio.Reader, table *codeTable, l *schema.Layout, base []int32, c coding) {
	m, residuals, words, age := d.models.of(l), d.residuals[:len(l.Words)], d.stage(l), history.Tick(c.age)
	if c.detail != fine {
		base = m.rounded(d.roundedBase, base)
	}
	plan := table.plan(m)
	readDelta(r, plan, base, residuals, d.dialect.Rosters && age > 0)
	if plan.drift(residuals, base, age); c.detail != coarse {
		m.add(words, base, residuals, age)
		return
	}
	m.expand(residuals)
	m.add(words, base, residuals, age)
	m.coarsening.Round(words)
}

func (d *Decoder) stage(l *schema.Layout) []int32 {
	start := len(d.words)
	d.words = slices.Grow(d.words, len(l.Words))[:start+len(l.Words)]
	return d.words[start:]
}

// Cut has the full snapshot that was just read remove every entity that it does not name.
func (d *Decoder) Cut() {
	for index := range d.Tracks {
		if d.Tracks[index].Newest().Exists() {
			d.updates = append(d.updates, Update{Index: uint32(index), kind: removed})
		}
	}
}

// Commit adds the snapshot that Read accepted to the tracks, and returns its records, which last
// until the next Read. States that are in force from keep onward stay, as far as the window allows.
func (d *Decoder) Commit(keep history.Tick) []Update {
	d.tables.commit(d.tick, d.tick-d.rate.Baselines())
	if d.dialect.Rosters {
		d.commitRoster()
	}
	if d.allowance != math.MaxInt {
		d.allowance -= len(d.words)
	}
	keep = max(keep, d.tick-2*d.rate.Baselines())
	for _, u := range d.updates {
		if int(u.Index) >= len(d.Tracks) {
			d.Tracks = append(d.Tracks, make([]history.Track, int(u.Index)+1-len(d.Tracks))...)
		}
		track := &d.Tracks[u.Index]
		last := track.Newest()
		if last != nil && last.Tick() >= d.tick {
			continue // named twice, as after a Cut
		}
		if u.kind == removed {
			track.Remove(d.tick, u.withheld)
			continue
		}
		cut := u.kind == entered && d.returns(track)
		if n := len(d.spare) - 1; last == nil && n >= 0 {
			*track, d.spare = d.spare[n], d.spare[:n]
		}
		track.Forget(min(keep, u.base))
		track.Push(d.tick, u.generation, u.layout, d.words[u.start:u.start+len(u.layout.Words)], cut)
	}
	return d.updates
}

// returns tells an entity that left and came back, with its removal lost, from an arrival that is
// repeated until acknowledged: the server would not repeat what the baseline already held.
func (d *Decoder) returns(track *history.Track) bool {
	last := track.Newest()
	if d.age == 0 {
		return last != nil && (d.tick-last.Tick()).Instant() > d.rate.Reckoning()
	}
	return track.At(d.tick - d.age).Continues(last)
}

// Release frees the track of an index whose newest state is a removal, for the next entity to use.
func (d *Decoder) Release(index uint32) {
	if track := &d.Tracks[index]; track.Newest() != nil {
		track.Clear()
		d.spare, *track = append(d.spare, *track), history.Track{}
	}
}
