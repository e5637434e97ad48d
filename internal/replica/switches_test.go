package replica_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/session"
	"github.com/retick/retick/internal/testkit/sim"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

func connectToArena(t *testing.T, link netsim.Config) (*sim.Sim, *sim.Client) {
	t.Helper()
	s, err := sim.New(sim.Config{Seed: 1, Session: session.Config{Setup: func(g *game.Game) { arena.Setup((*netsys.Game)(g)) }}})
	require.NoError(t, err)
	c, err := s.Join(sim.ClientConfig{Account: "ada", Link: link})
	require.NoError(t, err)
	return s, c
}

func joinArenaWithLag(t *testing.T) (*sim.Sim, *sim.Client) {
	t.Helper()
	s, c := connectToArena(t, netsim.Config{RTT: 200 * time.Millisecond})
	s.Run(3 * time.Second)
	return s, c
}

func TestWithoutPredictionThePlayerWaitsForTheServer(t *testing.T) {
	for _, off := range []bool{false, true} {
		s, c := joinArenaWithLag(t)
		c.Switches().NoPrediction = off
		start, _ := c.Game().Space().Pose(c.Controlled())
		began := s.Now()
		client.SetInput((*client.Client)(c.Client), components.Input{Buttons: components.Jump})
		require.True(t, s.RunUntil(time.Second, func() bool {
			pose, _ := c.Game().Space().Pose(c.Controlled())
			return pose.Position.Y > start.Position.Y+0.01
		}))
		assert.Equal(t, off, s.Now()-began >= 200*time.Millisecond)
	}
}

func TestSwitchesNeverMakeAnHonestPlayerLookLikeACheat(t *testing.T) {
	s, c := joinArenaWithLag(t)
	for round := range 12 {
		switches := c.Switches()
		switches.NoPrediction, switches.NoInterpolation, switches.NoLagCompensation = round&1 != 0, round&4 != 0, round&2 != 0
		client.SetInput((*client.Client)(c.Client), components.Input{Forward: int8(100 - round%2*200), Buttons: components.Melee})
		s.Run(2 * time.Second)
		records, _ := s.Session.OwnShots("ada", 0, 1)
		require.Len(t, records, 1)
		assert.Equal(t, switches.NoLagCompensation, records[0].Applied-records[0].Used <= 50*time.Millisecond, "round %d", round)
	}
	stats := s.Session.Status().Stats
	assert.Zero(t, stats.FalseClaims+stats.FalseOrigins+stats.ShotsClamped)
	assert.Zero(t, c.Stats().UnexplainedCorrections)
}
