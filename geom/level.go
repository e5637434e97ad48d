package geom

import (
	"iter"
	"slices"
)

// Level is what stops walkers and shots. [Boxes] and [Mesh] are two, and a game can implement its own.
// It never gains a method: whatever more a level may offer will be an interface of its own.
type Level interface {
	// Sweep returns the first hit of a box of half size half, centred at from and moving by move. A
	// zero half is a ray. It must treat touching and overlapping as [Box.Sweep] does, and give the
	// same bits on the server and the client.
	Sweep(from, move, half Vec3) (Hit, bool)
}

// Boxes is a [Level] of axis-aligned boxes. It never changes, so any number of sessions can share
// one. The zero value and nil are empty.
//
// It is indexed by an even grid over X and Z. A sweep looks only at the boxes in the cells that it
// crosses, which are few unless the level is stacked high or is a few dense clusters far apart.
type Boxes struct {
	all    []Box
	bounds Box
	grid   boxGrid
}

// NewBoxes copies the boxes into a level. It drops any whose Min is not at or below its Max.
func NewBoxes(boxes ...Box) *Boxes {
	all := slices.DeleteFunc(slices.Clone(boxes), func(b Box) bool { return !b.meets(&b) })
	if len(all) == 0 {
		return &Boxes{}
	}
	return &Boxes{all: all, bounds: enclose(all), grid: newBoxGrid(all)}
}

func enclose(boxes []Box) Box {
	lo, hi := boxes[0].Min, boxes[0].Max
	for _, b := range boxes {
		lo = Vec3{min(lo.X, b.Min.X), min(lo.Y, b.Min.Y), min(lo.Z, b.Min.Z)}
		hi = Vec3{max(hi.X, b.Max.X), max(hi.Y, b.Max.Y), max(hi.Z, b.Max.Z)}
	}
	return Box{lo, hi}
}

// All yields the boxes in the order in which they were given.
func (b *Boxes) All() iter.Seq[Box] {
	return func(yield func(Box) bool) {
		if !b.empty() {
			slices.Values(b.all)(yield)
		}
	}
}

// Bounds returns the smallest box that holds them all, or the zero Box if there are none.
func (b *Boxes) Bounds() Box {
	if b.empty() {
		return Box{}
	}
	return b.bounds
}

// Near yields, once each, the boxes that overlap or touch the region.
func (b *Boxes) Near(region Box) iter.Seq[Box] {
	return func(yield func(Box) bool) {
		if !b.empty() {
			b.grid.near(region, yield)
		}
	}
}

// Sweep returns the first hit of [Box.Sweep] among the boxes. Of hits at the same fraction, one on
// a face wins over one exactly on an edge, such as a seam's, and then the box given first wins.
func (b *Boxes) Sweep(from, move, half Vec3) (Hit, bool) {
	if b.empty() {
		return Hit{}, false
	}
	var s boxSearch
	s.from, s.move, s.half = from, move, half
	s.run(&b.grid)
	return s.hit, s.contact != missed
}

func (b *Boxes) empty() bool { return b == nil || len(b.all) == 0 }
