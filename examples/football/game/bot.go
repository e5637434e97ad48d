package game

import (
	"time"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
)

// Bot plays as a person does at a keyboard. It knows where its own car is, but sees the ball a reaction time late. Each key is
// all the way down or up, and stays so for a while.
func Bot(c *client.Client, seed uint64) func() {
	pitch, _ := loadPitch() // the client's Setup has checked it
	b := &bot{client: c, pitch: pitch, random: geom.NewRand(seed), cars: ecs.NewView[car](c.World()), balls: ecs.NewView[ball](c.World())}
	b.reaction = b.between(180*time.Millisecond, 260*time.Millisecond)
	return b.think
}

type bot struct {
	client   *client.Client
	pitch    *pitch
	random   geom.Rand
	cars     *ecs.View[car]
	balls    *ecs.View[ball]
	reaction time.Duration

	// The keys stay as they are until next.
	now, next time.Duration
	// moved is when the car was last under way. It backs up until reverse, and takes a new run-up until retreat.
	moved, reverse, retreat time.Duration
	// seen is the ball in the frames of the last reaction time, oldest first.
	seen []sighting
}

type sighting struct {
	when         time.Duration
	at, velocity geom.Vec3
}

// The keys are held for this long.
const shortestHold, longestHold = 100 * time.Millisecond, 300 * time.Millisecond

func (b *bot) between(least, most time.Duration) time.Duration {
	return least + time.Duration(b.random.Float32()*float32(most-least))
}

func (b *bot) think() {
	b.now += b.client.FrameTime()
	b.watch()
	me, playing := b.cars.Get(b.client.Controlled())
	if b.now < b.next || !playing || len(b.seen) == 0 {
		return
	}
	b.noticeStall(me)
	in, hold := b.press(me, b.route(me))
	if b.now < b.reverse {
		in = Input{Throttle: -1, Steer: -in.Steer}
	}
	if in.Jump = !me.Car.JumpHeld && b.leaps(me); in.Jump || me.Car.JumpHeld {
		hold = shortestHold
	}
	b.next = b.now + hold
	client.SetInput(b.client, in)
}

func (b *bot) watch() {
	for _, ball := range b.balls.All() {
		b.seen = append(b.seen, sighting{b.now, ball.Transform.Position, ball.Velocity.Linear})
	}
	for len(b.seen) > 1 && b.now-b.seen[1].when >= b.reaction {
		b.seen = b.seen[1:]
	}
}

// noticeStall gets a bot off a post, and out of a scrum in which six cars would push the ball against a wall for the rest of the match.
func (b *bot) noticeStall(me car) {
	switch {
	case me.Car.Wait > 0:
		b.moved, b.reverse, b.retreat = b.now, 0, 0
	case me.Velocity.Linear.Length() > 5:
		b.moved = b.now
	case b.now-b.moved > 3*b.reaction:
		b.reverse = b.now + b.between(time.Second/3, 2*time.Second/3)
		b.moved, b.retreat = b.reverse, b.reverse+b.between(time.Second/2, time.Second)
	}
}

// route is where the bot drives to now.
func (b *bot) route(me car) geom.Vec3 {
	switch at := me.Transform.Position; {
	case abs(at.X) > b.pitch.sides[Orange].goal.Position.X:
		return geom.Vec3{} // out of the goal
	case b.now < b.retreat:
		return b.pitch.sides[b.client.Team()].goal.Position.Scale(0.6)
	}
	return b.target(me)
}

// expect is where the bot takes the ball to be in some seconds. It foresees no bounce.
func (b *bot) expect(seconds float32) geom.Vec3 {
	move, _ := geom.Fall(b.seen[0].velocity, gravity, float32(b.reaction.Seconds())+seconds)
	at := b.seen[0].at.AddScaled(move, 0.85)
	at.Y = max(at.Y, ballRadius)
	return at
}

// target is a point behind where the ball will be, as seen from the goal. It closes in on the ball as the car does.
func (b *bot) target(me car) geom.Vec3 {
	at := b.onFloor(me.Transform.Position)
	ball := b.onFloor(b.expect(min(at.Distance(b.seen[0].at)/boostSpeed, 0.8)))
	shot := b.pitch.sides[opponent(b.client.Team())].goal.Position.Scale(1.1).Sub(ball).Normalize()
	target := ball.AddScaled(shot, -min(1+0.35*at.Distance(ball), 8))
	if way := ball.Sub(at); way.Dot(shot) < 0 {
		// From the wrong side it goes around the ball, and not through it.
		beside := way.AddScaled(shot, -way.Dot(shot)).Normalize()
		target = target.AddScaled(beside, -3)
	}
	return b.onFloor(target)
}

// onFloor is the nearest place on the floor between the goal lines.
func (b *bot) onFloor(at geom.Vec3) geom.Vec3 {
	corner := geom.Vec3{X: b.pitch.sides[Orange].goal.Position.X - 1, Z: b.pitch.mesh.Bounds().Max.Z - 2}
	return at.Clamp(corner.Scale(-1), corner)
}

// leaps reports whether the ball is about to pass over the car, within the reach of a jump.
func (b *bot) leaps(me car) bool {
	const seconds = 0.35
	way := b.expect(seconds).Sub(me.Transform.Position.AddScaled(me.Velocity.Linear, seconds))
	return way.Y > ballRadius && way.Y < 3*ballRadius && geom.Vec2{X: way.X, Y: way.Z}.Length() < 2*ballRadius
}

// press chooses the keys that lead to a place, and how long to hold them.
func (b *bot) press(me car, target geom.Vec3) (in Input, hold time.Duration) {
	way := target.Sub(me.Transform.Position)
	// The car turns on while its wheel comes back.
	turn := geom.Atan2(way.Dot(me.axis(right)), way.Dot(me.axis(ahead))) - me.Car.Wheel*turnRate/wheelRate
	in = Input{Throttle: 1, Boost: abs(turn) < 0.5 && me.Car.Fuel > 0.25}
	if abs(turn) < 0.15 {
		return in, b.between(shortestHold, 2*shortestHold)
	}
	in.Steer = turn / abs(turn)
	if abs(turn) > 1 && way.Length() < 8 && me.Velocity.Linear.Length() > 10 {
		in.Throttle = -1 // or it would circle the place
	}
	needed := time.Duration(abs(turn) / turnRate * b.random.Range(0.7, 1.1) * float32(time.Second))
	return in, min(max(needed, shortestHold), longestHold)
}
