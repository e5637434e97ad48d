package game

import (
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
)

// Disc is the shape and the stuff of a car or the ball.
type Disc struct {
	Radius, Mass float32
	// Bounce is the share of its speed that a contact gives back. Of two discs, the larger counts.
	Bounce float32
	// Drag is the share of its speed that a second would take away.
	Drag float32
}

var (
	carDisc  = Disc{Radius: 1.3, Mass: 4, Bounce: 0.3, Drag: 0.5}
	ballDisc = Disc{Radius: 1.2, Mass: 1, Bounce: 0.75, Drag: 0.5}
)

// Thud is the cue for a hit. Of two discs, it plays at the lighter.
type Thud struct {
	// Speed is that at which they met.
	Speed float32 `net:"step=0.5"`
}

// In metres a second. A contact slower than thudSpeed is a push, and makes no sound.
const thudSpeed, restSpeed = 3, 0.06

type disc struct {
	Body *Body
	Disc *Disc
}

func addContacts(g *netsys.Game) {
	thuds := netsys.NewCue[Thud](g)
	sound := func(at ecs.Entity, speed float32) {
		if speed >= thudSpeed {
			thuds.Play(at, Thud{speed})
		}
	}
	discs := netsys.NewPredictedView[disc](g)
	g.AddPredictedSystem(netsys.Movement, "rolling", func(t netsys.Tick) {
		for _, d := range discs.All() {
			d.roll(t.Dt)
		}
	})
	g.AddPredictedSystem(netsys.Collision, "contacts", func(netsys.Tick) {
		for first, a := range discs.All() {
			for second, b := range discs.All() {
				switch {
				case first >= second:
				case a.Disc.Mass <= b.Disc.Mass:
					sound(first, a.hit(b))
				default:
					sound(second, a.hit(b))
				}
			}
			sound(first, a.hitWalls())
		}
	})
}

func (d disc) roll(dt float32) {
	slowed := d.Body.Velocity.Scale(1 - geom.Mul(d.Disc.Drag, dt))
	d.Body.Velocity = geom.Vec2{X: settle(slowed.X), Y: settle(slowed.Y)}
	d.Body.At = d.Body.At.AddScaled(d.Body.Velocity, dt)
}

// settle ends a creep along one axis. Predicted values are rounded in each tick, and that would take back so little drag.
func settle(speed float32) float32 {
	if abs(speed) < restSpeed {
		return 0
	}
	return speed
}

// hit parts two discs that overlap, and returns the speed at which they met.
func (d disc) hit(other disc) float32 {
	apart := d.Body.At.Sub(other.Body.At)
	depth := d.Disc.Radius + other.Disc.Radius - apart.Length()
	if depth <= 0 {
		return 0
	}
	normal := apart.Normalize()
	if normal == (geom.Vec2{}) {
		normal.Y = 1
	}
	speed := max(other.Body.Velocity.Sub(d.Body.Velocity).Dot(normal), 0)
	kick := geom.Mul(speed, 1+max(d.Disc.Bounce, other.Disc.Bounce))
	share := other.Disc.Mass / (d.Disc.Mass + other.Disc.Mass)
	d.push(normal.Scale(share), depth, kick)
	other.push(normal.Scale(share-1), depth, kick)
	return speed
}

// hitWalls keeps a disc on the pitch or in a goal, and returns the speed at which it met a wall.
func (d disc) hitWalls() float32 {
	at, radius := d.Body.At, d.Disc.Radius
	core := within(at, pitch.Half.X-pitch.CornerRadius, pitch.Half.Y-pitch.CornerRadius)
	toPitch := at.Sub(core).Limit(pitch.CornerRadius - radius).Sub(at.Sub(core))
	// One lane from the back of a goal to the back of the other makes both.
	back := within(at, pitch.Half.X+pitch.GoalDepth-radius, pitch.GoalHalfWidth-radius).Sub(at)
	if toPitch.LengthSquared() < back.LengthSquared() {
		back = toPitch
	}
	normal := back.Normalize()
	speed := max(-d.Body.Velocity.Dot(normal), 0)
	d.push(normal, back.Length(), geom.Mul(speed, 1+d.Disc.Bounce))
	return speed
}

func (d disc) push(along geom.Vec2, distance, speed float32) {
	d.Body.At = d.Body.At.AddScaled(along, distance)
	d.Body.Velocity = d.Body.Velocity.AddScaled(along, speed)
}

// within is the nearest point of a rectangle around the origin.
func within(at geom.Vec2, halfX, halfY float32) geom.Vec2 {
	return at.Clamp(geom.Vec2{X: -halfX, Y: -halfY}, geom.Vec2{X: halfX, Y: halfY})
}
