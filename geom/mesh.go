package geom

import "slices"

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

// A Surface is a [Level] that can list its geometry, for rigid bodies to collide with and for tools to draw. [Mesh] is one.
type Surface interface {
	Level
	// AppendTriangles appends at least every triangle that touches a region, each once. Any two come in the same order
	// whatever the region, on the server and on clients.
	AppendTriangles(list []Triangle, region Box) []Triangle
}

// A Mesh is a [Level] of triangles. It never changes, so any number of sessions can share one. The zero value and nil are empty.
type Mesh struct{ triangles []Triangle }

// NewMesh copies the triangles into a level.
func NewMesh(triangles ...Triangle) *Mesh { return &Mesh{slices.Clone(triangles)} }

// AppendTriangles implements [Surface].
func (m *Mesh) AppendTriangles(list []Triangle, region Box) []Triangle {
	for _, t := range m.triangles {
		if bounds := t.Bounds(); bounds.meets(&region) {
			list = append(list, t)
		}
	}
	return list
}

// Sweep implements [Level].
func (m *Mesh) Sweep(_, _, _ Vec3) (Hit, bool) { panic("geom: Mesh.Sweep is not written yet") }
