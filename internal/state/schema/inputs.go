package schema

import "fmt"

// Inputs describes the words of one tick's input: those of every input type, one after the other.
type Inputs struct {
	// Start is the first word of each type.
	Start []int
	Words []InputWord
}

// An InputWord is how one word is merged and checked.
type InputWord struct {
	Word
	Merge   Merge
	Trigger int32
	// Min and Max are the values that a human's controls can give.
	Min, Max int32
	// Released marks a word that a guess lets go of.
	Released bool
}

// rest is the word's value when nobody touches the controls.
func (w *InputWord) rest() int32 { return min(max(0, w.Min), w.Max) }

// MaxInputWords keeps an input packet within a datagram.
const MaxInputWords = 64

// PlanInputs lays the input types out one after the other.
func PlanInputs(types []*Type) (in Inputs, err error) {
	for _, t := range types {
		if t.IsBulk() {
			return in, fmt.Errorf("%s: an input needs a small, fixed size, since each packet repeats many ticks; send a slice or a map in a command", t.Name)
		}
		start := len(in.Words)
		in.Start = append(in.Start, start)
		for i := range t.Fields {
			f, end := &t.Fields[i], len(t.Words)
			if i+1 < len(t.Fields) {
				end = t.Fields[i+1].Word()
			}
			lo, hi := f.Bounds()
			for _, word := range t.Words[f.Word():end] {
				in.Words = append(in.Words, InputWord{word, f.Merge, int32(f.Trigger), lo, hi, f.released})
			}
		}
		if len(in.Words) > MaxInputWords {
			return in, fmt.Errorf("%s: a tick's inputs can hold %d values in all, since each packet repeats many ticks; pack buttons into bits",
				t.Name, MaxInputWords)
		}
	}
	return in, nil
}

// Valid reports whether every word is within its range.
func (in *Inputs) Valid(words []int32) bool {
	for i := range in.Words {
		if w := &in.Words[i]; words[i] < w.Min || words[i] > w.Max {
			return false
		}
	}
	return true
}

// Release turns an input into that of a player who has let go of the controls. The aim stays.
func (in *Inputs) Release(words []int32) {
	for i := range in.Words {
		if w := &in.Words[i]; w.Merge != Aim {
			words[i] = w.rest()
		}
	}
}

// Repeat turns an input into a guess at the next one: the same, but with nothing that happens once.
func (in *Inputs) Repeat(words []int32) {
	for i := range in.Words {
		if w := &in.Words[i]; w.Merge == Sum || w.Released {
			words[i] = w.rest()
		} else {
			words[i] &^= w.Trigger
		}
	}
}

// Triggered reports whether any trigger is down.
func (in *Inputs) Triggered(words []int32) bool {
	for i := range in.Words {
		if words[i]&in.Words[i].Trigger != 0 {
			return true
		}
	}
	return false
}
