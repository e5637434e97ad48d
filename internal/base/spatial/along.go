package spatial

import (
	"cmp"
	"slices"

	"github.com/retick/retick/geom"
)

// maxLaps is how often a path may wrap around the table before it is given every point.
const maxLaps = 16

// path is a thick segment, measured in cells, that runs toward greater Z.
type path struct{ x, z, dx, dz, reach float64 }

// Along is [Grid.Around] for the points within radius of the segment from from to from+move. Its
// cost follows the path's length and thickness, not its bounding box.
func (g *Grid) Along(from, move geom.Vec3, radius float32, spans [][]Point) [][]Point {
	if !g.mayHold(radius) {
		return spans
	}
	p := path{g.scaled(from.X), g.scaled(from.Z), g.inCells(move.X), g.inCells(move.Z), g.reach(radius)}
	if p.dz < 0 {
		p = path{p.x + p.dx, p.z + p.dz, -p.dx, -p.dz, p.reach}
	}
	z0, z1 := cellAt(p.z-p.reach), cellAt(p.z+p.dz+p.reach)
	if !p.isNumbered() || z1-z0 >= maxLaps*g.rows {
		return append(spans, slices.Clip(g.points))
	}
	var open run
	for z := z0; z <= min(z1, z0+g.rows-1); z++ {
		if z+g.rows <= z1 {
			spans, open = g.addLaps(spans, open, &p, z, z1)
			continue
		}
		first, second := g.crossed(&p, z)
		spans, open = g.join(spans, open, first)
		spans, open = g.join(spans, open, second)
	}
	return g.close(spans, open)
}

// addLaps adds a row of the table that the path crosses more than once. The crossings may overlap,
// and in ascending order join merges them.
func (g *Grid) addLaps(spans [][]Point, open run, p *path, z, last uint32) ([][]Point, run) {
	runs := make([]run, 0, 2*maxLaps)
	for ; z <= last; z += g.rows {
		first, second := g.crossed(p, z)
		runs = append(runs, first, second)
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.from == r.to })
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.from, b.from) })
	for _, r := range runs {
		spans, open = g.join(spans, open, r)
	}
	return spans, open
}

// crossed returns the points in the cells of row z that the path reaches.
func (g *Grid) crossed(p *path, z uint32) (first, second run) {
	enter, exit := 0.0, 1.0
	if before := float64(z) - p.reach - p.z; before > 0 {
		enter = min(before/p.dz, 1)
	}
	if after := float64(z+1) + p.reach - p.z; after < p.dz {
		exit = after / p.dz
	}
	left, right := p.x+float64(p.dx*enter), p.x+float64(p.dx*exit)
	if left > right {
		left, right = right, left
	}
	return g.row(z, cellAt(left-p.reach), cellAt(right+p.reach))
}

// isNumbered reports whether the path keeps clear of the outermost cells, which have no outer edge.
func (p *path) isNumbered() bool {
	inside := func(at float64) bool { return at-p.reach > 1 && at+p.reach < lastCell }
	return inside(p.x) && inside(p.x+p.dx) && inside(p.z) && inside(p.z+p.dz)
}
