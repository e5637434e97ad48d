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
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/benchmark/cartest"
	"github.com/retick/retick/internal/game"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

// A carMatch is 20 measured seconds at 60 Hz, with 30 snapshots a second and a round trip of 100 ms.
type carMatch struct {
	players int
	bot     client.Bot
	ball    string
	link    netsim.Config
	more    func(*netsys.Game)
}

func (m carMatch) play(t *testing.T) *NetReport {
	t.Helper()
	config := NetConfig{Duration: NetWarmUp + 20*time.Second, Link: m.link, Workload: Workload{Bot: cartest.Bot, Players: m.players, Seed: 1}}
	config.Link.RTT, config.Session.Rate, config.Session.Params = 100*time.Millisecond, history.Rate{Hz: 60, Every: 2}, map[string]string{"ball": m.ball}
	if m.bot != nil {
		config.Bot = m.bot
	}
	config.Setup = func(g *netsys.Game) {
		if cartest.Setup(g); m.more != nil {
			m.more(g)
		}
	}
	r, err := Net(t.Context(), config)
	require.NoError(t, err)
	require.Zero(t, r.ChecksumMismatches)
	r.ClientFrameMS = measure.Summary{} // it alone does not repeat
	return r
}

func idle(*client.Client, uint64) func() { return func() {} }

type placedBall struct {
	Body *components.Transform
	Ball *cartest.Ball
}

// eachSecond changes the ball in a way that no client can predict.
func eachSecond(change func(g *netsys.Game, ball ecs.Entity, at *geom.Vec3)) func(*netsys.Game) {
	return func(g *netsys.Game) {
		balls := ecs.NewView[placedBall](g.World())
		g.AddSystem(netsys.Gameplay, "meddle", func(t netsys.Tick) {
			for e, b := range balls.All() {
				if t.Number%60 == 30 {
					change(g, e, &b.Body.Position)
				}
			}
		})
	}
}

func TestALonePlayerPredictsAllWithoutError(t *testing.T) {
	r := carMatch{players: 1}.play(t)
	assert.InDelta(t, 2, r.PredictedPerClient, 0)
	assert.Zero(t, r.MispredictedShare)
	assert.Zero(t, r.Correction.Max+r.DrawnJump.Max+r.RollbackTicks.Max+r.InputDelayMS.Max)
	assert.Positive(t, r.PredictedError.Max)
	assert.Less(t, r.PredictedError.Max, 0.001)
	assert.Zero(t, r.RemoteError, "the flag is on the predicted ball")
	assert.Nil(t, r.CorrectionsUnexplained)
}

func TestAMispredictionShowsAtItsSize(t *testing.T) {
	const lift = 0.3
	r := carMatch{players: 1, bot: idle, more: eachSecond(func(_ *netsys.Game, _ ecs.Entity, at *geom.Vec3) { at.Y = lift - at.Y })}.play(t)
	assert.InDelta(t, 1.0/30, r.MispredictedShare, 0.001)
	assert.InDelta(t, lift, r.Correction.P50, 0.01)
	assert.InDelta(t, lift/6, r.DrawnJump.P99, 0.01, "it is blended over six frames")
	assert.InDelta(t, lift, r.PredictedError.P99, 0.02)
	assert.InDelta(t, 7, r.RollbackTicks.Mean, 1, "the round trip and the server's queue")
}

func TestABallThatMovesOnlyInAPredictionIsScored(t *testing.T) {
	r := carMatch{players: 1, bot: idle, more: func(g *netsys.Game) {
		balls := netsys.NewPredictedView[placedBall](g)
		g.AddPredictedSystem(netsys.Gameplay, "wrong", func(netsys.Tick) {
			for _, b := range balls.All() {
				if (*game.Game)(g).Config().Client {
					b.Body.Position.Y = 0.25
				}
			}
		})
	}}.play(t)
	assert.InDelta(t, 1, r.MispredictedShare, 0)
	assert.InDelta(t, 0.25/2, r.PredictedError.Mean, 0.001, "the car is where it is drawn")
}

func TestATeleportIsNoMisprediction(t *testing.T) {
	r := carMatch{players: 1, more: eachSecond(func(g *netsys.Game, ball ecs.Entity, at *geom.Vec3) {
		*at = geom.Vec3{X: 2}
		g.Teleport(ball)
	})}.play(t)
	assert.Positive(t, r.RollbackTicks.Mean)
	assert.Zero(t, r.MispredictedShare+r.Correction.Max+r.DrawnJump.Max)
	assert.Less(t, r.PredictedError.Max, 0.001)
	assert.Positive(t, r.EventsSent)
	assert.Zero(t, r.EventsLost+r.EventsDuplicated, "a kick that the teleport undid is cancelled")
}

func TestABallThatIsNotPredictedIsMeasuredAsRemote(t *testing.T) {
	on, off := carMatch{players: 3}.play(t), carMatch{players: 3, ball: "interpolated"}.play(t)
	assert.InDelta(t, 4, on.PredictedPerClient, 0)
	assert.InDelta(t, 3, off.PredictedPerClient, 0)
	assert.Zero(t, on.RemoteError)
	assert.Zero(t, on.ArtifactShare)
	assert.Positive(t, off.RemoteError.Mean)
	assert.Less(t, off.RemoteError.P99, 0.01)
	assert.InDelta(t, 0.23, on.MispredictedShare, 0.05, "each of two others steers anew in one frame of 15")
}

func TestABallThatLeavesPredictionIsNotRemoteWhileItBlends(t *testing.T) {
	r := carMatch{players: 3, ball: "near"}.play(t)
	assert.InDelta(t, 3.5, r.PredictedPerClient, 0.4)
	assert.Positive(t, r.RemoteError.Mean)
	assert.Less(t, r.RemoteError.P99, 0.01)
	assert.Greater(t, r.PredictedError.Max, 0.5, "it enters from the render time")
}

func TestInputDelayBuysSmallerErrorsAndLosesNoShot(t *testing.T) {
	prompt := carMatch{players: 3}.play(t)
	delayed := carMatch{players: 3, more: func(g *netsys.Game) {
		g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: 150 * time.Millisecond})
	}}.play(t)
	assert.InDelta(t, 150, delayed.InputDelayMS.Mean, 1)
	assert.InDelta(t, 50, delayed.InputQueueMS.Mean-prompt.InputQueueMS.Mean, 1, "what the round trip does not fill")
	assert.Less(t, delayed.RollbackTicks.Max, 2.0)
	assert.Less(t, delayed.PredictedError.Mean, prompt.PredictedError.Mean/5)
	for _, r := range []*NetReport{prompt, delayed} {
		assert.InDelta(t, 3*2*20, r.Shots, 3)
		assert.Greater(t, r.HitAgreement, 0.95)
	}
}

func TestAHeldTriggerLosesNoShotToInputDelay(t *testing.T) {
	r := carMatch{players: 1, more: func(g *netsys.Game) {
		g.SetSync(netsys.Sync{Mode: netsys.SharedPrediction, InputDelay: 150 * time.Millisecond})
	},
		bot: func(c *client.Client, _ uint64) func() { return func() { client.SetInput(c, cartest.Input{Fire: 1}) } },
	}.play(t)
	assert.InDelta(t, 60*20, r.Shots, 2)
}

func TestALateInputIsLostAndItsTickHeld(t *testing.T) {
	r := carMatch{players: 3, link: netsim.Config{Loss: 0.2, Burst: 3, Jitter: 30 * time.Millisecond}}.play(t)
	assert.InDelta(t, 3*60*20, r.InputsSent, 10)
	assert.Greater(t, r.HeldShare, 0.02)
	assert.InDelta(t, r.HeldShare, measure.Share(r.InputsLost, r.InputsSent), 0.005)
	assert.Positive(t, r.EventsSent)
	assert.Zero(t, r.InputsAppliedTwice+r.EventsLost+r.EventsDuplicated+r.EventsOutOfOrder)
}

func TestTheTicksOfAnOutageAreNotInputsThatWereSent(t *testing.T) {
	r := carMatch{players: 3, link: netsim.Config{Outages: []netsim.Outage{{Start: 6 * time.Second, Length: 3 * time.Second}}}}.play(t)
	const ticks = 3 * 60 * 20
	assert.InDelta(t, 3.0/20, r.HeldShare, 0.02)
	assert.InDelta(t, ticks*(1-r.HeldShare), r.InputsSent-r.InputsLost, 10)
	assert.Positive(t, r.InputsLost)
	assert.Less(t, r.InputsLost, 3*60, "a client soon stops making them")
}

func TestSameSeedGivesTheSameReportWithSharedPrediction(t *testing.T) {
	match := carMatch{players: 3, link: netsim.Config{Loss: 0.05}}
	first := match.play(t)
	assert.Equal(t, first, match.play(t))
}
