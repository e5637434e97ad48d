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

// joiner appends runs to a result, as one wherever a run touches or overlaps the one before it.
type joiner struct {
	points []Point
	spans  [][]Point
	open   run
}

// add takes the joiner by value, which lets a caller keep the result on its stack.
func (j joiner) add(r run) joiner {
	switch {
	case r.from == r.to:
	case j.open.from <= r.from && r.from <= j.open.to:
		j.open.to = max(j.open.to, r.to)
	default:
		j.spans, j.open = j.finish(), r
	}
	return j
}

func (j joiner) finish() [][]Point {
	if j.open.from == j.open.to {
		return j.spans
	}
	return append(j.spans, j.points[j.open.from:j.open.to:j.open.to])
}
