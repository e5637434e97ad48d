package snapshot

import (
	"math"
	"math/bits"

	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/schema"
)

// A model says what both ends expect of an entity's words: the value that a residual is measured
// from, and the context that hints at the residual's size. It follows from the layout alone.
type model struct {
	layout *schema.Layout
	// order lists the words in coding order, in which a hint comes before the word that uses it.
	order []hintedWord
	// wrapping lists the words that are narrower than 32 bits and wrap around, as angles do.
	wrapping []int32
	// A position moves by the mean of its old and new velocity: gain is units of position per tick
	// and summed unit of velocity, in fixed point so that every platform rounds alike.
	axes int
	gain int64
	// coarsening is empty in a game that sends all at full precision.
	coarsening schema.Coarsening
}

type hintedWord struct {
	word int32
	// hint is the word whose residual gives the context, or noHint to use this word's old value.
	hint int32
}

const (
	noHint   = -1
	contexts = 8
	gainBits = 24
)

func newModel(l *schema.Layout, rate history.Rate) *model {
	m := &model{layout: l}
	if l.Position.Len > 0 && l.Position.Len == l.Velocity.Len {
		m.axes = l.Position.Len
		m.gain = int64(min(math.Round(l.Velocity.Step/l.Position.Step/float64(2*rate.Hz)*(1<<gainBits)), 1<<40))
	}
	for i, word := range l.Words {
		if word.Unused != 0 {
			m.wrapping = append(m.wrapping, int32(i))
		}
	}
	planned := make([]bool, len(l.Words))
	add := func(word, hint int) {
		if !planned[word] {
			planned[word] = true
			m.order = append(m.order, hintedWord{int32(word), int32(hint)})
		}
	}
	// The two level axes change together. The vertical one has its own life: on the ground or in the air.
	motion := noHint
	for _, slot := range []schema.Slot{l.Velocity, l.Position} {
		for axis := range slot.Len {
			switch {
			case slot == l.Position && m.axes > 0:
				add(slot.Word+axis, l.Velocity.Word+axis)
			case axis == slot.Len-1:
				add(slot.Word+axis, slot.Word)
			default:
				add(slot.Word+axis, noHint)
			}
		}
		if motion == noHint && slot.Len > 0 {
			motion = slot.Word
		}
	}
	for _, part := range l.Parts {
		hint := motion
		for word := part.Start; word < part.Start+len(part.Words); word++ {
			if !planned[word] {
				add(word, hint)
				hint = word
			}
		}
	}
	for word := range schema.EngineWords {
		add(word, noHint)
	}
	return m
}

// context sorts the size of the hint into 0, 1–2 bits, 3–4 bits, and so on.
func (s hintedWord) context(base, residuals []int32) int {
	v := base[s.word]
	if s.hint != noHint {
		v = residuals[s.hint]
	}
	magnitude := uint32((v ^ v>>31) - v>>31)
	return min(bits.Len64(uint64(magnitude)<<1|1)>>1, contexts-1)
}

func (m *model) travel(base, now []int32, axis int, age history.Tick) int32 {
	velocity := m.layout.Velocity.Word + axis
	return int32(((int64(base[velocity])+int64(now[velocity]))*int64(age)*m.gain + 1<<(gainBits-1)) >> gainBits)
}

// subtract fills residuals with how far each word is from what is expected.
func (m *model) subtract(residuals, base, now []int32, age history.Tick) {
	words := m.layout.Words
	residuals, base, now = residuals[:len(words)], base[:len(words)], now[:len(words)]
	for i := range residuals {
		residuals[i] = now[i] - base[i]
	}
	for _, i := range m.wrapping {
		residuals[i] = words[i].Wrap(residuals[i])
	}
	for axis := range m.axes {
		residuals[m.layout.Position.Word+axis] -= m.travel(base, now, axis, age)
	}
}

// add is the reverse of subtract.
func (m *model) add(now, base, residuals []int32, age history.Tick) {
	for i, word := range m.layout.Words {
		now[i] = word.Wrap(base[i] + residuals[i])
	}
	for axis := range m.axes {
		now[m.layout.Position.Word+axis] += m.travel(base, now, axis, age)
	}
}

// models holds the model of each layout met so far.
type models struct {
	rate history.Rate
	// coarseStep is that of far positions, or zero.
	coarseStep float32
	byID       []*model
}

func (ms *models) of(l *schema.Layout) *model {
	if l.ID >= len(ms.byID) {
		ms.byID = append(ms.byID, make([]*model, l.ID+1-len(ms.byID))...)
	}
	if ms.byID[l.ID] == nil {
		ms.byID[l.ID] = newModel(l, ms.rate)
		ms.byID[l.ID].coarsening = l.AppendCoarsening(nil, ms.coarseStep)
	}
	return ms.byID[l.ID]
}
