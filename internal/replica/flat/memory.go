package flat

// All that this package does with unsafe is in this file. It is safe because every schema.Value points at a live value of its
// layout's Go type, every offset comes from reflection on that type, bytes are written only over numbers, and a slice or a map is
// made and set through reflection.

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"sort"
	"unsafe"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

var order = binary.LittleEndian

func memory(v schema.Value, size int) []byte { return unsafe.Slice((*byte)(v), size) }

func (l *Layout) item(first schema.Value, i int) schema.Value {
	return unsafe.Add(first, uintptr(i)*l.Item.Go.Size())
}

// Write puts a Go value into zeroed memory of the layout's size. With the size of its Pose, it writes only that.
func (l *Layout) Write(out []byte, v schema.Value) {
	if l.same {
		copy(out, memory(v, l.Size))
		return
	}
	switch l.Kind {
	case schema.Angle:
		order.PutUint32(out, math.Float32bits((*geom.Angle)(v).Radians()))
	case schema.String:
		order.PutUint32(out, uint32(copy(out[l.First:][:l.Len], *(*string)(v))))
	case Struct:
		for i := range l.Members {
			if m := &l.Members[i]; m.Offset < len(out) {
				m.Write(out[m.Offset:][:m.Size], unsafe.Add(v, m.goOffset))
			}
		}
	case schema.Array:
		l.writeItems(out, v, l.Len)
	case schema.List:
		list := *(*[]struct{})(v) // a slice's header is the same for any element
		count := min(len(list), l.Len)
		order.PutUint32(out, uint32(count))
		l.writeItems(out[l.First:], unsafe.Pointer(unsafe.SliceData(list)), count)
	case schema.Map:
		l.writeMap(out, reflect.NewAt(l.Go, v).Elem())
	}
}

func (l *Layout) writeItems(out []byte, first schema.Value, count int) {
	size := l.Item.Size
	if l.Item.same {
		copy(out, memory(first, count*size))
		return
	}
	for i := range count {
		l.Item.Write(out[i*size:][:size], l.item(first, i))
	}
}

// writeMap sorts the entries by key. It allocates a little, but a map crosses only when its component has changed.
func (l *Layout) writeMap(out []byte, from reflect.Value) {
	key, value := reflect.New(l.Go.Key()), reflect.New(l.Go.Elem())
	sorted, halves := entries{bytes: out[l.First:], entry: l.Item}, l.Item.Members
	for next := from.MapRange(); sorted.count < l.Len && next.Next(); sorted.count++ {
		key.Elem().SetIterKey(next)
		value.Elem().SetIterValue(next)
		entry := sorted.at(sorted.count)
		halves[0].Write(entry[:halves[0].Size], key.UnsafePointer())
		halves[1].Write(entry[halves[1].Offset:][:halves[1].Size], value.UnsafePointer())
	}
	order.PutUint32(out, uint32(sorted.count))
	sort.Sort(&sorted)
}

type entries struct {
	bytes []byte
	entry *Layout
	count int
}

func (e *entries) at(i int) []byte    { return e.bytes[i*e.entry.Size:][:e.entry.Size] }
func (e *entries) Len() int           { return e.count }
func (e *entries) Less(i, j int) bool { return e.entry.Members[0].compare(e.at(i), e.at(j)) < 0 }

func (e *entries) Swap(i, j int) {
	a, b := e.at(i), e.at(j)
	for k := range a {
		a[k], b[k] = b[k], a[k]
	}
}

// compare orders integers by value, and any other key by its bytes, which for a string is as Go does.
func (l *Layout) compare(a, b []byte) int {
	if l.Kind != schema.Int && l.Kind != schema.Uint && l.Kind != schema.Entity {
		return cmp.Or(bytes.Compare(a[l.First:l.Size], b[l.First:l.Size]), bytes.Compare(a[:l.First], b[:l.First]))
	}
	var x, y [8]byte
	copy(x[8-l.Size:], a)
	copy(y[8-l.Size:], b)
	if l.Kind == schema.Int {
		return cmp.Compare(int64(order.Uint64(x[:])), int64(order.Uint64(y[:])))
	}
	return cmp.Compare(order.Uint64(x[:]), order.Uint64(y[:]))
}

// Read sets a Go value from any bytes of the layout's size. It fails for a count that is over its bound.
func (l *Layout) Read(v schema.Value, in []byte) error {
	switch l.Kind {
	case schema.Bool:
		*(*bool)(v) = in[0] != 0
	case schema.Angle:
		*(*geom.Angle)(v) = angleOf(float64(math.Float32frombits(order.Uint32(in))))
	case Struct, schema.Quat:
		for i := range l.Members {
			m := &l.Members[i]
			if err := m.Read(unsafe.Add(v, m.goOffset), in[m.Offset:]); err != nil {
				return fmt.Errorf(".%s%w", m.Name, err)
			}
		}
	case schema.Array:
		return l.readItems(v, in, l.Len)
	case schema.String, schema.List, schema.Map:
		count := order.Uint32(in)
		if count > uint32(l.Len) {
			return fmt.Errorf(" has a length of %d, and its bound is %d; shorten it", count, l.Len)
		}
		return l.readCounted(v, in[l.First:], int(count))
	default:
		copy(memory(v, l.Size), in)
	}
	return nil
}

func angleOf(radians float64) geom.Angle {
	if radians = math.Mod(radians, 2*math.Pi); math.IsNaN(radians) {
		return 0
	}
	return geom.Radians(float32(radians))
}

func (l *Layout) readItems(first schema.Value, in []byte, count int) error {
	for i := range count {
		if err := l.Item.Read(l.item(first, i), in[i*l.Item.Size:]); err != nil {
			return fmt.Errorf("[%d]%w", i, err)
		}
	}
	return nil
}

func (l *Layout) readCounted(v schema.Value, in []byte, count int) error {
	if l.Kind == schema.String {
		if text := (*string)(v); *text != string(in[:count]) {
			*text = string(in[:count])
		}
		return nil
	}
	into := reflect.NewAt(l.Go, v).Elem()
	if l.Kind == schema.List {
		into.SetLen(0)
		into.Grow(count)
		into.SetLen(count)
		return l.readItems(into.UnsafePointer(), in, count)
	}
	into.Set(reflect.MakeMapWithSize(l.Go, count))
	for i := range count {
		key, value, halves := reflect.New(l.Go.Key()), reflect.New(l.Go.Elem()), l.Item.Members
		entry := in[i*l.Item.Size:]
		if err := cmp.Or(halves[0].Read(key.UnsafePointer(), entry), halves[1].Read(value.UnsafePointer(), entry[halves[1].Offset:])); err != nil {
			return fmt.Errorf("[%d]%w", i, err)
		}
		into.SetMapIndex(key.Elem(), value.Elem())
	}
	return nil
}
