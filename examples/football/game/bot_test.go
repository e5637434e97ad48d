package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
	"github.com/retick/retick/server/servertest"
)

// A tally is what the server saw of one car.
type tally struct {
	ticks, changes, jumps, bumps, kicks, onWall int
	metres                                      float32
	input                                       game.Input
	onCar, onBall                               bool
}

func (c *tally) count(s netsys.Step, in game.Input, me physics.Rigid) {
	c.changes += count(in != c.input)
	c.jumps += count(in.Jump && !c.input.Jump)
	c.onWall += count(me.Transform.Position.Y > 3 && me.Rotation.Value.Rotate(geom.Vec3{Y: 1}).Y < 0.3)
	c.input, c.ticks, c.metres = in, c.ticks+1, c.metres+me.Velocity.Linear.Length()*s.Dt
}

// touch counts the contacts that begin in this tick: with the ball, and of the car's corners or the middles of its sides with another car.
func (c *tally) touch(car ecs.Entity, bodies *ecs.View[physics.Rigid]) {
	me, _ := bodies.Get(car)
	box := geom.OrientedBox(me.Transform.Position, me.Body.Half, me.Rotation.Value)
	var onCar, onBall bool
	for e, other := range bodies.All() {
		if other.Body.Shape == geom.SphereShape {
			onBall = box.Distance(other.Transform.Position) < other.Body.Radius+0.05
			continue
		}
		for i := range 9 {
			edge := geom.Vec3{X: float32(i%3-1) * other.Body.Half.X, Z: float32(i/3-1) * other.Body.Half.Z}
			onCar = onCar || e != car && box.Distance(other.Transform.Position.Add(other.Rotation.Value.Rotate(edge))) < 0.05
		}
	}
	c.bumps += count(onCar && !c.onCar)
	c.kicks += count(onBall && !c.onBall)
	c.onCar, c.onBall = onCar, onBall
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}

// The benchmarks mean little with calmer bots. Kickoffs and pauses count toward these figures.
func TestBotsDriveFastChangeTheirInputBumpAndScore(t *testing.T) {
	workload.SkipUnlessFull(t, "it simulates minutes of play")
	tallies := map[ecs.Entity]*tally{}
	var server *netsys.Game
	config := session()
	config.Setup = func(g *netsys.Game) {
		game.Setup(g)
		bodies := ecs.NewView[physics.Rigid](g.World())
		netsys.Predict(g, func(s netsys.Step, in game.Input, me physics.Rigid) {
			if c := tallies[s.Entity]; g == server {
				c.count(s, in, me)
				c.touch(s.Entity, bodies)
			}
		})
	}
	s := servertest.New(t, config)
	for range game.Players {
		tallies[s.Player(s.Join(servertest.ClientConfig{Link: poor, Bot: game.Bot})).Controlled()] = &tally{}
	}
	server = s.Game()
	s.Run(170 * time.Second)

	for e, c := range tallies {
		seconds := float32(c.ticks) / game.TickRate
		speed, changes := c.metres/seconds, float32(c.changes)/seconds
		t.Logf("car %v: %.1f m/s, %.1f changes of input a second, %d bumps, %d kicks, %d jumps, %d ticks on a wall", e, speed, changes, c.bumps, c.kicks, c.jumps, c.onWall)
		assert.GreaterOrEqual(t, speed, float32(8))
		assert.GreaterOrEqual(t, changes, float32(2))
		assert.Less(t, changes, float32(8), "no person is that quick")
		assert.GreaterOrEqual(t, c.bumps, 10)
		assert.GreaterOrEqual(t, c.kicks, 5)
		assert.Positive(t, c.jumps)
		assert.Positive(t, c.onWall)
	}
	match := the[game.Match](s.World())
	t.Logf("%d to %d", match.Blue, match.Orange)
	s.RunUntil(2*time.Minute, func() bool { return match.Blue+match.Orange >= 2 }) // within the match
}

func TestAMatchOfBotsIsDeterministic(t *testing.T) {
	workload.SkipUnlessFull(t, "it simulates minutes of play")
	config := session()
	config.CheckDeterminism = true
	s := servertest.New(t, config)
	for range game.Players {
		s.Join(servertest.ClientConfig{Link: poor, Bot: game.Bot})
	}
	match := func() *game.Match { return the[game.Match](s.World()) }
	s.RunUntil(3*time.Minute, func() bool { return match().Scored != 0 })
	s.RunUntil(time.Minute, func() bool { return match().Scored == 0 })
	s.Run(20 * time.Second)
}
