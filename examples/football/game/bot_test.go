package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

// A tally is what the server saw of one car.
type tally struct {
	ticks, changes, bumps, kicks int
	metres                       float32
	input                        game.Input
	onCar, onBall                bool
}

type shape struct {
	Body *game.Body
	Disc *game.Disc
	Ball *game.Ball `ecs:"optional"`
}

// touch counts the contacts that begin in this tick.
func (c *tally) touch(car ecs.Entity, shapes *ecs.View[shape]) {
	me, _ := shapes.Get(car)
	var onCar, onBall bool
	for e, other := range shapes.All() {
		if e != car && me.Body.At.Distance(other.Body.At) < me.Disc.Radius+other.Disc.Radius+0.01 {
			onCar, onBall = onCar || other.Ball == nil, onBall || other.Ball != nil
		}
	}
	if onCar && !c.onCar {
		c.bumps++
	}
	if onBall && !c.onBall {
		c.kicks++
	}
	c.onCar, c.onBall = onCar, onBall
}

// The benchmarks mean little with calmer bots. Kickoffs and pauses count toward these figures.
func TestBotsDriveFastChangeTheirInputBumpAndScore(t *testing.T) {
	tallies := map[ecs.Entity]*tally{}
	var server *netsys.Game
	config := session()
	config.Setup = func(g *netsys.Game) {
		game.Setup(g)
		shapes := ecs.NewView[shape](g.World())
		netsys.Predict(g, func(s netsys.Step, in game.Input, car struct{ Body *game.Body }) {
			if c := tallies[s.Entity]; g == server {
				if in != c.input {
					c.changes++
				}
				c.input, c.ticks, c.metres = in, c.ticks+1, c.metres+car.Body.Velocity.Length()*s.Dt
				c.touch(s.Entity, shapes)
			}
		})
	}
	s := servertest.New(t, config)
	for range game.Players {
		tallies[s.Player(s.Join(servertest.ClientConfig{Link: poor, Bot: game.Bot})).Controlled()] = &tally{}
	}
	server = s.Game()
	s.Run(170 * time.Second) // nearly a match

	for e, c := range tallies {
		seconds := float32(c.ticks) / game.TickRate
		speed, changes := c.metres/seconds, float32(c.changes)/seconds
		t.Logf("car %v: %.1f m/s, %.1f changes of input a second, %d bumps, %d kicks", e, speed, changes, c.bumps, c.kicks)
		assert.GreaterOrEqual(t, speed, float32(8))
		assert.GreaterOrEqual(t, changes, float32(2))
		assert.Less(t, changes, float32(8), "no person is that quick")
		assert.GreaterOrEqual(t, c.bumps, 10)
		assert.GreaterOrEqual(t, c.kicks, 5)
	}
	match := the[game.Match](s.World())
	t.Logf("%d to %d", match.Blue, match.Orange)
	assert.GreaterOrEqual(t, match.Blue+match.Orange, uint8(2))
}

func TestAMatchOfBotsIsDeterministic(t *testing.T) {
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
