package spatial

import (
	"math"
	"math/bits"
	"slices"

	"github.com/retick/retick/geom"
)

// Point is a position, and what the caller knows it by.
type Point struct {
	Position geom.Vec3
	ID       uint32
}

// Grid sorts points into square XZ cells. The cells wrap around a table about as large as the number
// of points, so the world has no edge, and cells that are a table's width apart share a slot.
//
// The zero value is empty. Queries may run concurrently with each other, but not with Build.
type Grid struct {
	// The points of slot i are points[starts[i]:starts[i+1]]. Slots follow each other along X.
	points []Point
	starts []uint32
	// slots is scratch space: the slot of each point given to Build.
	slots []uint32

	cellsPerMetre float64
	columns, rows uint32
}

const (
	// minTableBits keeps a handful of points from wrapping onto each other within a few cells.
	minTableBits = 10
	// Cells are numbered from 0 to lastCell, with the origin in the middle, so that truncating rounds
	// down. Whatever lies beyond falls into the outermost cell.
	originCell = 1 << 30
	lastCell   = 2*originCell - 1
)

// Build replaces the grid's contents with a copy of the points, which keep their order within a
// cell. The usual query's radius is a good size for a cell; one that is not positive and finite is
// taken as 1. Runs returned by earlier queries become invalid.
func (g *Grid) Build(points []Point, cell float32) {
	g.size(len(points), cell)
	slots := g.slots[:len(points)]
	for i := range points {
		at := &points[i].Position
		slots[i] = g.slot(cellAt(g.scaled(at.X)), cellAt(g.scaled(at.Z)))
	}
	g.sort(points, slots)
}

// sort is a counting sort. Counting two places up leaves each slot's start one place up, where it
// serves as the cursor and ends as the next slot's start.
func (g *Grid) sort(points []Point, slots []uint32) {
	counts, cursors, sorted := g.starts[2:], g.starts[1:], g.points
	for _, slot := range slots {
		counts[slot]++
	}
	var total uint32
	for i, count := range counts {
		total += count
		counts[i] = total
	}
	for i, slot := range slots {
		sorted[cursors[slot]] = points[i]
		cursors[slot]++
	}
}

func (g *Grid) size(points int, cell float32) {
	g.cellsPerMetre = 1
	if cell > 0 && cell <= math.MaxFloat32 {
		g.cellsPerMetre = 1 / float64(cell)
	}
	tableBits := max(bits.Len(uint(points)), minTableBits)
	g.rows = 1 << (tableBits / 2)
	g.columns = 1 << (tableBits - tableBits/2)

	g.points = resized(g.points, points)
	g.slots = resized(g.slots, points)
	g.starts = resized(g.starts, 1<<tableBits+2)
	clear(g.starts)
}

func resized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }

// scaled turns a coordinate in metres into one in cells.
func (g *Grid) scaled(at float32) float64 { return g.inCells(at) + originCell }

func (g *Grid) inCells(metres float32) float64 { return float64(float64(metres) * g.cellsPerMetre) }

func cellAt(scaled float64) uint32 {
	if scaled >= lastCell {
		return lastCell
	}
	if scaled > 0 {
		return uint32(scaled)
	}
	return 0
}

func (g *Grid) slot(x, z uint32) uint32 { return z&(g.rows-1)*g.columns + x&(g.columns-1) }
