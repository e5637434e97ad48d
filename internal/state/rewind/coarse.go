package rewind

import (
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A Witness knows which entities a client was sent at the lower precision.
type Witness interface {
	SawCoarse(index uint32, tick history.Tick) bool
}

// A lens rounds states as they were rounded for a witness.
type lens struct {
	schema  *schema.Schema
	step    float32
	witness Witness
	index   uint32 // of the entity being sampled

	coarsening schema.Coarsening
	// rounded has room for the three states of one sample, which take turns.
	rounded [3]history.State
	next    int
}

// SetCoarseStep gives the step of far positions, in a game with detail by distance.
func (x *Index) SetCoarseStep(step float32) {
	x.lens = lens{schema: x.history.Schema, step: step}
	x.sampler.Seen = x.lens.see
}

// SeeAs makes every query, until the next call, find the entities as a witness was sent them. With nil they are exact.
func (x *Index) SeeAs(w Witness) { x.lens.witness = w }

func (l *lens) see(state history.State, tick history.Tick) history.State {
	if l.witness == nil || !l.witness.SawCoarse(l.index, tick) {
		return state
	}
	l.next = (l.next + 1) % len(l.rounded)
	l.rounded[l.next] = append(l.rounded[l.next][:0], state...)
	l.coarsening = l.schema.Layout(state.LayoutID()).AppendCoarsening(l.coarsening[:0], l.step)
	l.coarsening.Round(l.rounded[l.next].Words())
	return l.rounded[l.next]
}
