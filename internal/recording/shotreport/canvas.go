package shotreport

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
)

// The palette. The picture brings its own paper, so these hold on any page.
const (
	paperColor   = "#fcfcfa"
	panelColor   = "#f3f4f6"
	ruleColor    = "#d5d9df"
	inkColor     = "#1c2430"
	mutedColor   = "#5d6877"
	pastColor    = "#2f6fd6"
	presentColor = "#c2570c"
	shotColor    = "#d11f4b"
	clampColor   = "#8a3ffc"
	hitColor     = "#177a45"
)

// The styles are attributes, not a style sheet, which would leak into a page that inlines the picture.
const (
	pastStyle     = `fill="` + pastColor + `" fill-opacity=".3" stroke="` + pastColor + `" stroke-opacity=".6"`
	struckStyle   = `fill="` + pastColor + `" fill-opacity=".7" stroke="` + pastColor + `"`
	presentStyle  = `fill="none" stroke="` + presentColor + `" stroke-width="1.5"`
	coverStyle    = `fill="#aab2bd" fill-opacity=".75" stroke="#7d8794"`
	offCoverStyle = `fill="#aab2bd" fill-opacity=".25" stroke="#aab2bd"`
	offCoverFill  = `fill="#aab2bd" fill-opacity=".3"`
	sectionStyle  = `fill="#aab2bd" stroke="` + mutedColor + `" stroke-width="2.5" stroke-linejoin="round" stroke-linecap="round"`
	shotStyle     = `fill="none" stroke="` + shotColor + `" stroke-width="1.8"`
	unflownStyle  = `fill="none" stroke="` + shotColor + `" stroke-opacity=".6" stroke-width="1.2" stroke-dasharray="5 4"`
	sweepStyle    = `fill="` + shotColor + `" fill-opacity=".12" stroke="` + shotColor + `" stroke-opacity=".35"`
	gapStyle      = `fill="none" stroke="` + inkColor + `" stroke-width="2"`
	ruleStyle     = `fill="none" stroke="` + ruleColor + `"`
	scaleStyle    = `fill="none" stroke="` + mutedColor + `" stroke-width="1.2"`
	panelStyle    = `fill="` + panelColor + `"`

	labelStyle = `font-size="12" fill="` + mutedColor + `"`
	titleStyle = `font-size="12" font-weight="bold" fill="` + inkColor + `"`
	toTheLeft  = ` text-anchor="end"`
	centred    = ` text-anchor="middle"`
)

// A dot is a place on the canvas, in pixels from the top left.
type dot struct{ x, y float64 }

func (d dot) plus(x, y float64) dot { return dot{d.x + x, d.y + y} }

func (d dot) String() string { return px(d.x) + " " + px(d.y) }

// px keeps a coordinate within what renderers can take.
func px(v float64) string { return decimal(min(max(v, -1e6), 1e6), 1) }

// A canvas collects SVG elements. Only text takes words that are not this package's own.
type canvas struct{ bytes.Buffer }

func (c *canvas) printf(format string, values ...any) { fmt.Fprintf(&c.Buffer, format, values...) }

func (c *canvas) path(data, style string) { c.printf("<path d=%q %s/>\n", data, style) }

func (c *canvas) line(from, to dot, style string) { c.path("M"+from.String()+"L"+to.String(), style) }

func (c *canvas) rect(at dot, width, height, corner float64, style string) {
	c.printf("<rect x=%q y=%q width=%q height=%q rx=%q %s/>\n", px(at.x), px(at.y), px(width), px(height), px(corner), style)
}

func (c *canvas) circle(at dot, radius float64, style string) {
	c.printf("<circle cx=%q cy=%q r=%q %s/>\n", px(at.x), px(at.y), px(radius), style)
}

// cross marks where a shot stopped. Its halo keeps it clear of whatever it lies on.
func (c *canvas) cross(at dot, arm float64) {
	data := "M" + at.plus(-arm, -arm).String() + "L" + at.plus(arm, arm).String() +
		"M" + at.plus(arm, -arm).String() + "L" + at.plus(-arm, arm).String()
	c.path(data, `stroke="`+paperColor+`" stroke-width="3.5" stroke-linecap="round"`)
	c.path(data, `stroke="`+shotColor+`" stroke-width="2" stroke-linecap="round"`)
}

func (c *canvas) text(at dot, text, style string) {
	c.printf("<text x=%q y=%q %s>%s</text>\n", px(at.x), px(at.y), style, escaped(text))
}

func filled(color string) string { return `fill="` + color + `"` }

func escaped(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(printable(text, len(text)))
}

// textWidth is a generous guess, as the reader's font is unknown.
func textWidth(text string, size float64) (width float64) {
	for _, c := range text {
		switch {
		case c > unicode.MaxLatin1 || strings.ContainsRune("mwMW@%", c):
			width += 1.02
		case strings.ContainsRune(` .,:;'"!iljtfr`, c):
			width += 0.37
		case c >= 'a' && c <= 'z' || c >= '0' && c <= '9':
			width += 0.63
		default:
			width += 0.78
		}
	}
	return width * size
}

// wrapped breaks text into lines at spaces, and inside a word only if that fills a line by itself.
func wrapped(text string, size, width float64) (lines []string) {
	for text != "" {
		end, space, used := len(text), 0, 0.0
		for i, c := range text {
			if c == ' ' {
				space = i
			}
			if used += textWidth(string(c), size); used > width && i > 0 {
				if end = i; space > 0 {
					end = space
				}
				break
			}
		}
		lines, text = append(lines, text[:end]), strings.TrimLeft(text[end:], " ")
	}
	return lines
}
