package bridge

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

// values turns the game's structs into numbers and back, through their exact form. Each field is one
// number, an angle in radians; a quaternion is four, and a string is its length and then its bytes.
type values struct {
	exact  []int32
	blanks map[*schema.Type]schema.Value
}

// blank is a value of the type, which lasts until the next call for that type.
func (v *values) blank(t *schema.Type) schema.Value {
	if v.blanks == nil {
		v.blanks = map[*schema.Type]schema.Value{}
	}
	if v.blanks[t] == nil {
		v.blanks[t] = reflect.New(t.Go).UnsafePointer()
	}
	return v.blanks[t]
}

func (v *values) room(t *schema.Type) []int32 {
	v.exact = slices.Grow(v.exact[:0], t.ExactWords)[:t.ExactWords]
	return v.exact
}

func (v *values) write(out *numbers, t *schema.Type, value schema.Value) {
	words := v.room(t)
	t.Save(value, words)
	for i := range t.Fields {
		writeField(out, &t.Fields[i], t.ExactField(words, i))
	}
}

func writeField(out *numbers, f *schema.Field, words []int32) {
	switch {
	case f.Kind == schema.String:
		out.add(float64(words[0]))
		for i := range int(words[0]) {
			out.add(float64(byte(words[1+i/4] >> (i % 4 * 8))))
		}
	case f.Kind == schema.Quat || f.Kind == schema.Float && f.Bits == 32:
		for _, word := range words {
			out.add(float64(math.Float32frombits(uint32(word))))
		}
	case f.Kind == schema.Float:
		out.add(math.Float64frombits(join(words)))
	case f.Kind == schema.Entity:
		out.add(id(ecs.Entity(join(words))))
	case f.Kind == schema.Angle:
		out.add(float64(geom.Angle(words[0]).Radians()))
	case f.Kind == schema.Uint && f.Bits == 64:
		out.add(float64(join(words)))
	case f.Kind == schema.Uint:
		out.add(float64(uint32(words[0])))
	case f.Bits == 64:
		out.add(float64(int64(join(words))))
	default:
		out.add(float64(words[0]))
	}
}

// read makes a value of one of the types from any numbers at all.
func (v *values) read(types []*schema.Type, index int, in numbers) (schema.Value, error) {
	if index < 0 || index >= len(types) {
		return nil, fmt.Errorf("the game has no type number %d of that kind", index)
	}
	t := types[index]
	words := v.room(t)
	clear(words)
	for i := range t.Fields {
		readField(&in, &t.Fields[i], t.ExactField(words, i))
	}
	value := v.blank(t)
	t.Load(value, v.exact)
	return value, nil
}

func readField(in *numbers, f *schema.Field, words []int32) {
	switch {
	case f.Kind == schema.String:
		words[0] = int32(min(max(in.next(), 0), f.Max))
		for i := range int(words[0]) {
			words[1+i/4] |= int32(min(max(in.next(), 0), math.MaxUint8)) << (i % 4 * 8)
		}
	case f.Kind == schema.Quat || f.Kind == schema.Float && f.Bits == 32:
		for i := range words {
			words[i] = int32(math.Float32bits(float32(in.next())))
		}
	case f.Kind == schema.Float:
		split(math.Float64bits(in.next()), words)
	case f.Kind == schema.Entity:
		split(uint64(entityOf(in.next())), words)
	case f.Kind == schema.Angle:
		words[0] = int32(geom.Radians(float32(math.Mod(in.next(), 2*math.Pi))))
	case f.Bits == 64:
		split(uint64(nearest(in.next(), f)), words)
	default:
		words[0] = int32(nearest(in.next(), f))
	}
}

// nearest is the closest integer that the field can hold. Wrapping would turn 200% forward into backward.
func nearest(v float64, f *schema.Field) int64 {
	bits := min(max(f.Bits, 1), 54) // a bool has none, and JavaScript is exact to 53 and a sign
	lo, hi := 0.0, math.Ldexp(1, bits)-1
	switch {
	case f.Max > f.Min:
		lo, hi = f.Min, f.Max
	case f.Kind == schema.Int:
		lo, hi = -math.Ldexp(1, bits-1), math.Ldexp(1, bits-1)-1
	}
	return int64(min(max(math.Round(v), lo), hi))
}

func join(words []int32) uint64 { return uint64(uint32(words[0])) | uint64(uint32(words[1]))<<32 }

func split(v uint64, words []int32) { words[0], words[1] = int32(v), int32(v>>32) }
