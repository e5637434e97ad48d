package geom

import (
	"encoding/binary"
	"hash/fnv"
	"iter"
	"math"
	"slices"
	"sync"
)

// A Triangle is three corners. It has no front or back: it stops what comes from either side.
type Triangle [3]Vec3

// Bounds returns the smallest box that holds the triangle.
func (t Triangle) Bounds() Box {
	a, b, c := t[0], t[1], t[2]
	return Box{
		Vec3{min(a.X, b.X, c.X), min(a.Y, b.Y, c.Y), min(a.Z, b.Z, c.Z)},
		Vec3{max(a.X, b.X, c.X), max(a.Y, b.Y, c.Y), max(a.Z, b.Z, c.Z)},
	}
}

// normal is as long as twice the area.
func (t *Triangle) normal() wide {
	a := widen(t[0])
	return widen(t[1]).sub(a).cross(widen(t[2]).sub(a))
}

// A Surface is a [Level] that can list its geometry, for rigid bodies to collide with and for tools to draw. [Mesh] is one.
type Surface interface {
	Level
	// AppendTriangles appends at least every triangle that touches a region, each once. Any two come in the same order
	// whatever the region, on the server and on clients.
	AppendTriangles(list []Triangle, region Box) []Triangle
}

// A Mesh is a [Level] of triangles. It never changes, so any number of sessions can share one. The zero value and nil are empty.
//
// It is indexed by a tree of bounding boxes, so a query looks only at the triangles whose bounds lie near its path.
type Mesh struct {
	all  []Triangle
	tree tree

	hashing sync.Once
	hash    uint64
}

// NewMesh copies the triangles into a level. It drops any that has no area, or a corner that is not finite.
func NewMesh(triangles ...Triangle) *Mesh {
	all := slices.DeleteFunc(slices.Clone(triangles), func(t Triangle) bool { return t.normal().unit() == wide{} })
	if len(all) == 0 {
		return &Mesh{}
	}
	return &Mesh{all: all, tree: newTree(all)}
}

// Len returns how many triangles were kept.
func (m *Mesh) Len() int {
	if m == nil {
		return 0
	}
	return len(m.all)
}

// All yields the triangles in the order in which they were given.
func (m *Mesh) All() iter.Seq[Triangle] {
	return func(yield func(Triangle) bool) {
		if m.Len() > 0 {
			slices.Values(m.all)(yield)
		}
	}
}

// Bounds returns the smallest box that holds them all, or the zero Box if there are none.
func (m *Mesh) Bounds() Box {
	if m.Len() == 0 {
		return Box{}
	}
	return m.tree.nodes[0].Box
}

// Hash sums up the triangles and their order, alike on every platform. Only the first call reads them.
func (m *Mesh) Hash() uint64 {
	if m == nil {
		return m.sum()
	}
	m.hashing.Do(func() { m.hash = m.sum() })
	return m.hash
}

func (m *Mesh) sum() uint64 {
	sum, bytes := fnv.New64a(), make([]byte, 0, 36)
	for t := range m.All() {
		bytes = bytes[:0]
		for _, corner := range t {
			for _, v := range [...]float32{corner.X, corner.Y, corner.Z} {
				bytes = binary.LittleEndian.AppendUint32(bytes, math.Float32bits(v))
			}
		}
		sum.Write(bytes)
	}
	return sum.Sum64()
}

// AppendTriangles implements [Surface]. It appends the triangles whose bounds overlap or touch the region.
func (m *Mesh) AppendTriangles(list []Triangle, region Box) []Triangle {
	if m.Len() == 0 {
		return list
	}
	return m.appendUnder(&m.tree.nodes[0], list, &region)
}

func (m *Mesh) appendUnder(n *node, list []Triangle, region *Box) []Triangle {
	if !n.meets(region) {
		return list
	}
	if !n.isLeaf() {
		left, right := m.tree.children(n)
		return m.appendUnder(right, m.appendUnder(left, list, region), region)
	}
	for _, i := range m.tree.leaf(n) {
		if bounds := m.all[i].Bounds(); bounds.meets(region) {
			list = append(list, m.all[i])
		}
	}
	return list
}

// Sweep implements [Level]. Of hits at the same fraction, a box's on a face wins over one exactly on an edge, and then
// the triangle given first wins.
//
// No ray passes between triangles that share an edge or a corner, nor between one move and the next from from.Add(move).
// A ray that starts exactly on a triangle moves away from it, whichever way it goes.
//
// A box meets a flat surface as one face, however that is cut into triangles. One that starts overlapping is stopped only
// from going deeper. A mesh has no inside, so the way out of a triangle is on the side of the box's centre.
func (m *Mesh) Sweep(from, move, half Vec3) (Hit, bool) {
	if m.Len() == 0 {
		return Hit{}, false
	}
	s := meshSearch{mesh: m}
	s.run(from, move, half)
	return s.hit, s.contact != missed
}
