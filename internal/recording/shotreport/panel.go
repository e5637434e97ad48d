package shotreport

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/shots"
)

// captionHeight is the strip above a panel. All of its words go there, so none can collide with the
// drawing, whatever the shot.
const captionHeight = 26

// A panel is one picture of a scene.
type panel struct {
	*canvas
	camera
	scene *scene
}

// draw reports whether it left some of the level out.
func (p *panel) draw(at dot, caption string, cover shots.Cover) (partial bool) {
	p.text(at.plus(0, 18), caption, titleStyle)
	p.drawScale(at.plus(p.width, 18))
	// A nested svg clips with no id, so several pictures can share a page.
	p.printf("<svg x=%q y=%q width=%q height=%q overflow=\"hidden\">\n", px(at.x), px(at.y+captionHeight), px(p.width), px(p.height))
	p.rect(dot{}, p.width, p.height, 0, panelStyle)
	partial = p.drawBoxes(cover.Boxes) || p.drawMesh(cover.Mesh)
	p.drawFigures()
	p.drawShot()
	p.drawGap()
	p.rect(dot{0.5, 0.5}, p.width-1, p.height-1, 0, ruleStyle)
	p.WriteString("</svg>\n")
	return partial
}

func (p *panel) drawScale(end dot) {
	metres := roundBelow(min(p.width/4, 140) / p.scale)
	start := end.plus(-metres*p.scale, 0)
	p.path("M"+start.plus(0, -7).String()+"v5H"+px(end.x-0.5)+"v-5", scaleStyle)
	p.text(start.plus(-6, 0), length(float32(metres)), labelStyle+toTheLeft)
}

func (p *panel) drawFigures() {
	for i := range p.scene.figures {
		f := &p.scene.figures[i]
		// Seen along the shot, a body far behind the subject would seem to stand beside it.
		matters := f == p.scene.subject() || f == p.scene.shielded()
		if p.side == fromTheShooter && !matters && f.Past.Pose.Position.Distance(p.center) > p.reach() {
			continue
		}
		for _, part := range f.past.parts {
			style := pastStyle
			if f == p.scene.struck() && !f.solid() && part.Name == p.scene.Hit.Part {
				style = struckStyle
			}
			p.path(p.outline(part.Shape.Radius, corners(part.Shape)...), style)
		}
		for _, part := range f.present.parts {
			p.path(p.outline(part.Shape.Radius, corners(part.Shape)...), presentStyle)
		}
	}
}

func (p *panel) drawShot() {
	s := p.scene
	start, stop, end := p.visible(0), p.visible(s.travelled()), p.visible(s.Path.Move.Length())
	if s.Path.Radius > 0 && !s.refused() {
		p.path(p.outline(s.Path.Radius, start, stop), sweepStyle)
	}
	if p.side == fromTheShooter {
		p.circle(p.project(stop), 7, shotStyle)
		p.circle(p.project(stop), 1.8, filled(shotColor))
		return
	}
	p.line(p.project(stop), p.project(end), unflownStyle)
	p.line(p.project(start), p.project(stop), shotStyle)
	p.circle(p.project(start), 4, filled(shotColor))
	if s.Met {
		// It shrinks with the scale, so as not to hide what it marks.
		p.cross(p.project(stop), min(max(p.scale/16, 2.5), 4))
	}
}

// visible is the point at a distance along the path, drawn in to just outside the panel if it lies
// far beyond, where a coordinate would be too large to keep the line straight.
func (p *panel) visible(distance float32) geom.Vec3 {
	s := p.scene
	aim := s.Path.Move.Normalize()
	x, y := aim.Dot(p.right), aim.Dot(p.down)
	if seen := x*x + y*y; seen > 1e-6 {
		offset := p.center.Sub(s.Path.From)
		middle := (offset.Dot(p.right)*x + offset.Dot(p.down)*y) / seen
		reach := 2 * (p.reach() + s.Path.Radius) / geom.Sqrt(seen)
		distance = min(max(distance, middle-reach), middle+reach)
	}
	return s.along(distance)
}

// drawGap joins the shot to the part that it missed.
func (p *panel) drawGap() {
	if f := p.scene.missed(); f != nil {
		onPath, onShape := approach(p.scene.Path, f.past.nearest.Shape)
		edge := onPath.AddScaled(onShape.Sub(onPath).Normalize(), p.scene.Path.Radius)
		p.line(p.project(edge), p.project(onShape), gapStyle)
	}
}
