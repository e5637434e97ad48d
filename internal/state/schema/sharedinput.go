package schema

import (
	"fmt"
	"reflect"
)

// A SharedInput is a component that holds the fields of a player's inputs that other clients may know. It travels with
// the controlled entity, so it reaches exactly those who are sent that.
type SharedInput struct {
	*Type
	// sources has, for each word of the component, the index of that word in an input.
	sources []sharedWord
	scratch []int32
}

type sharedWord struct {
	word, input int
	rest        int32
}

// NewSharedInput derives the component from a game's input types.
func NewSharedInput(types []*Type, plan *Inputs) (*SharedInput, error) {
	members := make([]reflect.StructField, len(types))
	for i, t := range types {
		members[i] = reflect.StructField{Name: fmt.Sprint("Input", i), Type: t.Go}
	}
	// No Go type can have this name.
	s := &SharedInput{Type: &Type{Name: "(input)", Go: reflect.StructOf(members)}}
	for i, t := range types {
		for _, f := range t.Fields {
			if f.private {
				continue
			}
			for k := range f.words() {
				word := plan.Start[i] + f.word + k
				s.sources = append(s.sources, sharedWord{word, i, plan.Words[word].rest()})
			}
			s.Fields = append(s.Fields, Field{
				Name: t.Name + "." + f.Name, Kind: f.Kind, Bits: f.Bits, Step: f.Step, Min: f.Min, Max: f.Max, Snap: true,
				offset: s.Go.Field(i).Offset + f.offset,
			})
		}
	}
	s.scratch = make([]int32, len(s.sources))
	return s, s.Build()
}

// Share sets the component from an input. Only the input types in a set, by their index, get their values.
func (s *SharedInput) Share(v Value, input []int32, types Mask) {
	for i, source := range s.sources {
		if s.scratch[i] = source.rest; types.Has(source.input) {
			s.scratch[i] = input[source.word]
		}
	}
	s.Dequantize(v, s.scratch)
}

// Recover is the reverse of Share. It leaves the input's private words as they are.
func (s *SharedInput) Recover(input []int32, v Value) {
	s.Quantize(v, s.scratch)
	for i, source := range s.sources {
		input[source.word] = s.scratch[i]
	}
}
