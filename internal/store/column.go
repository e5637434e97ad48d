package store

import "reflect"

// column is an array of one component type. Its owner knows how many rows are
// in use. Values that hold pointers are copied and cleared through reflect, which
// keeps the write barriers, and only the others as bytes.
type column struct {
	data     Address
	size     uintptr
	capacity int
	pointers bool
	values   reflect.Value // a settable slice over data
	deep     *copier       // nil unless the type holds slices or maps
}

func newColumn(t reflect.Type, deep *copier) column {
	return column{size: t.Size(), pointers: holdsPointers(t), values: reflect.New(reflect.SliceOf(t)).Elem(), deep: deep}
}

func holdsPointers(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return holdsPointers(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if holdsPointers(f.Type) {
				return true
			}
		}
		return false
	default:
		return t.Kind() > reflect.Complex128 // the kinds up to here are bool and the numbers
	}
}

// reserve makes room for n rows. Growing moves the column.
func (c *column) reserve(n int) {
	if n <= c.capacity {
		return
	}
	c.capacity = max(n, 2*c.capacity)
	grown := reflect.MakeSlice(c.values.Type(), c.capacity, c.capacity)
	reflect.Copy(grown, c.values)
	c.values.Set(grown)
	c.data = grown.UnsafePointer()
}

func (c *column) copyRow(row int, src *column, srcRow int) {
	if c.pointers {
		c.values.Index(row).Set(src.values.Index(srcRow))
		return
	}
	copy(c.bytes(row, 1), src.bytes(srcRow, 1))
}

// release ends the use of the rows from first up to end, if there are any.
// It clears only what the garbage collector would follow.
func (c *column) release(first, end int) {
	if c.pointers {
		c.clearValues(first, end)
	}
}

func (c *column) clearValues(first, end int) {
	for row := first; row < end; row++ {
		c.values.Index(row).SetZero()
	}
}

// zero clears what release has left in n unused rows.
func (c *column) zero(first, n int) {
	if !c.pointers {
		clear(c.bytes(first, n))
	}
}

// replace swaps the used rows of c for deep copies of the first n of src. c must have room.
func (c *column) replace(used int, src *column, n int, in *copying) {
	c.release(n, used)
	if !c.pointers {
		copy(c.bytes(0, n), src.bytes(0, n))
		return
	}
	// Value.Slice would allocate.
	c.values.SetLen(n)
	reflect.Copy(c.values, src.values)
	c.values.SetLen(c.values.Cap())
	for row := 0; c.deep != nil && row < n; row++ {
		c.deep.detach(c.values.Index(row), in)
	}
}
