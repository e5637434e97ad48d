package shotreport

import (
	"cmp"
	"math"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/shots"
)

// maxParts bounds the work for one body.
const maxParts = 256

// A scene is a mended record with its bodies placed and measured. The report, the sentence and the
// picture all read it, so they cannot disagree.
type scene struct {
	shots.Record
	mender
	names   Names
	figures []figure
}

// A figure is a target, then and now.
type figure struct {
	shots.Target
	past, present placement
}

// A placement is a body's parts in the world, and how they lie to the whole path, cover aside.
type placement struct {
	parts []rewind.Part
	// nearest is the part that the path meets first, or else comes closest to. Its gap is infinite if
	// there are no parts.
	nearest rewind.Part
	gap     float32
	// entry is how far along the path it is met, if it is inLine.
	inLine bool
	entry  float32
}

func newScene(s shots.Scenery, r *shots.Record, names Names) *scene {
	sc := &scene{Record: *r, names: names}
	sc.record(&sc.Record)
	shapes := s.Shapes
	if shapes == nil {
		shapes = &rewind.Shapes{}
	}
	for _, target := range sc.Targets[:sc.TargetCount] {
		f := figure{Target: target, past: sc.place(shapes, &target.Past)}
		if target.Exists {
			f.present = sc.place(shapes, &target.Present)
		}
		sc.figures = append(sc.figures, f)
	}
	return sc
}

func (s *scene) place(shapes *rewind.Shapes, b *rewind.Body) placement {
	s.damaged = s.damaged || b.Set != 0 && int(b.Set) >= len(shapes.Sets)
	parts := shapes.AppendParts(nil, b)
	p := placement{parts: parts[:min(len(parts), maxParts)], gap: float32(math.Inf(1))}
	for i := range p.parts {
		s.shape(&p.parts[i].Shape)
		p.measure(p.parts[i], s.Path)
	}
	return p
}

func (p *placement) measure(part rewind.Part, path rewind.Path) {
	if hit, ok := part.Shape.Sweep(path.From, path.Move, path.Radius); ok {
		if entry := hit.Fraction * path.Move.Length(); !p.inLine || entry < p.entry {
			p.nearest, p.gap, p.inLine, p.entry = part, 0, true, entry
		}
	} else if gap := max(part.Shape.Gap(path.From, path.Move)-path.Radius, 0); gap < p.gap {
		p.nearest, p.gap = part, gap
	}
}

func (f *figure) solid() bool { return f.Past.Solid != geom.Vec3{} }

func (f *figure) moved() float32 { return f.Past.Pose.Position.Distance(f.Present.Pose.Position) }

// struck is the figure that the path met, or nil.
func (s *scene) struck() *figure {
	for i := range s.figures {
		if f := &s.figures[i]; s.Met && !s.Hit.Entity.IsZero() && f.Past.Entity == s.Hit.Entity {
			return f
		}
	}
	return nil
}

// nearest is the figure, other than the one struck, that the shot most plausibly was meant for, or
// nil. A door or a crate counts only if there is nothing else.
func (s *scene) nearest() *figure {
	var best *figure
	for i := range s.figures {
		f := &s.figures[i]
		if f != s.struck() && len(f.past.parts) > 0 && (best == nil || f.likelierThan(best)) {
			best = f
		}
	}
	return best
}

func (f *figure) likelierThan(other *figure) bool {
	switch {
	case f.solid() != other.solid():
		return other.solid()
	case f.past.inLine && other.past.inLine:
		return f.past.entry < other.past.entry
	}
	return f.past.gap < other.past.gap
}

// shielded is the figure that was in line behind the level or the solid that stopped the shot, or nil.
func (s *scene) shielded() *figure {
	struck, f := s.struck(), s.nearest()
	byCover := s.Met && (s.Hit.Entity.IsZero() || struck != nil && struck.solid())
	if byCover && f != nil && !f.solid() && f.past.inLine && f.past.entry >= s.Hit.Distance {
		return f
	}
	return nil
}

// subject is the figure that the result turns on, or nil.
func (s *scene) subject() *figure {
	if f := s.struck(); f != nil {
		return f
	}
	return s.nearest()
}

func (s *scene) refused() bool {
	return s.Outcome == shots.RefusedByGame || s.Outcome == shots.RefusedAsClamped
}

// caughtUp reports whether a projectile met something while it made up its missed travel. The path
// of such a record is cut to end at the hit, and its poses are later than the time used.
func (s *scene) caughtUp() bool {
	return s.Projectile && s.Met && s.Launch == 0
}

// direction is the way that the shot was fired.
func (s *scene) direction() geom.Vec3 { return cmp.Or(s.Heading, s.Path.Move).Normalize() }

// travelled is how far along its path the shot got.
func (s *scene) travelled() float32 {
	switch {
	case s.refused():
		return 0
	case s.Met:
		return min(s.Hit.Distance, s.Path.Move.Length())
	}
	return s.Path.Move.Length()
}

// along is the point at a distance along the path.
func (s *scene) along(distance float32) geom.Vec3 {
	return s.Path.From.AddScaled(s.Path.Move.Normalize(), distance)
}

// age is how many milliseconds the time used lies before the tick that applied the shot.
func (s *scene) age() float64 { return millis(s.Applied) - millis(s.Used) }

// shift is how many milliseconds later than requested the time used is.
func (s *scene) shift() float64 { return millis(s.Used) - millis(s.Requested) }

// missed is the subject if the path passes it by, or nil.
func (s *scene) missed() *figure {
	if f := s.nearest(); f != nil && s.struck() == nil && !f.past.inLine && s.Outcome != shots.Launched && !s.caughtUp() {
		return f
	}
	return nil
}
