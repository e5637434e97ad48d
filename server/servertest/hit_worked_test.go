package servertest_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/protocol/wire"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
	"github.com/retick/retick/internal/state/schema"
	"github.com/retick/retick/internal/tick"
	"github.com/retick/retick/netsys"
)

// A client picks its own view delay and queue, so this drives the engine with the numbers set by hand.
func TestShotAtAPose130MillisecondsOldHitsOnlyWithRewind(t *testing.T) {
	const oneWay, viewDelay, speed = 40 * time.Millisecond, 50 * time.Millisecond, 6
	rate, r := history.Rate{Hz: 20, Every: 1}, &rangeRig{t: t, config: rangeConfig{Rules: netsys.WeaponRules{Name: "rifle", Range: 100}}}
	g, err := game.New(game.Config{Terms: wire.Terms{Rate: rate}}, func(g *game.Game) { r.setup((*netsys.Game)(g)) })
	require.NoError(t, err)
	pipeline := tick.New(g, tick.Config{})
	e, target := r.targets.Spawn()
	target.Body.Position, target.Velocity.Linear, *target.Hitboxes = rangeAt(-6, 0, -10), geom.Vec3{X: speed}, r.standing
	pipeline.Advance(&game.Turn{Changes: []game.Change{{Kind: game.Join, Player: 1}}})
	for g.Now() < 19 {
		pipeline.Advance(&game.Turn{})
	}

	// The input arrives just as its tick begins. It left one way earlier, from a frame that showed the
	// snapshot then arriving, less the view delay.
	applied := rate.Time(g.Now() + 1)
	drawnAt := applied - oneWay - oneWay - viewDelay
	drawn := rangeAt(-6+speed*float32(drawnAt.Seconds()), 0, -10)
	claim := history.RenderTimeAt(rate.Instants(drawnAt), g.Now())
	view, clamp := new(rewind.Clock).Grant(rate, rewind.Claim{RenderTime: claim, Inputs: 1, Now: g.Now() + 1, Reach: rewind.Limits{}.Reach(rate, 2*oneWay, 0)})
	words := make([]int32, len(g.Inputs().Words))
	g.Schema().Inputs[0].Quantize(schema.ValueOf(&rangeInput{Fire: 1, Aim: drawn.Normalize()}), words)
	move := game.Move{Player: 1, Input: words, Aim: game.Aim{RenderTime: view, Requested: claim.At, Clamp: clamp}}
	pipeline.Advance(&game.Turn{Moves: []game.Move{move}})

	require.Len(t, g.State().Shots.Records, 1)
	shot := g.State().Shots.Records[0]
	report := shotreport.New(g.Scenery(), &shot)
	assert.Equal(t, rewind.NotClamped, shot.Clamp)
	assert.InDelta(t, 130, report.AgeMS, 0.05)
	assert.InDelta(t, 0, shot.Targets[0].Past.Pose.Position.Distance(drawn), 0.001)
	assert.InDelta(t, 0.78, shot.Targets[0].Present.Pose.Position.X-shot.Targets[0].Past.Pose.Position.X, 0.001)
	assert.Equal(t, e, shot.Hit.Entity)
	assert.Contains(t, report.Reason, "in a pose 130 ms old; the target has since moved 78 cm, and the path misses its present pose")
	_, met := g.Space().CastLive(shot.Path, 0)
	assert.False(t, met, "without rewinding")
}
