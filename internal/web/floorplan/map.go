package floorplan

import (
	"image/color"
	"slices"

	"github.com/retick/retick/geom"
)

// A Map is a level's floors and walls, for a page to draw under its own marks.
type Map struct {
	PNG []byte `json:"png"`
	// Area is what the picture covers: least X and Z, and greatest X and Z.
	Area [4]float64 `json:"area"`
	// Cell is the metres across a pixel.
	Cell float64 `json:"cell"`
	// Low and High are the heights at the two ends of the colours.
	Low  float32 `json:"low"`
	High float32 `json:"high"`
}

// NewMap draws the picture that is within [SVG], but with white walls, for a dark page.
func NewMap(mesh *geom.Mesh) Map {
	triangles := slices.Collect(mesh.All())
	p := newPlan(newGrid(mesh.Bounds(), triangles), triangles)
	area := [4]float64{p.left, p.top, p.left + p.cell*float64(p.columns), p.top + p.cell*float64(p.rows)}
	return Map{PNG: p.png(color.White), Area: area, Cell: p.cell, Low: p.low, High: p.high}
}
