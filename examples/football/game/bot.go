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
	b := &bot{client: c, random: geom.NewRand(seed), cars: ecs.NewView[car](c.World()), balls: ecs.NewView[ball](c.World())}
	b.reaction = b.between(180*time.Millisecond, 260*time.Millisecond)
	return b.think
}

type bot struct {
	client   *client.Client
	random   geom.Rand
	cars     *ecs.View[car]
	balls    *ecs.View[ball]
	reaction time.Duration

	// The keys stay as they are until next.
	now, next time.Duration
	// moved is when the car was last under way. It takes a new run-up until retreat.
	moved, retreat time.Duration
	// seen is the ball in the frames of the last reaction time, oldest first.
	seen []sighting
}

type sighting struct {
	when time.Duration
	ball Body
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
	target := b.target(me)
	if b.retreats(me) {
		target = geom.Vec2{X: -attack(b.client.Team()) * pitch.Half.X / 2}
	}
	in, hold := b.press(me, target)
	b.next = b.now + hold
	client.SetInput(b.client, in)
}

func (b *bot) watch() {
	for _, ball := range b.balls.All() {
		b.seen = append(b.seen, sighting{b.now, *ball.Body})
	}
	for len(b.seen) > 1 && b.now-b.seen[1].when >= b.reaction {
		b.seen = b.seen[1:]
	}
}

// retreats gets a bot out of a scrum, in which six cars would push the ball against a wall for the rest of the match.
func (b *bot) retreats(me car) bool {
	switch {
	case me.Car.Wait > 0:
		b.moved, b.retreat = b.now, 0
	case me.Body.Velocity.Length() > 6:
		b.moved = b.now
	case b.now-b.moved > 3*b.reaction:
		b.retreat = b.now + b.between(time.Second/2, 3*time.Second/2)
	}
	return b.now < b.retreat
}

// target is a point behind where the ball will be, as seen from the goal. It closes in on the ball as the car does.
func (b *bot) target(me car) geom.Vec2 {
	seen := b.seen[0].ball
	lead := float32(b.reaction.Seconds()) + min(me.Body.At.Distance(seen.At)/boostSpeed, 0.8)
	ball := within(seen.At.AddScaled(seen.Velocity, 0.8*lead), pitch.Half.X, pitch.Half.Y)
	goal := geom.Vec2{X: attack(b.client.Team()) * (pitch.Half.X + pitch.GoalDepth)}
	shot := goal.Sub(ball).Normalize()
	target := ball.AddScaled(shot, -min(1+0.35*me.Body.At.Distance(ball), 7))
	if way := ball.Sub(me.Body.At); way.Dot(shot) < 0 {
		// From the wrong side it goes around the ball, and not through it.
		beside := way.AddScaled(shot, -way.Dot(shot)).Normalize()
		target = target.AddScaled(beside, -2)
	}
	return within(target, pitch.Half.X-1, pitch.Half.Y-1)
}

// press chooses the keys that lead to a place, and how long to hold them.
func (b *bot) press(me car, target geom.Vec2) (in Input, hold time.Duration) {
	way := target.Sub(me.Body.At)
	// The car turns on while its wheel comes back.
	turn := (geom.Radians(geom.Atan2(way.Y, way.X)) - me.Car.Heading).Radians() - me.Car.Wheel*turnRate/wheelRate
	in = Input{Throttle: 1, Boost: abs(turn) < 0.5 && me.Car.Fuel > 0.25}
	if abs(turn) < 0.15 {
		return in, b.between(shortestHold, 2*shortestHold)
	}
	in.Steer = turn / abs(turn)
	if abs(turn) > 1 && way.Length() < 8 && me.Body.Velocity.Length() > 10 {
		in.Throttle = -1 // or it would circle the place
	}
	needed := time.Duration(abs(turn) / turnRate * b.random.Range(0.7, 1.1) * float32(time.Second))
	return in, min(max(needed, shortestHold), longestHold)
}
