package shotreport

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/retick/retick/internal/state/shots"
)

// The page, in pixels.
const (
	pageWidth      = 1000
	pageMargin     = 24
	innerWidth     = pageWidth - 2*pageMargin
	gutter         = 14
	overviewHeight = 104
	closeUpWidth   = (innerWidth - 2*gutter) / 3
	closeUpHeight  = 260
)

// SVG draws a record as one picture that needs nothing else: its reason, the whole path from above and
// from the side, close-ups of the target that the result turns on, and a timeline.
func SVG(w io.Writer, s shots.Scenery, r *shots.Record) error { return Names{}.SVG(w, s, r) }

// SVG draws a record with players' names.
func (n Names) SVG(w io.Writer, s shots.Scenery, r *shots.Record) error {
	p := page{scene: newScene(s, r, n), cover: s.In(r.Level).Cover, y: pageMargin}
	p.drawHeading()
	p.drawOverviews()
	p.drawCloseUps()
	p.scene.drawLegend(&p.canvas, p.strip(30).plus(0, 14), p.cover.Mesh != nil)
	p.drawOmission()
	p.scene.drawTimeline(&p.canvas, p.strip(timelineHeight), innerWidth)
	if _, err := w.Write(p.document()); err != nil {
		return fmt.Errorf("writing the picture of shot %d: %w", r.ID, err)
	}
	return nil
}

// A page is filled from the top down.
type page struct {
	canvas
	scene *scene
	cover shots.Cover
	// partial says that a panel has left some of the cover out.
	partial bool
	y       float64
}

// strip returns the top left corner of the next strip.
func (p *page) strip(height float64) dot {
	p.y += height
	return dot{pageMargin, p.y - height}
}

func (p *page) document() []byte {
	var c canvas
	height := p.y + pageMargin/2
	c.printf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%s" viewBox="0 0 %[1]d %[2]s" role="img" `+
		`font-family="system-ui, Helvetica, Arial, sans-serif">`+"\n", pageWidth, px(height))
	c.printf("<title>%s</title>\n<desc>%s</desc>\n", escaped(p.scene.title()), escaped(p.scene.reason()))
	c.rect(dot{0.5, 0.5}, pageWidth-1, height-1, 8, filled(paperColor)+` stroke="`+ruleColor+`"`)
	c.Write(p.Bytes())
	c.WriteString("</svg>\n")
	return c.Bytes()
}

func (s *scene) title() string { return fmt.Sprintf("Shot %d: %s", s.ID, named(s.Weapon)) }

func (s *scene) particulars() string {
	words := fmt.Sprintf("Player %d", s.Player)
	if who := cmp.Or(s.names.Shooter, s.Account); who != "" {
		words += ", " + named(who)
	}
	words += fmt.Sprintf(" · tick %d", s.Tick)
	if s.Launch != 0 {
		return words + fmt.Sprintf(" · the last stretch of shot %d", s.Launch)
	}
	return words + fmt.Sprintf(" · input %d · round trip %s · loss %s%%", s.Input, span(millis(s.RTT)), decimal(float64(s.Loss)*100, 1))
}

func (p *page) drawHeading() {
	const badge, size = 104, 15
	at, result := p.strip(30), p.scene.Outcome.Result()
	p.text(at.plus(0, 19), p.scene.title(), `font-size="20" font-weight="bold" `+filled(inkColor))
	p.rect(at.plus(innerWidth-badge, 0), badge, 26, 13, filled(resultColor(result)))
	p.text(at.plus(innerWidth-badge/2, 17.5), strings.ToUpper(result), `font-size="13" font-weight="bold" fill="#fff"`+centred)
	p.text(p.strip(24).plus(0, 10), p.scene.particulars(), labelStyle)
	for _, line := range wrapped(p.scene.reason(), size, innerWidth) {
		p.text(p.strip(22).plus(0, size), line, fmt.Sprintf(`font-size="%d" %s`, size, filled(inkColor)))
	}
	p.strip(6)
}

func resultColor(result string) string {
	switch result {
	case shots.ResultHit:
		return hitColor
	case shots.ResultMiss:
		return shotColor
	case shots.ResultLaunched:
		return pastColor
	}
	return mutedColor
}

func (p *page) drawOverviews() {
	captions := []string{fromAbove: "The path from above", fromTheSide: "The path from the side"}
	for i, side := range p.panels(len(captions), innerWidth, overviewHeight, p.scene.overview()) {
		p.partial = side.draw(p.strip(captionHeight+overviewHeight+4), captions[i], p.cover) || p.partial
	}
}

func (p *page) drawCloseUps() {
	balls := p.scene.closeUp()
	if len(balls) == 0 {
		return
	}
	captions := []string{fromAbove: "Close, from above", fromTheSide: "Close, from the side", fromTheShooter: "Close, along the shot"}
	at := p.strip(captionHeight + closeUpHeight + 4)
	for i, side := range p.panels(len(captions), closeUpWidth, closeUpHeight, balls) {
		p.partial = side.draw(at.plus(float64(i)*(closeUpWidth+gutter), 0), captions[i], p.cover) || p.partial
	}
}

func (p *page) drawOmission() {
	note := p.cover.LeftOut
	if p.partial {
		note = fmt.Sprintf("Some of the level is left out. A panel draws the %d boxes or %d triangles that are nearest to the path.", maxCover, maxFacets)
	}
	if note != "" {
		p.text(p.strip(22).plus(0, 10), note, titleStyle)
	}
}

// panels returns pictures from the first few sides, all to one scale so that they can be compared.
func (p *page) panels(sides int, width, height float64, balls []ball) []panel {
	panels := make([]panel, sides)
	for i := range panels {
		panels[i] = panel{&p.canvas, p.scene.camera(side(i), width, height, balls), p.scene}
		panels[0].scale = min(panels[0].scale, panels[i].scale)
	}
	for i := range panels {
		panels[i].scale = panels[0].scale
	}
	return panels
}
