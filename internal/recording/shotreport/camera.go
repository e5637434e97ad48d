package shotreport

import (
	"math"
	"slices"

	"github.com/retick/retick/geom"
)

// A side is where a panel looks from.
type side uint8

const (
	fromAbove side = iota
	fromTheSide
	fromTheShooter
)

// A camera projects the world onto a panel, with no perspective, so that one scale holds all over it.
type camera struct {
	side        side
	right, down geom.Vec3
	center      geom.Vec3
	// scale is in pixels to the metre.
	scale         float64
	width, height float64
}

// heading returns level axes along the shot and across it.
func (s *scene) heading() (forward, across geom.Vec3) {
	forward = geom.Vec3{X: s.direction().X, Z: s.direction().Z}.Normalize()
	if forward == (geom.Vec3{}) {
		forward.X = 1
	}
	return forward, forward.Cross(geom.Vec3{Y: 1})
}

// camera frames the balls, with the shot running from left to right or else away from the reader.
func (s *scene) camera(from side, width, height float64, balls []ball) camera {
	forward, across := s.heading()
	c := camera{side: from, right: forward, down: geom.Vec3{Y: -1}, width: width, height: height}
	switch from {
	case fromAbove:
		c.down = across
	case fromTheShooter:
		c.right = across
		if aim := s.direction(); aim != (geom.Vec3{}) {
			c.down = aim.Cross(across)
		}
	}
	c.frame(balls)
	return c
}

// A ball is something that a camera must keep in the picture.
type ball struct {
	center geom.Vec3
	radius float32
}

func (c *camera) frame(balls []ball) {
	const border = 16
	left, right := extent(balls, c.right)
	top, bottom := extent(balls, c.down)
	c.center = balls[0].center.AddScaled(c.right, (left+right)/2).AddScaled(c.down, (top+bottom)/2)
	c.scale = min((c.width-2*border)/float64(max(right-left, 1)), (c.height-2*border)/float64(max(bottom-top, 1)))
}

// extent is how far the balls reach either way along an axis, from the first of them.
func extent(balls []ball, axis geom.Vec3) (lo, hi float32) {
	for _, b := range balls {
		at := b.center.Sub(balls[0].center).Dot(axis)
		lo, hi = min(lo, at-b.radius), max(hi, at+b.radius)
	}
	return lo, hi
}

func (c *camera) project(p geom.Vec3) dot {
	p = p.Sub(c.center)
	return dot{c.width/2 + float64(p.Dot(c.right))*c.scale, c.height/2 + float64(p.Dot(c.down))*c.scale}
}

// outline is the silhouette of all within a radius of the points' hull.
func (c *camera) outline(radius float32, points ...geom.Vec3) string {
	dots := make([]dot, len(points))
	for i, p := range points {
		dots[i] = c.project(p)
	}
	return silhouette(dots, float64(radius)*c.scale)
}

// reach is how many metres it is from the middle of the panel to a corner.
func (c *camera) reach() float32 { return float32(math.Hypot(c.width, c.height) / 2 / c.scale) }

// roundBelow is the greatest of 1, 2 and 5 times a power of ten that is not above v.
func roundBelow(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, multiple := range []float64{5, 2} {
		if multiple*power <= v {
			return multiple * power
		}
	}
	return power
}

func ballsOf(p placement) (balls []ball) {
	for _, part := range p.parts {
		for _, corner := range corners(part.Shape) {
			balls = append(balls, ball{corner, part.Shape.Radius})
		}
	}
	return balls
}

// overview is what the wide panels show: the path as far as it went, and the targets that matter.
func (s *scene) overview() []ball {
	const elbowRoom = 1
	end := s.travelled()
	if s.refused() {
		end = s.Path.Move.Length()
	}
	room := max(s.Path.Radius, elbowRoom)
	balls := []ball{{s.Path.From, room}, {s.along(end), room}}
	for _, f := range []*figure{s.subject(), s.shielded()} {
		if f != nil {
			balls = append(balls, within(append(ballsOf(f.past), ballsOf(f.present)...), f.Past.Pose.Position)...)
		}
	}
	return balls
}

// closeUp is what the small panels show: the subject and the path beside it, or else where the shot
// stopped. It is empty if there is neither.
func (s *scene) closeUp() []ball {
	f := s.subject()
	if f == nil || len(f.past.parts) == 0 {
		if s.Met {
			return []ball{{s.Hit.Point, s.Path.Radius + 1}}
		}
		return nil
	}
	const mark = 0.2
	onPath, onBody := s.Hit.Point, s.Hit.Point
	if f != s.struck() {
		onPath, onBody = approach(s.Path, f.past.nearest.Shape)
	}
	balls := append(ballsOf(f.past), ballsOf(f.present)...)
	if behind := s.shielded(); behind != nil {
		balls = slices.Concat(balls, ballsOf(behind.past), ballsOf(behind.present))
	}
	if s.Met {
		balls = append(balls, ball{s.Hit.Point, mark})
	}
	return append(within(balls, onBody), ball{onPath, s.Path.Radius + mark})
}

// closeReach keeps a teleport, or a wall of a solid, from shrinking everything else to a speck.
const closeReach = 5

func within(balls []ball, of geom.Vec3) (near []ball) {
	near = append(near, ball{center: of})
	for _, b := range balls {
		if b.center.Distance(of) <= closeReach {
			near = append(near, b)
		}
	}
	return near
}
