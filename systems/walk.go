package systems

import (
	"cmp"

	"github.com/retick/retick/components"
	"github.com/retick/retick/geom"
)

// Walker is the view that movement works on.
type Walker struct {
	Body     *components.Transform
	Velocity *components.Velocity
	Flags    *components.Flags
}

// Movement says how a walker moves. A field left at zero takes the default named beside it.
type Movement struct {
	_ [0]func() // forbids ==, so that a later release can add any field

	// Speed (6 m/s) and CrouchSpeed (3 m/s) are the top speeds, in any direction.
	Speed, CrouchSpeed float32
	// Acceleration (50 m/s²) and AirAcceleration (15 m/s²) also brake, and wear off a knock-back.
	Acceleration, AirAcceleration float32
	// JumpSpeed (6.5 m/s) and Gravity (20 m/s²) make a jump of JumpSpeed²/(2 Gravity), 1.06 m.
	JumpSpeed, Gravity float32
	// StepHeight (0.45 m) is the highest stair that is walked up or down.
	StepHeight float32
	// The body is an axis-aligned box that reaches Radius (0.4 m) to each side, and is Height (1.8 m)
	// or CrouchHeight (1.2 m) tall. It stops a millimetre short of walls and floors, and more beyond
	// 16 km from the origin, so an opening must be a little larger than the body.
	Radius, Height, CrouchHeight float32
}

// pitchLimit is 89°. At 90° a camera's up vector is undefined.
const pitchLimit = 89 * (1 << 16) / 360

// Walk applies one input for dt seconds: it looks, runs, jumps, crouches, falls, slides along walls
// and takes stairs. On a [geom.Surface] it also follows slopes and creases. A nil level is open space.
// With the level of a step or a tick, a solid entity that rises into the walker lifts it.
//
// All its state is in the walker's components, and it gives the same bits on every machine, so the
// server and a predicting client both call it. To knock a walker back, add to its velocity.
func (m Movement) Walk(dt float32, level geom.Level, in components.Input, w Walker) {
	w.Body.Yaw = in.Yaw
	w.Body.Pitch = geom.Angle(min(max(int16(in.Pitch), -pitchLimit), pitchLimit))
	if dt > 0 {
		m.fillDefaults()
		m.travel(dt, level, in, w)
	}
}

func (m *Movement) fillDefaults() {
	m.Speed = cmp.Or(m.Speed, 6)
	m.CrouchSpeed = cmp.Or(m.CrouchSpeed, 3)
	m.Acceleration = cmp.Or(m.Acceleration, 50)
	m.AirAcceleration = cmp.Or(m.AirAcceleration, 15)
	m.JumpSpeed = cmp.Or(m.JumpSpeed, 6.5)
	m.Gravity = cmp.Or(m.Gravity, 20)
	m.StepHeight = cmp.Or(m.StepHeight, 0.45)
	m.Radius = cmp.Or(m.Radius, 0.4)
	m.Height = cmp.Or(m.Height, 1.8)
	m.CrouchHeight = min(cmp.Or(m.CrouchHeight, 1.2), m.Height)
}

func (m *Movement) travel(dt float32, level geom.Level, in components.Input, w Walker) {
	s := slider{level: level, feet: w.Body.Position, velocity: w.Velocity.Linear, stepHeight: m.StepHeight, skin: skinAt(w.Body.Position)}
	s.grounded = w.Flags.Has(components.Grounded) && s.velocity.Y <= 0
	crouching := w.Flags.Has(components.Crouching)
	s.half = m.half(crouching)
	s.rideLift()
	// It crouches by choice, or for lack of headroom.
	crouching = in.Pressed(components.Crouch) || crouching && !s.isFree(s.feet, geom.Vec3{Y: m.Height - m.CrouchHeight})
	s.half = m.half(crouching)
	if s.grounded {
		s.velocity.Y = 0
		if in.Pressed(components.Jump) {
			s.velocity.Y, s.grounded = m.JumpSpeed, false
		}
	}

	// The mean of the old and new velocity is exact under gravity, whatever the tick rate, and is
	// what the delta coder predicts.
	old, wish := s.velocity, m.wishedVelocity(in, crouching)
	m.accelerate(&s, wish, dt)
	move := old.Add(s.velocity).Scale(geom.Mul(dt, 0.5))
	if hasTriangles(level) {
		h := hiker{slider: s}
		h.travel(move, geom.Vec3{X: wish.X, Z: wish.Y}.Scale(dt))
		s = h.slider
	} else if s.slide(move); s.grounded {
		s.keepToGround()
	}

	w.Body.Position, w.Velocity.Linear = s.feet, s.velocity
	w.Flags.Set(components.Grounded, s.grounded)
	w.Flags.Set(components.Crouching, crouching)
}

// half is half the size of the body in a stance.
func (m *Movement) half(crouching bool) geom.Vec3 {
	height := m.Height
	if crouching {
		height = m.CrouchHeight
	}
	return geom.Vec3{X: m.Radius, Y: geom.Mul(height, 0.5), Z: m.Radius}
}

// wishedVelocity returns the velocity in XZ that the input asks for.
func (m *Movement) wishedVelocity(in components.Input, crouching bool) geom.Vec2 {
	if in.Forward == 0 && in.Right == 0 {
		return geom.Vec2{}
	}
	speed := m.Speed
	if crouching {
		speed = m.CrouchSpeed
	}
	stick := geom.Vec2{X: float32(in.Right), Y: float32(in.Forward)}
	full := max(stick.Length(), 100)
	sin, cos := in.Yaw.SinCos()
	right, forward := geom.Vec2{X: cos, Y: -sin}, geom.Vec2{X: -sin, Y: -cos}
	return right.Scale(stick.X / full).Add(forward.Scale(stick.Y / full)).Scale(speed)
}

func (m *Movement) accelerate(s *slider, wish geom.Vec2, dt float32) {
	rate := m.Acceleration
	if !s.grounded {
		rate = m.AirAcceleration
		s.velocity.Y -= geom.Mul(m.Gravity, dt)
	}
	level := steerToward(geom.Vec2{X: s.velocity.X, Y: s.velocity.Z}, wish, geom.Mul(rate, dt))
	s.velocity.X, s.velocity.Z = level.X, level.Y
}

// steerToward changes a velocity toward the wish by at most limit.
func steerToward(velocity, wish geom.Vec2, limit float32) geom.Vec2 {
	distance := velocity.Distance(wish)
	if distance <= limit {
		return wish
	}
	velocity = velocity.Lerp(wish, limit/distance)
	return geom.Vec2{X: snapSpeed(velocity.X, wish.X), Y: snapSpeed(velocity.Y, wish.Y)}
}

// snapSpeed ends an approach that is nearly done. Pushing at a wall uses up most of the acceleration,
// and the speed along the wall would otherwise only ever get closer to the wish.
func snapSpeed(speed, wish float32) float32 {
	const near = 1e-3
	if wish-near < speed && speed < wish+near {
		return wish
	}
	return speed
}
