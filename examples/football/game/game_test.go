package game_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/examples/football/game"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

var (
	slow = servertest.Link{RTT: 200 * time.Millisecond}
	poor = servertest.Link{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05}
)

func session() servertest.Config {
	return servertest.Config{Setup: game.Setup, MaxPlayers: game.Players, TickRate: game.TickRate, SnapshotEvery: game.SnapshotEvery}
}

func checked(t *testing.T) *servertest.Server {
	config := session()
	config.CheckDeterminism = true
	return servertest.New(t, config)
}

// of finds an entity's component in a world.
func of[C any](w *ecs.World, e ecs.Entity) *C { return ecs.NewComponent[C](w).Get(e) }

// having finds the one entity with a component.
func having[C any](w *ecs.World) (found ecs.Entity) {
	for e := range ecs.NewView[struct{ C *C }](w).All() {
		found = e
	}
	return found
}

func the[C any](w *ecs.World) *C { return of[C](w, having[C](w)) }

func ball(w *ecs.World) *game.Body { return of[game.Body](w, having[game.Ball](w)) }

func TestAClientPredictsItsHitAndHearsItOnce(t *testing.T) {
	s := checked(t)
	c := s.Join(servertest.ClientConfig{Link: slow})
	s.Run(2 * time.Second)
	corrections, thuds := c.Stats().Corrections, 0
	c.OnFrame(func() {
		for e := range client.Cues[game.Thud](c.Client) {
			assert.Equal(t, having[game.Ball](c.World()), e)
			thuds++
		}
	})
	client.SetInput(c.Client, game.Input{Throttle: 1})
	s.RunUntil(5*time.Second, func() bool { return thuds > 0 })
	assert.Zero(t, *ball(s.World()), "the server has yet to hear of it")

	client.SetInput(c.Client, game.Input{})
	s.Run(time.Second)
	assert.Greater(t, ball(s.World()).At.X, float32(5))
	assert.Equal(t, 1, thuds)
	assert.Equal(t, corrections, c.Stats().Corrections)
}

func TestEveryCarAndTheBallArePredictedAndTheTeamsStayEven(t *testing.T) {
	s := checked(t)
	var clients []*servertest.Client
	sizes := map[netsys.Team]int{}
	for range game.Players {
		clients = append(clients, s.Join(servertest.ClientConfig{Link: slow}))
	}
	s.Run(time.Second)
	for _, c := range clients {
		sizes[c.Team()]++
		assert.Equal(t, 7, c.Stats().PredictedEntities)
	}
	assert.Equal(t, map[netsys.Team]int{game.Blue: 3, game.Orange: 3}, sizes)

	require.Equal(t, game.Orange, clients[1].Team())
	require.NoError(t, clients[1].Close())
	s.Run(time.Second)
	assert.Equal(t, game.Orange, s.Player(s.Join(servertest.ClientConfig{})).Team())
}

func TestAGoalCountsOnceAndAKickoffFollows(t *testing.T) {
	for team, speed := range map[netsys.Team]float32{game.Blue: 30, game.Orange: -30} {
		s := checked(t)
		c := s.Join(servertest.ClientConfig{Link: slow})
		spot := *of[game.Body](s.World(), s.Player(c).Controlled())
		client.SetInput(c.Client, game.Input{Throttle: -1})
		ball(s.World()).Velocity.X = speed
		s.Run(time.Second)
		s.RunUntil(3*time.Second, func() bool { return the[game.Match](c.World()).Scored == team })
		require.NotEqual(t, spot, *of[game.Body](c.World(), c.Controlled()))

		s.RunUntil(3*time.Second, func() bool { return the[game.Match](c.World()).Scored == 0 })
		match := the[game.Match](c.World())
		assert.Equal(t, uint8(1), map[netsys.Team]uint8{game.Blue: match.Blue, game.Orange: match.Orange}[team])
		assert.Equal(t, uint8(1), match.Blue+match.Orange)
		assert.Zero(t, *ball(c.World()))
		assert.Equal(t, spot, *of[game.Body](c.World(), c.Controlled()))
	}
}

func TestTheBallStaysOnThePitchAndComesToRest(t *testing.T) {
	s := checked(t)
	s.RunTicks(1)
	pitch := *the[game.Pitch](s.World())
	for degrees := float32(0); degrees < 360; degrees += 31 {
		sin, cos := geom.Degrees(degrees).SinCos()
		*ball(s.World()) = game.Body{Velocity: geom.Vec2{X: cos, Y: sin}.Scale(45)}
		s.RunUntil(20*time.Second, func() bool {
			b := ball(s.World())
			x, y := max(b.At.X, -b.At.X), max(b.At.Y, -b.At.Y)
			require.True(t, x < pitch.Half.X && y < pitch.Half.Y || x < pitch.Half.X+pitch.GoalDepth && y < pitch.GoalHalfWidth, "%v at %v°", b.At, degrees)
			return b.Velocity == geom.Vec2{}
		})
	}
}

func TestAMatchEndsAndTheNextBegins(t *testing.T) {
	s := checked(t)
	s.RunTicks(1)
	ball(s.World()).Velocity.X = 30
	s.RunUntil(4*time.Minute, func() bool { return the[game.Match](s.World()).Over })
	assert.Equal(t, game.Match{Blue: 1, Over: true}, *the[game.Match](s.World()))
	s.RunUntil(time.Minute, func() bool { return !the[game.Match](s.World()).Over })
	assert.Equal(t, game.Match{Seconds: 180}, *the[game.Match](s.World()))
}
