package v1

import (
	"math"

	"github.com/retick/retick/internal/state/schema"
)

const (
	// engineWords begin every entity: its count of teleports, its owner, its team, and the input that spawned it.
	engineWords = 4
	audiences   = 3
	gainBits    = 24
	noHint      = -1
)

// A layout is the words of an entity that has a certain set of components, and how a delta predicts them.
type layout struct {
	words []word
	// global is each word's index among all the words of the schema, by which a code table names it.
	global []int32
	// order lists the words as a delta codes them, so that a hint comes before the word that uses it.
	order []hinted

	position, velocity vector
	// A position with a velocity of as many axes moves by the mean of the old and the new one, times gain.
	moves bool
	gain  int64
}

// A hinted word has another whose residual gives its context. With noHint, its own old value does.
type hinted struct{ word, hint int32 }

// A vector is the two or three words that have one role, or none.
type vector struct {
	first, axes int32
	precision   float64
}

// newLayout puts the components of a wider audience first. It is given the words of each component of the schema,
// and those of the mask that have a bulk in this layout.
func newLayout(s *schema.Schema, components [][]word, mask, bulk schema.Mask, hz int) *layout {
	l := &layout{words: []word{{width: 4}, {}, {}, {}}, global: []int32{0, 1, 2, 3}}
	var ends []int32
	for audience := range schema.Audience(audiences) {
		global := engineWords
		for i, t := range s.Components {
			if mask>>i&1 != 0 && t.Audience == audience {
				l.addComponent(t, global, bulk>>i&1 != 0)
				ends = append(ends, int32(len(l.words)))
			}
			global += len(components[i])
		}
	}
	if l.moves = l.position.axes > 0 && l.position.axes == l.velocity.axes; l.moves {
		l.gain = int64(min(math.Round(l.velocity.precision/l.position.precision/float64(2*hz)*(1<<gainBits)), 1<<40))
	}
	l.orderWords(ends)
	return l
}

// addComponent gives each role to the first component that has it. One with a bulk has words only for its roles and its version.
func (l *layout) addComponent(t *schema.Type, global int, bulk bool) {
	start := int32(len(l.words))
	roles := map[schema.Role]*vector{schema.Position: &l.position, schema.Velocity: &l.velocity}
	for i := range t.Fields {
		f := &t.Fields[i]
		if bulk && len(t.Bulk) == 0 && f.Role == "" {
			continue
		}
		switch v := roles[f.Role]; {
		case v == nil:
		case v.axes == 0:
			*v = vector{int32(len(l.words)), 1, f.Step}
		case v.first >= start:
			v.axes++
		}
		for _, w := range wordsOf(f) {
			l.words, l.global, global = append(l.words, w), append(l.global, int32(global)), global+1
		}
	}
	if bulk {
		l.words, l.global = append(l.words, word{}), append(l.global, int32(global))
	}
}

// orderWords lists the velocity, the position, the other words of each component, and the engine's words. It is
// given the end of each component.
func (l *layout) orderWords(ends []int32) {
	motion := int32(noHint)
	for _, v := range []vector{l.velocity, l.position} {
		for axis := range v.axes {
			hint := int32(noHint)
			if v == l.position && l.moves {
				hint = l.velocity.first + axis
			} else if axis == v.axes-1 {
				hint = v.first
			}
			l.order = append(l.order, hinted{v.first + axis, hint})
		}
		if motion == noHint && v.axes > 0 {
			motion = v.first
		}
	}
	next := int32(engineWords)
	for _, end := range ends {
		for hint := motion; next < end; next++ {
			if !l.velocity.has(next) && !l.position.has(next) {
				l.order, hint = append(l.order, hinted{next, hint}), next
			}
		}
	}
	for word := range int32(engineWords) {
		l.order = append(l.order, hinted{word, noHint})
	}
}

func (v vector) has(word int32) bool { return word >= v.first && word < v.first+v.axes }

// addPrediction turns residuals into values, given the base that is age ticks older.
func (l *layout) addPrediction(values, base []int32, age int32) {
	for i, w := range l.words {
		if values[i] += base[i]; w.angle {
			values[i] = int32(int16(values[i]))
		}
	}
	if !l.moves {
		return
	}
	for axis := range l.position.axes {
		velocity := l.velocity.first + axis
		sum := int64(base[velocity]) + int64(values[velocity])
		values[l.position.first+axis] += int32((sum*int64(age)*l.gain + 1<<(gainBits-1)) >> gainBits)
	}
}
