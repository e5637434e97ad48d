package floorplan

import (
	"math"

	"github.com/retick/retick/geom"
)

// A grid lays square cells over a level. Its columns run along X and its rows along Z.
type grid struct {
	left, top     float64 // in the world
	cell          float64 // metres
	columns, rows int
}

const (
	finestGrid = 1400        // cells along the longer side
	mostCells  = 200_000_000 // to visit in one pass over the triangles
)

// newGrid leaves a border around the bounds. It is coarser where so many triangles overlap that drawing would take long.
func newGrid(bounds geom.Box, triangles []geom.Triangle) grid {
	width, depth := extent(bounds)
	longer := max(width, depth)
	if longer < 1e-6 {
		longer = 1
	}
	width, depth = max(width, longer/4)+longer/25, max(depth, longer/4)+longer/25
	var area, length float64
	for _, t := range triangles {
		x, z := extent(t.Bounds())
		area, length = area+x*z, length+3*(x+z)
	}
	cell := max(max(width, depth)/finestGrid, math.Sqrt(area/mostCells), length/mostCells)
	g := grid{cell: cell, columns: int(math.Ceil(width / cell)), rows: int(math.Ceil(depth / cell))}
	g.left = (float64(bounds.Min.X) + float64(bounds.Max.X) - cell*float64(g.columns)) / 2
	g.top = (float64(bounds.Min.Z) + float64(bounds.Max.Z) - cell*float64(g.rows)) / 2
	return g
}

func extent(b geom.Box) (x, z float64) {
	return float64(b.Max.X) - float64(b.Min.X), float64(b.Max.Z) - float64(b.Min.Z)
}

// locate returns a point's column and row, with their fractions.
func (g grid) locate(p geom.Vec3) (x, y float64) {
	return (float64(p.X) - g.left) / g.cell, (float64(p.Z) - g.top) / g.cell
}

// fill visits the cells whose centres a triangle covers, with its height there.
func (g grid) fill(t geom.Triangle, visit func(cell int, height float32)) {
	ax, ay := g.locate(t[0])
	bx, by := g.locate(t[1])
	cx, cy := g.locate(t[2])
	area := (bx-ax)*(cy-ay) - (cx-ax)*(by-ay)
	const overlap = 1e-6 // so that no cell falls between two triangles
	for row := int(min(ay, by, cy)); row <= min(int(max(ay, by, cy)), g.rows-1); row++ {
		for column := int(min(ax, bx, cx)); column <= min(int(max(ax, bx, cx)), g.columns-1); column++ {
			x, y := float64(column)+0.5-ax, float64(row)+0.5-ay
			b, c := (x*(cy-ay)-y*(cx-ax))/area, (y*(bx-ax)-x*(by-ay))/area
			if b >= -overlap && c >= -overlap && b+c <= 1+overlap {
				visit(row*g.columns+column, t[0].Y+float32(b)*(t[1].Y-t[0].Y)+float32(c)*(t[2].Y-t[0].Y))
			}
		}
	}
}

// outline visits the cells along a triangle's edges.
func (g grid) outline(t geom.Triangle, visit func(cell int)) {
	for i := range t {
		ax, ay := g.locate(t[i])
		bx, by := g.locate(t[(i+1)%3])
		steps := int(max(math.Abs(bx-ax), math.Abs(by-ay))) + 1
		for step := range steps {
			share := float64(step) / float64(steps)
			visit(min(int(ay+share*(by-ay)), g.rows-1)*g.columns + min(int(ax+share*(bx-ax)), g.columns-1))
		}
	}
}
