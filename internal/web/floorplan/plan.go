// Package floorplan draws a level from above, for the command level and the inspector.
package floorplan

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"

	"github.com/retick/retick/geom"
)

const (
	headroom = 1.5  // metres that a ceiling must leave above a floor
	stepUp   = 0.3  // metres that a wall must rise above a floor to be drawn
	steep    = 0.3  // the Y of a normal below which a surface is a wall
	flat     = 0.01 // metres that floors must differ by to have different colours
)

var nothing = float32(math.Inf(-1))

// A floor is the surface that a cell shows.
type floor struct {
	height float32
	light  float32 // from 0 to 1
}

// A plan is the floor of each cell of a grid, and the walls that stand on those.
type plan struct {
	grid
	floors    []floor
	tops      []floor // the same, or the roof or the bridge above
	walls     []bool
	low, high float32 // of the floors
}

func normal(t geom.Triangle) geom.Vec3 { return t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Normalize() }

func newPlan(g grid, triangles []geom.Triangle) *plan {
	p := &plan{grid: g}
	p.findFloors(triangles)
	p.findWalls(triangles)
	p.findRange()
	return p
}

// highest finds, in each cell, the highest surface that faces up (1) or down (-1) and that a function accepts.
func (p *plan) highest(triangles []geom.Triangle, facing float32, accept func(cell int, height float32) bool) []floor {
	floors := slices.Repeat([]floor{{height: nothing}}, p.columns*p.rows)
	sun := geom.Vec3{X: -1, Y: 2, Z: -1}.Normalize()
	for _, t := range triangles {
		if n := normal(t).Scale(facing); n.Y >= steep {
			light := max(n.Dot(sun), 0)
			p.fill(t, func(cell int, height float32) {
				if height > floors[cell].height && (accept == nil || accept(cell, height)) {
					floors[cell] = floor{height, light}
				}
			})
		}
	}
	return floors
}

// findFloors looks under the highest ceiling of each cell, and keeps the top where there is no room under that.
func (p *plan) findFloors(triangles []geom.Triangle) {
	ceilings := p.highest(triangles, -1, nil)
	if p.tops = p.highest(triangles, 1, nil); covered(p.tops) == 0 {
		p.tops = ceilings // its faces may be the wrong way round, which makes no difference to a game
	}
	p.floors = p.highest(triangles, 1, func(cell int, height float32) bool { return height <= ceilings[cell].height-headroom })
	for cell, f := range p.floors {
		if f.height == nothing {
			p.floors[cell] = p.tops[cell]
		}
	}
}

func covered(floors []floor) (cells int) {
	for _, f := range floors {
		if f.height != nothing {
			cells++
		}
	}
	return cells
}

// findWalls leaves out those of other storeys, and those above doors.
func (p *plan) findWalls(triangles []geom.Triangle) {
	p.walls = make([]bool, len(p.floors))
	// A cliff between two floors counts as a wall too.
	for cell := p.columns; cell < len(p.floors); cell++ {
		here, left, above := p.floors[cell].height, p.floors[cell-1].height, p.floors[cell-p.columns].height
		p.walls[cell] = max(here, left, above)-min(here, left, above) > max(headroom, 5*float32(p.cell))
	}
	for _, t := range triangles {
		if n, bounds := normal(t), t.Bounds(); -steep < n.Y && n.Y < steep {
			p.outline(t, func(cell int) {
				// A wall lies between two floors, and its cell may show either.
				for _, beside := range [...]int{cell, cell - 1, cell + 1, cell - p.columns, cell + p.columns} {
					ground := p.floors[min(max(beside, 0), len(p.floors)-1)].height
					if ground == nothing || bounds.Min.Y < ground+headroom && bounds.Max.Y > ground+stepUp {
						p.walls[cell] = true
					}
				}
			})
		}
	}
}

// findRange passes over the highest and the lowest hundredth, or one pit or mast would take most of the colours.
func (p *plan) findRange() {
	var heights []float32
	for _, f := range p.floors {
		if f.height != nothing {
			heights = append(heights, f.height)
		}
	}
	if slices.Sort(heights); len(heights) > 0 {
		p.low, p.high = heights[len(heights)/100], heights[len(heights)-1-len(heights)/100]
	}
}

// The image has a palette, which keeps its file small: clear, the walls' ink, and then each band of height in each light.
const bands, lights = 40, 6

// hatching is the cells between the lines that show what is above a floor.
const hatching = 14

var ramp = []color.RGBA{{68, 84, 160, 255}, {58, 150, 180, 255}, {120, 200, 150, 255}, {235, 225, 140, 255}, {240, 160, 110, 255}}

func palette(wall color.Color) color.Palette {
	colors := color.Palette{color.Transparent, wall}
	for band := range bands {
		stop, share := math.Modf((float64(band) + 0.5) / bands * float64(len(ramp)-1))
		from, to := ramp[int(stop)], ramp[int(stop)+1]
		for light := range lights {
			mix := func(a, b uint8) uint8 {
				return uint8(min((float64(a)+share*(float64(b)-float64(a)))*(0.6+0.1*float64(light)), 255))
			}
			colors = append(colors, color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255})
		}
	}
	return colors
}

func (p *plan) image(wall color.Color) image.Image {
	picture := image.NewPaletted(image.Rect(0, 0, p.columns, p.rows), palette(wall))
	for cell, f := range p.floors {
		if (cell%p.columns+cell/p.columns)%hatching == 0 {
			f = p.tops[cell]
		}
		if p.walls[cell] {
			picture.Pix[cell] = 1
		} else if f.height != nothing {
			share := (f.height - p.low) / max(p.high-p.low, flat)
			band := int(min(max(share*bands, 0), bands-1))
			picture.Pix[cell] = uint8(2 + band*lights + min(int(f.light*lights), lights-1))
		}
	}
	return picture
}

func (p *plan) png(wall color.Color) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, p.image(wall)) // a Buffer cannot fail, and a grid is never empty
	return file.Bytes()
}
