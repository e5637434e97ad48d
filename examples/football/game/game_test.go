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
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/physics"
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

func rigid(w *ecs.World, e ecs.Entity) physics.Rigid {
	r, _ := ecs.NewView[physics.Rigid](w).Get(e)
	return r
}

func ball(w *ecs.World) physics.Rigid { return rigid(w, having[game.Ball](w)) }

func abs(x float32) float32 { return max(x, -x) }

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
	assert.Zero(t, ball(s.World()).Velocity.Linear, "the server has yet to hear of it")

	client.SetInput(c.Client, game.Input{})
	s.Run(time.Second / 2)
	assert.Greater(t, ball(s.World()).Transform.Position.X, float32(3))
	assert.Greater(t, ball(s.World()).Transform.Position.Y, float32(2), "a hit lifts it")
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
	for team, speed := range map[netsys.Team]float32{game.Blue: 40, game.Orange: -40} {
		s := checked(t)
		c := s.Join(servertest.ClientConfig{Link: slow})
		spot := rigid(s.World(), s.Player(c).Controlled()).Transform.Position
		client.SetInput(c.Client, game.Input{Throttle: -1})
		ball(s.World()).Velocity.Linear.X = speed
		s.Run(time.Second)
		s.RunUntil(3*time.Second, func() bool { return the[game.Match](c.World()).Scored == team })
		require.Greater(t, spot.Distance(rigid(c.World(), c.Controlled()).Transform.Position), float32(1))

		s.RunUntil(4*time.Second, func() bool { return the[game.Match](c.World()).Scored == 0 })
		match := the[game.Match](c.World())
		assert.Equal(t, uint8(1), map[netsys.Team]uint8{game.Blue: match.Blue, game.Orange: match.Orange}[team])
		assert.Equal(t, uint8(1), match.Blue+match.Orange)
		assert.Zero(t, ball(c.World()).Transform.Position.X)
		assert.Less(t, spot.Distance(rigid(c.World(), c.Controlled()).Transform.Position), float32(0.05))
	}
}

func TestTheBallStaysOnThePitchSpinsAndComesToRest(t *testing.T) {
	workload.SkipUnlessFull(t, "it simulates minutes of play")
	s := checked(t)
	s.RunTicks(1)
	for degrees := float32(0); degrees < 360; degrees += 31 {
		b, spun := ball(s.World()), false
		b.Transform.Position, b.Velocity.Linear = geom.Vec3{Y: 3}, geom.Direction(geom.Degrees(degrees), geom.Degrees(degrees/8)).Scale(60)
		s.RunUntil(time.Minute, func() bool {
			at := b.Transform.Position
			require.True(t, at.Y > 1 && at.Y < 17 && (abs(at.X) < 42 && abs(at.Z) < 27 || abs(at.X) < 47 && abs(at.Z) < 8), "%v at %v°", at, degrees)
			spun = spun || b.Spin.Angular.Length() > 1
			return b.Velocity.Linear == geom.Vec3{}
		})
		assert.True(t, spun)
	}
}

func TestAMatchEndsAndTheNextBegins(t *testing.T) {
	workload.SkipUnlessFull(t, "it simulates minutes of play")
	s := checked(t)
	s.RunTicks(1)
	ball(s.World()).Velocity.Linear.X = 40
	s.RunUntil(6*time.Minute, func() bool { return the[game.Match](s.World()).Over })
	assert.Equal(t, game.Match{Blue: 1, Over: true}, *the[game.Match](s.World()))
	s.RunUntil(time.Minute, func() bool { return !the[game.Match](s.World()).Over })
	assert.Equal(t, game.Match{Seconds: 300}, *the[game.Match](s.World()))
}
