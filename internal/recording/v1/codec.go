package v1

import (
	"math"
	"slices"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/base/bitio"
)

// A codec either writes or reads, and every method does whichever it is. Each type is so laid out in one
// function, and the two directions cannot drift apart.
type codec struct {
	w *bitio.Writer
	r *bitio.Reader
	// texts are the strings met so far in the segment, which are then sent by number.
	texts   []string
	numbers map[string]int
}

func (c *codec) reading() bool { return c.r != nil }

// refuse marks what is being read as malformed, unless it is sound.
func (c *codec) refuse(sound bool) {
	if c.reading() && !sound {
		c.r.Fail()
	}
}

func (c *codec) flag(v *bool) bool {
	if c.reading() {
		*v = c.r.Bool()
		return *v
	}
	return c.w.Bool(*v)
}

// when codes a flag that the writer works out, and returns it to both.
func (c *codec) when(v bool) bool { return c.flag(&v) }

type integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// number codes the difference from a base, in two halves. The high one is nearly always a single bit.
func number[N integer](c *codec, v *N, base N) {
	if c.reading() {
		low := int64(readInt(c.r))
		*v = base + N(low+int64(readInt(c.r))<<32)
		return
	}
	difference := int64(*v) - int64(base)
	c.w.Int(int32(difference))
	c.w.Int(int32((difference - int64(int32(difference))) >> 32))
}

func (c *codec) float(v *float32) {
	bits := math.Float32bits(*v)
	switch set := c.when(bits != 0); {
	case c.reading() && set:
		*v = math.Float32frombits(uint32(c.r.Read(32)))
	case c.reading():
		*v = 0
	case set:
		c.w.Write(uint64(bits), 32)
	}
}

func (c *codec) vector(v *geom.Vec3) {
	c.float(&v.X)
	c.float(&v.Y)
	c.float(&v.Z)
}

// maxItems bounds one list, so that a few bytes cannot ask for a great deal of memory.
const maxItems = 1 << 18

// list codes a length and then each item. A reader's items start out zero.
func list[T any](c *codec, items *[]T, item func(*T)) {
	n := len(*items)
	if number(c, &n, 0); !c.reading() {
		for i := range *items {
			item(&(*items)[i])
		}
		return
	}
	c.refuse(n >= 0 && n <= maxItems)
	for *items = (*items)[:0]; len(*items) < n && !c.r.Failed(); {
		*items = append(*items, *new(T))
		item(&(*items)[len(*items)-1])
	}
}

func (c *codec) bytes(v *[]byte) {
	list(c, v, func(b *byte) {
		if c.reading() {
			*b = byte(c.r.Read(8))
		} else {
			c.w.Write(uint64(*b), 8)
		}
	})
}

// text codes a string's number, where the next unused one says that the string itself follows.
func text[S ~string](c *codec, v *S) {
	n, known := c.numbers[string(*v)]
	if !known {
		n = len(c.texts)
	}
	if number(c, &n, 0); n >= 0 && n < len(c.texts) {
		*v = S(c.texts[n])
		return
	}
	c.refuse(n == len(c.texts) && n < maxItems)
	spelled := []byte(*v)
	c.bytes(&spelled)
	*v = S(spelled)
	if c.texts = append(c.texts, string(*v)); !c.reading() {
		c.numbers[string(*v)] = n
	}
}

func (c *codec) restart() {
	c.texts = slices.Delete(c.texts, 0, len(c.texts))
	clear(c.numbers)
}
