package spatial

import "github.com/retick/retick/geom"

// Around appends to spans runs of points that hold every point within radius of center in XZ, and
// maybe more, each at most once. The runs are the grid's own memory: read them before the next Build.
func (g *Grid) Around(center geom.Vec3, radius float32, spans [][]Point) [][]Point {
	if !g.mayHold(radius) {
		return spans
	}
	x, z, reach := g.scaled(center.X), g.scaled(center.Z), g.reach(radius)
	x0, x1 := cellAt(x-reach), cellAt(x+reach)
	z0, z1 := cellAt(z-reach), cellAt(z+reach)
	if z1-z0 >= g.rows-1 {
		z0, z1 = 0, g.rows-1
	}
	var open run
	for z := z0; z <= z1; z++ {
		first, second := g.row(z, x0, x1)
		spans, open = g.join(spans, open, first)
		spans, open = g.join(spans, open, second)
	}
	return g.close(spans, open)
}

func (g *Grid) mayHold(radius float32) bool { return len(g.points) > 0 && radius >= 0 }

// reach is a radius in cells, with a margin for rounding here and in the caller's own test.
func (g *Grid) reach(radius float32) float64 { return float64(g.inCells(radius)*(1+1e-6)) + 1e-4 }
