package history

import (
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/schema"
)

// A RenderTime says exactly how a frame was drawn. A timestamp would not: a client that lost snapshot 11
// draws between 10 and 12, and its targets are not where they were at 11.
type RenderTime struct {
	// At is the time drawn.
	At Instant
	// From and To are the snapshots on either side of At. They are equal when there was none after
	// it, and the frame was dead-reckoned from From.
	From, To Tick
	// While a client recovers from dead reckoning, FadeWeight 255ths of each pose still come from
	// reckoning onward from the snapshot Fade.
	Fade       Tick
	FadeWeight uint8
}

// RenderTimeAt is the render time of an instant for one who has every tick up to newest.
func RenderTimeAt(at Instant, newest Tick) RenderTime {
	from := min(at.Tick(), newest)
	return RenderTime{At: at, From: from, To: min(from+1, newest)}
}

// A Sampler reads tracks at a render time.
type Sampler struct {
	Schema *schema.Schema
	Rate   Rate
	// Snap is the distance beyond which a recovery jumps and does not blend.
	Snap float32
	// Shootable is the components that let a shot meet an entity.
	Shootable schema.Mask
	// NoReckoning leaves an entity at its last known state.
	NoReckoning bool
	// Seen, if set, turns the state at a tick into the one that a client was sent.
	Seen func(State, Tick) State
}

// A Sample is one entity at a render time.
type Sample struct {
	Layout *schema.Layout
	// From holds the values that do not interpolate. Those that do lie Fraction of the way to To.
	From, To State
	Fraction float32
	Pose     schema.Pose
}

// Sample fills out, and reports whether the entity is there to be seen.
func (s *Sampler) Sample(track *Track, v *RenderTime, out *Sample) bool {
	from := s.at(track, v.From)
	if !from.Exists() {
		return false
	}
	to := from
	if v.To > v.From {
		to = s.at(track, v.To)
	}
	out.Layout = s.Schema.Layout(from.LayoutID())
	if to.Withheld() && out.Layout.Mask&s.Shootable != 0 {
		// Where it went next is unknown, and a shot at a guess could not be tested fairly. Any other entity
		// stays until its tick is drawn, and so leaves in the frame that shows the rest of that tick.
		return false
	}
	out.From, out.To, out.Fraction = from, from, 0
	if v.To > v.From && s.joins(from, to) {
		out.Fraction = float32(v.At-v.From.Instant()) / float32((v.To - v.From).Instant())
		out.Pose = out.Layout.Pose(from.Words()).Lerp(s.pose(to), out.Fraction)
		if to.LayoutID() == from.LayoutID() {
			out.To = to
		}
	} else {
		out.Pose = s.reckon(from, v.At-v.From.Instant())
	}
	if v.FadeWeight > 0 {
		s.fade(s.at(track, v.Fade), v, out)
	}
	return true
}

func (s *Sampler) at(track *Track, tick Tick) State {
	state := track.At(tick)
	if s.Seen != nil && state.Exists() {
		return s.Seen(state, tick)
	}
	return state
}

// joins reports whether two poses can be blended. An entity with no position reads as being at the
// origin, and an item that is picked up must not fly there.
func (s *Sampler) joins(a, b State) bool {
	return a.Continues(b) && (a.LayoutID() == b.LayoutID() ||
		s.Schema.Layout(a.LayoutID()).Position.Len == s.Schema.Layout(b.LayoutID()).Position.Len)
}

func (s *Sampler) pose(state State) schema.Pose {
	return s.Schema.Layout(state.LayoutID()).Pose(state.Words())
}

func (s *Sampler) fade(old State, v *RenderTime, out *Sample) {
	if !s.joins(old, out.From) {
		return
	}
	guess := s.reckon(old, v.At-v.Fade.Instant())
	if guess.Position.Distance(out.Pose.Position) <= s.Snap {
		out.Pose = out.Pose.Lerp(guess, float32(v.FadeWeight)/255)
	}
}

// reckon carries a state forward by its velocity, acceleration and spin, up to the limit.
func (s *Sampler) reckon(state State, ahead Instant) schema.Pose {
	layout, words := s.Schema.Layout(state.LayoutID()), state.Words()
	pose, t := layout.Pose(words), s.Rate.Seconds(min(ahead, s.Rate.Reckoning()))
	if s.NoReckoning {
		return pose
	}
	mean := layout.Velocity.Vector(words).AddScaled(layout.Acceleration.Vector(words), geom.Mul(t, 0.5))
	pose.Position = pose.Position.AddScaled(mean, t)
	if spin := layout.Spin.Vector(words); spin != (geom.Vec3{}) {
		pose.Yaw += geom.Radians(geom.Mul(spin.Y, t))
		if layout.Rotation.Len > 0 {
			pose.Rotation = geom.AxisAngle(spin.Normalize(), geom.Mul(spin.Length(), t)).Mul(pose.Rotation)
		}
	}
	return pose
}

// Smooth sets the fields of a component that interpolate, in a value that already holds From.
func (s *Sample) Smooth(part *schema.Part, v schema.Value) {
	part.Blend(v, s.From.Words()[part.Start:], s.To.Words()[part.Start:], s.Fraction)
	part.WritePose(v, &s.Pose)
}
