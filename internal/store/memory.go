package store

// All that the store and package ecs do with unsafe is in this file. It is safe because:
//
//   - reflect allocates each column with its real element type, so the garbage
//     collector sees the pointers in it;
//   - callers pass only rows below the column's capacity, and write bytes only
//     to a column that holds no pointers;
//   - parseFields has checked that every field of a view is a pointer, or that
//     every field is a slice, so the struct is laid out as an array of them;
//   - each field gets an address in a column of its own component type, and
//     gets it as a pointer, which keeps the write barriers;
//   - package ecs calls Get only with the type that the handle was made for;
//   - an arena holds only elements without pointers, at the alignment of a uint64;
//   - Field keeps a field's own type, and Bits32 checks that it has a float32.

import (
	"reflect"
	"unsafe"
)

// An Address points at one component. Convert it only to a pointer to the type
// that the component's id was registered with.
type Address = unsafe.Pointer

func (c *column) pointer(row int) Address {
	return unsafe.Add(c.data, uintptr(row)*c.size)
}

func (c *column) bytes(row, n int) []byte {
	return unsafe.Slice((*byte)(c.pointer(row)), uintptr(n)*c.size)
}

// Strided locates a column: row i is at first + i*stride. Both are zero for an
// absent component, which makes every row nil without a branch.
type Strided struct {
	first  Address
	stride uintptr
}

// IsNarrow, NarrowRow and Get spell out their work. In a game's loop, which does
// not import this package, the compiler inlines a generic function from here,
// but not a plain one that it calls.

// narrow has the layout of a row of four fields, and begins with that of any
// shorter row.
type narrow struct{ a, b, c, d Address }

// IsNarrow reports whether T has at most four fields. It is a constant for each
// T, so a branch on it costs nothing.
func IsNarrow[T any]() bool {
	var row T
	return unsafe.Sizeof(row) <= unsafe.Sizeof(narrow{})
}

// NarrowRow is row i of a narrow T. The compiler drops the pointers that T has
// no room for, and with them the work of computing them.
func NarrowRow[T any](a, b, c, d Strided, i uintptr) T {
	return *(*T)(Address(&narrow{
		unsafe.Add(a.first, i*a.stride), unsafe.Add(b.first, i*b.stride),
		unsafe.Add(c.first, i*c.stride), unsafe.Add(d.first, i*d.stride),
	}))
}

// WideRows lists the query's struct of pointers for each row of a table, until
// the loop ends.
//
// The compiler keeps a T that is not narrow in memory, and copies it 16 bytes at a
// time. That stalls the processor if the pointers were only just written one by
// one. So the rows are made in advance, and kept until the table grows.
func WideRows[T any](m *Match) []T {
	return unsafe.Slice((*T)(Address(unsafe.SliceData(m.addresses()))), m.table.Len())
}

// Get is [World.Pointer] for the handle of C. It uses nearly all of the inlining
// budget: run BenchmarkLoop after any change.
func Get[C any](h *Handle, e Entity) *C {
	if slots := h.world.entities.slots; uint(uint32(e)) < uint(len(slots)) {
		if s := &slots[uint32(e)]; s.generation == uint32(e>>32) && s.table != nil {
			if data := s.table.data[h.id]; data != nil {
				return (*C)(unsafe.Add(data, uintptr(s.row)*unsafe.Sizeof(*new(C))))
			}
		}
	}
	return nil
}

// RowOf returns the query's struct of pointers for e, and whether e is alive
// and selected.
func RowOf[T any](q *Query, e Entity) (row T, ok bool) {
	ok = q.fillEntity(Address(&row), e)
	return row, ok
}

func (q *Query) fillEntity(view Address, e Entity) bool {
	s := q.world.entities.find(e)
	if s == nil || !q.selects(s.table) {
		return false
	}
	for i, id := range q.ids {
		if c := s.table.column(id); c != nil {
			*field[Address](view, i) = c.pointer(int(s.row))
		}
	}
	return true
}

// ColumnsOf returns the query's struct of slices for a table.
func ColumnsOf[T any](q *Query, m *Match) (columns T) {
	q.fillColumns(Address(&columns), m.table, 0)
	return columns
}

// SpawnColumns is one [Query.Spawn] for each element of entities, and stores the
// ids there. It returns the query's struct of slices for the new rows.
func SpawnColumns[T any](q *Query, entities []Entity) (columns T) {
	if len(entities) > 0 {
		t := q.spawnMany(entities)
		q.fillColumns(Address(&columns), t, t.Len()-len(entities))
	}
	return columns
}

type sliceHeader struct {
	data     Address
	len, cap int
}

// fillColumns makes slices of a table's rows from first on. There must be some.
func (q *Query) fillColumns(view Address, t *Table, first int) {
	n := t.Len() - first
	for i, id := range q.ids {
		if c := t.column(id); c != nil {
			*field[sliceHeader](view, i) = sliceHeader{c.pointer(first), n, n}
		}
	}
}

// field is the i-th field of a struct whose fields all have F's layout.
func field[F any](view Address, i int) *F {
	var f F
	return (*F)(unsafe.Add(view, uintptr(i)*unsafe.Sizeof(f)))
}

// EntitiesAs gives a list of entities another type for its elements, without a copy.
func EntitiesAs[To, From ~uint64](entities []From) []To {
	return unsafe.Slice((*To)(Address(unsafe.SliceData(entities))), len(entities))
}

// Field is a field of an addressable struct, which can be read and set even if it is not exported.
func Field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	if f.CanSet() {
		return f
	}
	return reflect.NewAt(f.Type(), f.Addr().UnsafePointer()).Elem()
}

// Bits32 points at the bits of an addressable float32. Package reflect goes through a float64, which changes some NaNs.
func Bits32(v reflect.Value) *uint32 {
	if v.Kind() != reflect.Float32 {
		panic("store: Bits32 of a " + v.Kind().String())
	}
	return (*uint32)(v.Addr().UnsafePointer())
}

// An arena is a snapshot's memory for slices, which each Save uses again.
type arena struct {
	words []uint64
	used  int
}

// adopt moves an addressable slice, whose elements have a size and no pointers, into the arena.
func (a *arena) adopt(slice reflect.Value, size int) {
	header := (*sliceHeader)(Address(slice.UnsafeAddr()))
	bytes := header.len * size
	words := max((bytes+7)/8, 1)
	if a.used+words > len(a.words) {
		a.words, a.used = make([]uint64, 2*(len(a.words)+words)), 0 // the earlier slices keep the old memory
	}
	room := Address(&a.words[a.used])
	copy(unsafe.Slice((*byte)(room), bytes), unsafe.Slice((*byte)(header.data), bytes))
	header.data, header.cap, a.used = room, header.len, a.used+words
}
