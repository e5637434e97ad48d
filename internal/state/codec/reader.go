package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/retick/retick/internal/store"
)

// ErrMalformed is any stream that no Writer makes.
var ErrMalformed = errors.New("its contents are malformed")

// A Reader reads one stream, in the order in which it was written. After the first error it reads nothing more.
type Reader struct {
	// Dropped names, once each, what was written but this build does not have.
	Dropped []string

	rest   []byte
	shapes []shape
	// fields has, for each part of a struct's shape, the index of the field that it is read into, or -1.
	fields map[pairing][]int
	// path leads to the value that is being read.
	path []string
	err  error
}

type pairing struct {
	shape int
	into  reflect.Type
}

// NewReader reads a stream's table of shapes.
func NewReader(stream []byte) *Reader {
	r := &Reader{rest: stream, fields: map[pairing][]int{}}
	r.shapes = make([]shape, r.count())
	for i := range r.shapes {
		k := r.unsigned()
		s := shape{kind(k), make([]part, r.count())}
		for j := range s.parts {
			s.parts[j] = part{name: r.text(), shape: r.shape()}
		}
		wanted := [kinds]int{list: 1, table: 2, record: len(s.parts)}
		if r.err != nil || s.kind == unfit || k >= uint64(kinds) || len(s.parts) != wanted[k] {
			r.Fail(ErrMalformed)
			break
		}
		r.shapes[i] = s
	}
	return r
}

// Fail sets the error, if it is the first and is not nil.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.rest = err, nil
	}
}

// maxDropped bounds the list, which is for a person to read.
const maxDropped = 256

// Drop adds a name to Dropped.
func (r *Reader) Drop(name string) {
	if len(r.Dropped) < maxDropped && !slices.Contains(r.Dropped, name) {
		r.Dropped = append(r.Dropped, name)
	}
}

// Err is the first error.
func (r *Reader) Err() error { return r.err }

// Read fills the zero value that a pointer leads to. A field that was not written stays zero.
func (r *Reader) Read(pointer any) {
	v := reflect.ValueOf(pointer).Elem()
	r.path = append(r.path[:0], v.Type().String())
	r.value(r.shape(), v, 0)
}

func (r *Reader) unsigned() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.Fail(ErrMalformed)
		return 0
	}
	r.rest = r.rest[size:]
	return n
}

// below reads a number under a limit.
func (r *Reader) below(limit int) int {
	n := r.unsigned()
	if n >= uint64(limit) {
		r.Fail(ErrMalformed)
		return 0
	}
	return int(n)
}

// count reads how many things follow, each of which takes a byte or more.
func (r *Reader) count() int { return r.below(len(r.rest)) }

func (r *Reader) shape() int { return r.below(len(r.shapes)) }

// take returns zeros if the stream is too short.
func (r *Reader) take(n int) (b []byte) {
	if n > len(r.rest) {
		r.Fail(ErrMalformed)
		return make([]byte, n)
	}
	b, r.rest = r.rest[:n], r.rest[n:]
	return b
}

func (r *Reader) text() string { return string(r.take(r.count())) }

func (r *Reader) misfit(saved any, v reflect.Value) {
	r.Fail(fmt.Errorf("%s was saved as %v, which this build's %v cannot hold; change the type back, or rename the field to drop what it held",
		strings.Join(r.path, "."), saved, v.Type()))
}

// value reads into v, or with the zero Value skips.
func (r *Reader) value(index int, v reflect.Value, depth int) {
	if depth > maxDepth {
		r.Fail(ErrMalformed)
	}
	if r.err != nil {
		return
	}
	s := &r.shapes[index]
	if v.IsValid() && !readable(s.kind, kindOf(v.Type())) {
		r.misfit(s.kind, v)
		return
	}
	switch s.kind {
	case boolean:
		if set := r.below(2) == 1; v.IsValid() {
			v.SetBool(set)
		}
	case text:
		if text := r.text(); v.IsValid() {
			v.SetString(text)
		}
	case list:
		r.list(s, v, depth+1)
	case table:
		r.entries(s, v, depth+1)
	case record:
		r.record(index, v, depth+1)
	default:
		r.number(s.kind, v)
	}
}

// readable lets an integer become any number, and a float another float. Each value must then fit exactly.
func readable(saved, into kind) bool {
	if saved == signed || saved == unsigned {
		return into >= signed && into <= double
	}
	return saved == into || saved == single && into == double || saved == double && into == single
}

func (r *Reader) number(saved kind, v reflect.Value) {
	switch saved {
	case single:
		bits := binary.LittleEndian.Uint32(r.take(4))
		if v.Kind() == reflect.Float32 {
			*store.Bits32(v) = bits
		} else if v.IsValid() {
			v.SetFloat(float64(math.Float32frombits(bits)))
		}
	case double:
		if x := math.Float64frombits(binary.LittleEndian.Uint64(r.take(8))); v.IsValid() {
			if v.SetFloat(x); v.Float() != x && !math.IsNaN(x) {
				r.misfit(x, v)
			}
		}
	case signed:
		n := r.unsigned()
		if x := int64(n>>1) ^ -int64(n&1); v.IsValid() && !setInteger(v, x) {
			r.misfit(x, v)
		}
	default:
		if x := r.unsigned(); v.IsValid() && !setInteger(v, x) {
			r.misfit(x, v)
		}
	}
}

// setInteger reports whether v holds x exactly.
func setInteger[N int64 | uint64](v reflect.Value, x N) bool {
	switch {
	case v.CanInt():
		v.SetInt(int64(x))
		return N(v.Int()) == x && (v.Int() < 0) == (x < 0)
	case v.CanUint():
		v.SetUint(uint64(x))
		return N(v.Uint()) == x && x >= 0
	}
	v.SetFloat(float64(x))
	return math.Abs(v.Float()) < 1<<63 && N(v.Float()) == x
}

// length reads that of a list or a map, which is -1 for nil.
func (r *Reader) length() int { return r.below(len(r.rest)+1) - 1 }

// list grows a slice as its elements come, so that a false length costs no memory.
func (r *Reader) list(s *shape, v reflect.Value, depth int) {
	n := r.length()
	if v.Kind() == reflect.Array && n > v.Len() {
		r.misfit(fmt.Sprint(n, " elements"), v)
	} else if v.Kind() == reflect.Slice && n >= 0 {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	}
	for i := 0; i < n && r.err == nil; i++ {
		var element reflect.Value
		if v.Kind() == reflect.Slice {
			v.Grow(1)
			v.SetLen(i + 1)
		}
		if v.IsValid() {
			element = v.Index(i)
		}
		r.value(s.parts[0].shape, element, depth)
	}
}

func (r *Reader) entries(s *shape, v reflect.Value, depth int) {
	n := r.length()
	if v.IsValid() && n >= 0 {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for i := 0; i < n && r.err == nil; i++ {
		var key, element reflect.Value
		if v.IsValid() {
			key, element = reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		}
		r.value(s.parts[0].shape, key, depth)
		if r.value(s.parts[1].shape, element, depth); v.IsValid() {
			if v.SetMapIndex(key, element); v.Len() == i {
				r.misfit("a map with more keys", v)
			}
		}
	}
}

func (r *Reader) record(index int, v reflect.Value, depth int) {
	parts := r.shapes[index].parts
	if len(parts) == 0 {
		r.below(1)
	}
	var fields []int
	if v.IsValid() {
		fields = r.pair(index, v.Type())
	}
	for i := 0; i < len(parts) && r.err == nil; i++ {
		var field reflect.Value
		if v.IsValid() && fields[i] >= 0 {
			field = store.Field(v, fields[i])
		}
		r.path = append(r.path, parts[i].name)
		r.value(parts[i].shape, field, depth)
		r.path = r.path[:len(r.path)-1]
	}
}

// pair matches a struct's saved fields with this build's, by name.
func (r *Reader) pair(index int, t reflect.Type) []int {
	fields, known := r.fields[pairing{index, t}]
	if known {
		return fields
	}
	name := t.String()
	if t.Name() == "" {
		name = r.path[len(r.path)-1]
	}
	for _, p := range r.shapes[index].parts {
		f, found := t.FieldByName(p.name)
		if !found || len(f.Index) > 1 || store.Unsaved(f) {
			f.Index = []int{-1}
			r.Drop(join(name, p.name))
		}
		fields = append(fields, f.Index[0])
	}
	r.fields[pairing{index, t}] = fields
	return fields
}
