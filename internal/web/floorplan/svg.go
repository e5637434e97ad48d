package floorplan

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/gltf"
)

// The page, in pixels.
const (
	pageWidth = 1000
	margin    = 24
	mapTop    = 64
	mapSide   = pageWidth - 2*margin
	keyHeight = 64

	mostMarkers = 1000
)

const (
	paper     = "#fcfcfa"
	ink       = "#1c2430"
	markerRed = "#d11f4b"
	small     = `font-size="12"`
	haloed    = `font-size="12" stroke="` + paper + `" stroke-width="3" stroke-linejoin="round" paint-order="stroke"`
)

// SVG draws a level as one picture that needs nothing else. The floors are an image within it, so its size does not
// grow with the number of triangles.
func SVG(title string, level *gltf.Level) []byte {
	triangles, markers := slices.Collect(level.Mesh.All()), level.Markers[:min(len(level.Markers), mostMarkers)]
	p := page{plan: newPlan(newGrid(boundsWith(markers, level), triangles), triangles)}
	p.zoom = mapSide / float64(max(p.columns, p.rows))
	p.inset = (pageWidth - p.zoom*float64(p.columns)) / 2
	bottom := mapTop + p.zoom*float64(p.rows)

	p.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%.0f" viewBox="0 0 %[1]d %.0[2]f" role="img" `+
		`font-family="system-ui, Helvetica, Arial, sans-serif" fill="%s">`, pageWidth, bottom+keyHeight, ink)
	p.printf(`<title>%s</title><rect width="100%%" height="100%%" fill="%s"/>`, escaped(title), paper)
	p.text(margin, 30, shortened(title, 80), `font-size="18" font-weight="bold"`)
	p.text(margin, 50, caption(level), small)
	p.drawFloors()
	p.drawMarkers(markers)
	p.drawScale(bottom + 24)
	p.drawHeights(bottom + 24)
	p.printf("</svg>")
	return p.Bytes()
}

func boundsWith(markers []gltf.Marker, level *gltf.Level) geom.Box {
	b := level.Bounds
	for _, m := range markers {
		b = geom.Triangle{b.Min, b.Max, m.Position}.Bounds()
	}
	return b
}

func caption(level *gltf.Level) string {
	text := fmt.Sprintf("From above, with +X to the right and −Z at the top. Hatched floors lie under a roof or a bridge. Triangles: %d. Markers: %d", level.Triangles, len(level.Markers))
	if len(level.Markers) > mostMarkers {
		text += fmt.Sprintf(", of which the first %d are drawn", mostMarkers)
	}
	return text + "."
}

type page struct {
	bytes.Buffer
	*plan
	zoom  float64 // pixels to a cell
	inset float64 // of the map, from the left
}

func (p *page) printf(format string, values ...any) { fmt.Fprintf(&p.Buffer, format+"\n", values...) }

func (p *page) text(x, y float64, text, style string) {
	p.printf(`<text x="%.1f" y="%.1f" %s>%s</text>`, x, y, style, escaped(text))
}

// escaped also replaces the characters that XML cannot hold.
func escaped(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(text)) // a Builder cannot fail
	return out.String()
}

func shortened(text string, most int) string {
	if short := fmt.Sprintf("%.*s", most, text); short != text {
		return short + "…"
	}
	return text
}

func (p *page) drawFloors() {
	p.printf(`<image x="%.1f" y="%d" width="%.1f" height="%.1f" href="data:image/png;base64,%s"/>`,
		p.inset, mapTop, p.zoom*float64(p.columns), p.zoom*float64(p.rows), base64.StdEncoding.EncodeToString(p.png(color.RGBA{28, 36, 48, 255})))
}

// drawMarkers gives each a dot, a line the way it faces, and its name as a tooltip. It gets a label where one fits.
func (p *page) drawMarkers(markers []gltf.Marker) {
	var dots, taken []image.Rectangle
	for _, m := range markers {
		column, row := p.locate(m.Position)
		x, y, facing := p.inset+p.zoom*column, mapTop+p.zoom*row, m.Rotation.Rotate(geom.Vec3{Z: -12})
		p.printf(`<g stroke="%s" stroke-width="2"><title>%s</title><path d="M%.1f %.1fl%.1f %.1f"/>`+
			`<circle cx="%.1[3]f" cy="%.1[4]f" r="4" fill="%[7]s"/></g>`, markerRed, escaped(shortened(m.Name, 200)), x, y, facing.X, facing.Z, paper)
		dots = append(dots, image.Rect(-5, -5, 5, 5).Add(image.Pt(int(x), int(y))))
	}
	taken = slices.Clone(dots)
	for i, m := range markers {
		label := shortened(m.Name, 32)
		width := 7 * uniseg.StringWidth(label) // a guess, as the reader's font is unknown
		for _, offset := range []image.Point{{14, -2}, {-4 - width, -2}, {14, 12}, {-4 - width, 12}, {14, -16}, {-4 - width, -16}} {
			box := image.Rect(0, 0, width, 14).Add(dots[i].Min.Add(offset))
			if box.Min.X >= 0 && box.Max.X <= pageWidth && !slices.ContainsFunc(taken, box.Overlaps) {
				taken = append(taken, box)
				if offset.X > 0 {
					p.text(float64(box.Min.X), float64(box.Max.Y-3), label, haloed)
				} else {
					p.text(float64(box.Max.X), float64(box.Max.Y-3), label, haloed+` text-anchor="end"`)
				}
				break
			}
		}
	}
}

// drawScale draws a bar of 1, 2 or 5 times a power of ten metres.
func (p *page) drawScale(y float64) {
	perPixel := p.cell / p.zoom
	power := math.Pow(10, math.Floor(math.Log10(250*perPixel)))
	metres := power
	for _, times := range []float64{2, 5} {
		if times*power <= 250*perPixel {
			metres = times * power
		}
	}
	p.printf(`<path d="M%d %.1fv8h%.1fv-8" fill="none" stroke="%s" stroke-width="1.5"/>`, margin, y, metres/perPixel, ink)
	p.text(margin, y+24, fmt.Sprintf("%.6g m", metres), small)
}

func (p *page) drawHeights(y float64) {
	const width, left = 250, pageWidth - margin - 250
	if p.high-p.low < flat {
		if covered(p.floors) > 0 {
			p.text(left+width, y+24, fmt.Sprintf("floor at Y = %.4g m", p.low), small+` text-anchor="end"`)
		}
		return
	}
	p.printf(`<linearGradient id="heights">`)
	for i, c := range ramp {
		p.printf(`<stop offset="%d%%" stop-color="#%02x%02x%02x"/>`, 100*i/(len(ramp)-1), c.R, c.G, c.B)
	}
	p.printf(`</linearGradient><rect x="%d" y="%.1f" width="%d" height="10" fill="url(#heights)"/>`, left, y, width)
	p.text(left, y+24, fmt.Sprintf("%.4g m", p.low), small)
	p.text(left+width/2, y+24, "height of the floor", small+` text-anchor="middle"`)
	p.text(left+width, y+24, fmt.Sprintf("%.4g m", p.high), small+` text-anchor="end"`)
}
