package geom

import (
	"cmp"
	"math"
	"slices"
)

const (
	leafSize = 4
	// splitBins is how many slices of a node are weighed, to find where to split it.
	splitBins = 16
	// Below this depth every node is halved. So no tree is deeper than 64, whatever its triangles.
	maxUnevenDepth = 32
)

// A tree is a bounding-volume hierarchy. Its root is the first node.
type tree struct {
	nodes []node
	// listed holds the indexes of the triangles, leaf by leaf.
	listed []int32
}

// A node is a leaf of count triangles, listed from first on. With a count of zero, it has two children from first on.
type node struct {
	Box
	first, count int32
}

func (n *node) isLeaf() bool { return n.count > 0 }

func (t *tree) leaf(n *node) []int32 { return t.listed[n.first:][:n.count] }

func (t *tree) children(n *node) (left, right *node) { return &t.nodes[n.first], &t.nodes[n.first+1] }

func newTree(triangles []Triangle) tree {
	items := make([]listing, len(triangles))
	for i, t := range triangles {
		items[i] = listing{t.Bounds(), int32(i)}
	}
	t := tree{nodes: make([]node, 1, len(items)), listed: make([]int32, 0, len(items))}
	t.build(0, items, 0)
	t.nodes = slices.Clone(t.nodes)
	return t
}

func (t *tree) build(index int32, items []listing, depth int) {
	var all bin
	for i := range items {
		all.add(&items[i].Box, 1)
	}
	if len(items) <= leafSize {
		t.nodes[index] = node{all.Box, int32(len(t.listed)), int32(len(items))}
		for _, item := range items {
			t.listed = append(t.listed, item.order)
		}
		return
	}
	left, axis := len(items)/2, longestAxis(items)
	switch {
	case axis.length == 0:
		// They are all in one place, so any half will do.
	case depth < maxUnevenDepth:
		left = axis.partition(items, axis.cheapestSplit(items))
	default:
		slices.SortFunc(items, func(a, b listing) int {
			return cmp.Or(cmp.Compare(axis.place(&a.Box), axis.place(&b.Box)), cmp.Compare(a.order, b.order))
		})
	}
	first := int32(len(t.nodes))
	t.nodes[index] = node{Box: all.Box, first: first}
	t.nodes = append(t.nodes, node{}, node{})
	t.build(first, items[:left], depth+1)
	t.build(first+1, items[left:], depth+1)
}

// middle is twice the centre. In float32 that could overflow, or be so small that arithmetic on it is slow.
func (b *Box) middle() wide { return widen(b.Min).add(widen(b.Max)) }

// A bin counts and encloses boxes.
type bin struct {
	Box
	count int
}

func (b *bin) add(box *Box, count int) {
	switch {
	case b.count == 0:
		b.Box = *box
	case count > 0:
		b.Min = Vec3{min(b.Min.X, box.Min.X), min(b.Min.Y, box.Min.Y), min(b.Min.Z, box.Min.Z)}
		b.Max = Vec3{max(b.Max.X, box.Max.X), max(b.Max.Y, box.Max.Y), max(b.Max.Z, box.Max.Z)}
	}
	b.count += count
}

// cost is the surface area heuristic: a path meets a box about as often as its surface is large.
func (b *bin) cost() float64 {
	size := widen(b.Max).sub(widen(b.Min))
	return mul64(size.dot(wide{size.y, size.z, size.x}), float64(b.count))
}

// A splitAxis is the stretch of X, Y or Z in which the middles of a node's triangles lie.
type splitAxis struct {
	direction     wide
	start, length float64
}

func longestAxis(items []listing) (longest splitAxis) {
	lo, hi := items[0].middle(), items[0].middle()
	for i := range items {
		at := items[i].middle()
		lo, hi = wide{min(lo.x, at.x), min(lo.y, at.y), min(lo.z, at.z)}, wide{max(hi.x, at.x), max(hi.y, at.y), max(hi.z, at.z)}
	}
	for _, direction := range boxAxes {
		start := lo.dot(direction)
		if length := hi.dot(direction) - start; length > longest.length {
			longest = splitAxis{direction, start, length}
		}
	}
	return longest
}

// place is from 0 to 1.
func (a *splitAxis) place(b *Box) float64 {
	return (b.middle().dot(a.direction) - a.start) / a.length
}

func (a *splitAxis) bin(b *Box) int { return min(int(a.place(b)*splitBins), splitBins-1) }

// cheapestSplit returns the first bin of the right child. The bins at both ends hold something, so neither child is empty.
func (a *splitAxis) cheapestSplit(items []listing) (split int) {
	var bins [splitBins]bin
	for i := range items {
		bins[a.bin(&items[i].Box)].add(&items[i].Box, 1)
	}
	var left, right bin
	var rightCosts [splitBins]float64
	for i := splitBins - 1; i > 0; i-- {
		right.add(&bins[i].Box, bins[i].count)
		rightCosts[i] = right.cost()
	}
	least := math.Inf(1)
	for i := 1; i < splitBins; i++ {
		left.add(&bins[i-1].Box, bins[i-1].count)
		if cost := left.cost() + rightCosts[i]; cost < least {
			split, least = i, cost
		}
	}
	return split
}

// partition moves the items of the bins before split to the front, and counts them.
func (a *splitAxis) partition(items []listing, split int) (left int) {
	for i := range items {
		if a.bin(&items[i].Box) < split {
			items[i], items[left] = items[left], items[i]
			left++
		}
	}
	return left
}
