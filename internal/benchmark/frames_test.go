package benchmark

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/client"
	"github.com/retick/retick/components"
	"github.com/retick/retick/ecs"
	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/systems"
)

type (
	stone      struct{ Body *components.Transform }
	scoreboard struct{ Goals uint8 }
)

// watchStones has one player at the origin watch a system for 4 measured seconds. There are 60 ticks and 10 snapshots a
// second, and the round trip is 200 ms.
func watchStones(t *testing.T, config NetConfig, system func(netsys.Tick, *ecs.World, *ecs.View[stone])) *NetReport {
	t.Helper()
	config.Players, config.Seed, config.Duration = 1, 1, NetWarmUp+4*time.Second
	config.Link.RTT, config.Session.Rate = 200*time.Millisecond, history.Rate{Hz: 60, Every: 6}
	config.Setup = func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		netsys.Replicate[scoreboard](g)
		g.SetRelevance(netsys.Relevance{Radius: 20})
		stones := ecs.NewView[stone](g.World())
		g.OnJoin(func(p *netsys.Player) {
			e, _ := stones.Spawn()
			p.Control(e)
			ecs.NewView[struct{ Board *scoreboard }](g.World()).Spawn()
		})
		g.AddSystem(netsys.Movement, "stones", func(t netsys.Tick) { system(t, g.World(), stones) })
	}
	r, err := Net(t.Context(), config)
	require.NoError(t, err)
	return r
}

func placeStone(stones *ecs.View[stone], at geom.Vec3) ecs.Entity {
	e, s := stones.Spawn()
	s.Body.Position = at
	return e
}

func TestAStepIsUnevenLongBeforeItIsAnArtifact(t *testing.T) {
	for name, c := range map[string]struct {
		drawn, actual     float32
		uneven, artifacts int
	}{
		"a fifth too long":       {drawn: 0.096, actual: 0.08},
		"a third too short":      {drawn: 0.06, actual: 0.09, uneven: 1},
		"double speed":           {drawn: 0.16, actual: 0.08, uneven: 1},
		"double, but under 1 cm": {drawn: 0.016, actual: 0.008},
		"standing still":         {actual: 0.02, uneven: 1, artifacts: 1},
		"a jerk":                 {drawn: 0.2, actual: 0.08, uneven: 1, artifacts: 1},
	} {
		var m frameMeter
		m.scoreMove(geom.Vec3{X: c.drawn}, geom.Vec3{X: c.actual})
		assert.Equal(t, []int{c.uneven, c.artifacts}, []int{m.uneven, m.artifacts}, name)
	}
}

func TestStepsThatSnapshotsSmoothOverAreUneven(t *testing.T) {
	roll := func(steps [6]float32) *NetReport {
		var e ecs.Entity
		return watchStones(t, NetConfig{}, func(t netsys.Tick, _ *ecs.World, stones *ecs.View[stone]) {
			if e == 0 {
				e = placeStone(stones, geom.Vec3{X: -8})
			}
			s, _ := stones.Get(e)
			s.Body.Position.X += steps[t.Number%6]
		})
	}
	assert.Zero(t, roll([6]float32{0.04, 0.04, 0.04, 0.04, 0.04, 0.04}).UnevenStepShare)

	// It is drawn at 4 cm a frame. Two frames of six span a change of speed, and so may come near that.
	r := roll([6]float32{0.02, 0.02, 0.02, 0.06, 0.06, 0.06})
	assert.GreaterOrEqual(t, r.UnevenStepShare, 0.66)
	assert.Zero(t, r.ArtifactShare)
}

func TestNothingIsMissingOnACleanLink(t *testing.T) {
	var brief, passing ecs.Entity
	r := watchStones(t, NetConfig{}, func(t netsys.Tick, w *ecs.World, stones *ecs.View[stone]) {
		if t.Number%17 == 0 {
			w.Despawn(brief)
			brief = placeStone(stones, geom.Vec3{X: 5})
		}
		if passing == 0 {
			passing = placeStone(stones, geom.Vec3{X: -80})
		}
		s, _ := stones.Get(passing)
		s.Body.Position.X += 20 * t.Dt
	})
	assert.InDelta(t, 2.5, r.RelevantPerClient, 0.1, "one stone is in range for half of the time")
	assert.Zero(t, r.MissingShare)
}

func TestAnEntityThatIsNotDrawnIsMissing(t *testing.T) {
	dropFar := func(c *client.Client, _ uint64) func() {
		stones := ecs.NewView[stone](c.World())
		return func() {
			var far ecs.Entity
			for e, s := range stones.All() {
				if s.Body.Position.X > 10 {
					far = e
				}
			}
			c.World().Despawn(far)
		}
	}
	r := watchStones(t, NetConfig{Workload: Workload{Bot: dropFar}}, func(t netsys.Tick, _ *ecs.World, stones *ecs.View[stone]) {
		if t.Number == 1 {
			for _, x := range []float32{3, 6, 15, 500} {
				placeStone(stones, geom.Vec3{X: x})
			}
		}
	})
	assert.InDelta(t, 0.25, r.MissingShare, 0, "of the player and three stones; the fourth is not relevant, and the scoreboard has no place")
}

func TestAnEntityWhoseSnapshotsAreLostIsMissingUntilOneArrives(t *testing.T) {
	// The stone is in the snapshot of 3 s, and the first to get through is that of 3.4 s.
	link := netsim.Config{Outages: []netsim.Outage{{Start: 2950 * time.Millisecond, Length: 400 * time.Millisecond}}}
	r := watchStones(t, NetConfig{Link: link}, func(t netsys.Tick, _ *ecs.World, stones *ecs.View[stone]) {
		if t.Number == 180 {
			placeStone(stones, geom.Vec3{X: 5})
		}
	})
	// The player is owed for 4 s, and the stone until the last frame's render time, which is about 5.7 s.
	assert.InDelta(t, 0.4/(4+2.7), r.MissingShare, 0.005)
	assert.Zero(t, r.ArtifactShare)
}

func TestAPlayerWhoPassesOutOfViewIsNotMissing(t *testing.T) {
	match := smallMatch(1)
	match.Players = 32
	r, err := Net(t.Context(), NetConfig{Workload: match, Duration: 8 * time.Second, FPS: 30, Link: netsim.Config{RTT: 100 * time.Millisecond}})
	require.NoError(t, err)
	assert.Zero(t, r.MissingShare)
}

func TestAProjectileThatHasEndedForItsShooterIsNotMissing(t *testing.T) {
	setup := func(g *netsys.Game) {
		netsys.Replicate[components.Transform](g)
		// Its flight is shorter than the round trip, so the server's entity is never drawn.
		darts := systems.NewLauncher(g, 0, netsys.WeaponRules{Name: "dart", Range: 3, Speed: 15})
		stones := ecs.NewView[stone](g.World())
		g.OnJoin(func(p *netsys.Player) { p.Control(placeStone(stones, geom.Vec3{})) })
		netsys.Predict(g, func(s netsys.Step, _ galleryInput, _ stone) { darts.Fire(s, geom.Vec3{}, geom.Vec3{X: 1}) })
	}
	r, err := Net(t.Context(), NetConfig{
		Workload: Workload{Setup: setup, Players: 1, Seed: 1}, Duration: 3 * time.Second, Link: netsim.Config{RTT: 300 * time.Millisecond},
	})
	require.NoError(t, err)
	assert.Greater(t, r.RelevantPerClient, 2.0)
	assert.Zero(t, r.MissingShare)
}
