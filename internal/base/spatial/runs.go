package spatial

// run is points[from:to] of a grid.
type run struct{ from, to uint32 }

// row returns the points in the cells x0..x1 of row z. The second run is empty unless the cells
// wrap around the table's edge.
func (g *Grid) row(z, x0, x1 uint32) (first, second run) {
	start := g.slot(0, z)
	end := start + g.columns
	if x1-x0 >= g.columns-1 {
		return run{g.starts[start], g.starts[end]}, run{}
	}
	left, right := g.slot(x0, z), g.slot(x1, z)
	if left <= right {
		return run{g.starts[left], g.starts[right+1]}, run{}
	}
	return run{g.starts[start], g.starts[right+1]}, run{g.starts[left], g.starts[end]}
}

// join appends a run to some spans, as one with the open run if it touches or overlaps that. The last that it returns
// is still open, and close appends it.
func (g *Grid) join(spans [][]Point, open, r run) ([][]Point, run) {
	switch {
	case r.from == r.to:
		return spans, open
	case open.from <= r.from && r.from <= open.to:
		return spans, run{open.from, max(open.to, r.to)}
	}
	return g.close(spans, open), r
}

func (g *Grid) close(spans [][]Point, open run) [][]Point {
	if open.from == open.to {
		return spans
	}
	return append(spans, g.points[open.from:open.to:open.to])
}
