package snapshot

import (
	"math"
	"slices"

	"github.com/retick/retick/internal/base/bitio"
	"github.com/retick/retick/internal/base/bitset"
	"github.com/retick/retick/internal/state/history"
)

// A tuner fits one age class's code table to a sample of the deltas that the match really produces.
type tuner struct {
	frequent []frequentField
	version  uint32

	tallies []tally // by global word
	samples int     // deltas in the tallies
	refitAt int
	// calm is how many fits in a row have found nothing better. Each halves the sampling.
	calm uint
	// drifted is set while the sample assumes other drifts than the table.
	drifted bool

	fits []fit
}

// A tally counts one word's residuals. Those of a word that is never sampled stay out of the cache.
type tally struct {
	counts *[contexts][lengths]uint16
	// nonZero is how many of the total a rare field would have paid for.
	total, nonZero int
	// drift is the one that the counts assume.
	drift  int32
	ballot ballot
}

type fit struct {
	frequentField
	saving int // bits, against leaving the field rare
}

const (
	// Fits come quickly at first, and then each time half the sample has been renewed.
	firstRefit = 32
	fullSample = 4096
	// A cache gives at most so many samples in a tick, and once there is a fair first table only in one snapshot of so many.
	mostSamples, steadyEvery = 64, 4
	fairSample               = 512
	maxCalm                  = 3
	// rareCost is about what a rare field pays beyond its digits when it changes.
	rareCost = 11
	// A new table is sent to every client, so it must save this many bits, and a bit in every
	// few deltas, on the sample.
	minSaving    = 200
	deltasPerBit = 3
)

// tune samples the records that were used in the last tick. Which records it takes does not depend on the order in which
// they were coded, nor on the fork that did it.
func (e *Encoder) tune() {
	for _, p := range e.caches[:e.open] {
		// Every client gets the tables, and a word's drift or usual size would tell it another player's secret.
		if p.sampled && e.tick-history.Tick(p.age) >= e.history.Oldest() && (p.age > 0 || p.detail == fine) {
			e.sample(p)
		}
	}
	// One fit a tick at most keeps their cost from adding up to a spike.
	for class := range e.tuners {
		if t := &e.tuners[class]; t.samples >= max(t.refitAt, firstRefit) {
			t.refit(e.mostFrequent(class))
			break
		}
	}
}

// mostFrequent halves the tables for deltas where a packet may need two.
func (e *Encoder) mostFrequent(class int) int {
	if e.dialect.detailed() && class != fullClass {
		return maxFrequent / 2
	}
	return maxFrequent
}

func (e *Encoder) sample(p *encodingCache) {
	h, t, age := e.history, &e.tuners[p.tableClass()], history.Tick(p.age)
	if t.samples >= fairSample {
		// The tallies have left the processor's cache by every tick, so a steady tuner takes the samples of several at once.
		if (e.tick/history.Tick(h.Rate.Every)+history.Tick(p.tableClass()))%(steadyEvery<<t.calm) != 0 {
			return
		}
	}
	// An owner also asks for an entity of which only a secret has changed, and the tables must not tell of that.
	if e.scratch.Reset(e.words()); age == 0 {
		e.scratch.Fill()
	}
	for seen := range p.audience + 1 {
		h.AddChangedFor(seen, e.scratch, e.tick-age, e.tick)
	}
	taken := e.packet.indexes[:0]
	for w, b := range p.blocks {
		taken = bitset.AppendWord(taken, w, b.used&e.scratch[w])
	}
	var skip uint32 // a mask: one record in skip+1 is taken
	for used := len(taken); used > mostSamples; used /= 2 {
		skip = skip<<1 | 1
	}
	taken = slices.DeleteFunc(taken, func(index uint32) bool { return (index+uint32(e.tick)<<12)*0x9E3779B1>>12&skip != 0 })
	e.packet.indexes = taken
	e.fetch(taken, h.Now()-e.tick+age)
	for _, index := range taken {
		state, base := h.Track(index).At(e.tick), e.zeros
		if p.age > 0 {
			old := h.Track(index).At(e.tick - age)
			if !e.alike(old, state, p.audience) {
				continue
			}
			base = old.Words()
		}
		m := e.models.of(h.Schema.Layout(state.LayoutID()).Visible[p.audience])
		words := state.Words()
		if p.detail == coarse {
			words = m.rounded(e.roundedNow, words)
		}
		t.count(m, e.subtract(m, base, words, p.coding), e.residuals, age)
	}
}

func (t *tuner) count(m *model, base, residuals []int32, age history.Tick) {
	if t.samples == math.MaxUint16 {
		return
	}
	t.samples++
	for _, s := range m.order {
		global := m.layout.Global[s.word]
		if missing := global + 1 - len(t.tallies); missing > 0 {
			t.tallies = append(t.tallies, make([]tally, missing)...)
		}
		word := &t.tallies[global]
		if word.counts == nil {
			word.counts = new([contexts][lengths]uint16)
		}
		context := 0 // a full state's table makes no use of them
		if age > 0 {
			context = s.context(base, residuals)
		}
		if word.total++; residuals[s.word] != 0 {
			word.nonZero++
		}
		if base[s.word] != 0 {
			word.ballot.vote(residuals[s.word], age, word.drift)
			residuals[s.word] -= word.drift * int32(age)
		}
		_, length := bitio.Digits(residuals[s.word])
		word.counts[context][length]++
	}
}

// refit replaces the table if a better one is worth sending.
func (t *tuner) refit(most int) {
	if t.electDrifts() {
		return
	}
	t.fits = t.fits[:0]
	gain := 0
	for _, word := range t.frequent {
		gain -= rareCost*t.tallies[word.global].nonZero - word.cost(t.tallies[word.global].counts)
	}
	for global, tally := range t.tallies {
		// A frequent field costs every delta a bit at least, so a rare change never pays for that.
		rare := rareCost * tally.nonZero
		if rare <= tally.total {
			continue
		}
		if word, cost := fitField(global, tally.counts); cost < rare {
			word.drift = tally.drift
			t.fits = append(t.fits, fit{word, rare - cost})
		}
	}
	slices.SortStableFunc(t.fits, func(a, b fit) int { return b.saving - a.saving })
	t.fits = t.fits[:min(len(t.fits), most)]
	for _, f := range t.fits {
		gain += f.saving
	}
	if t.drifted || gain >= max(minSaving, t.samples/deltasPerBit) {
		t.frequent = t.frequent[:0]
		for _, f := range t.fits {
			t.frequent = append(t.frequent, f.frequentField)
		}
		slices.SortFunc(t.frequent, func(a, b frequentField) int { return a.global - b.global })
		t.version, t.calm, t.drifted = t.version+1, 0, false
	} else if t.samples >= 2*fairSample {
		t.calm = min(t.calm+1, maxCalm)
	}
	t.decay()
}

// electDrifts reports whether one has changed. The sample is then of no use, and begins again.
func (t *tuner) electDrifts() (changed bool) {
	if t.drifted {
		return false
	}
	for i := range t.tallies {
		word := &t.tallies[i]
		drift := word.ballot.elect(word.drift)
		word.drift, changed = drift, changed || drift != word.drift
	}
	if !changed {
		return false
	}
	for i := range t.tallies {
		if word := &t.tallies[i]; word.counts != nil {
			*word.counts, word.total, word.nonZero = [contexts][lengths]uint16{}, 0, 0
		}
	}
	t.drifted, t.samples, t.calm = true, 0, 0
	return true
}

// decay halves a full sample, so that the table follows a match that changes.
func (t *tuner) decay() {
	for ; t.samples >= fullSample; t.samples /= 2 {
		for i := range t.tallies {
			t.tallies[i].halve()
		}
	}
	t.refitAt = min(2*t.samples, fullSample)
}

func (t *tally) halve() {
	if t.counts == nil {
		return
	}
	t.total, t.nonZero = t.total/2, t.nonZero/2
	for context := range t.counts {
		for length := range lengths {
			t.counts[context][length] /= 2
		}
	}
}
