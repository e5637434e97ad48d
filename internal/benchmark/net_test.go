package benchmark

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/examples/arena"
	"github.com/retick/retick/examples/blobs/game"
	"github.com/retick/retick/internal/base/measure"
	"github.com/retick/retick/internal/replica"
	"github.com/retick/retick/internal/testkit/workload"
	"github.com/retick/retick/internal/transport/netsim"
	"github.com/retick/retick/netsys"
)

func smallMatch(seed uint64) Workload {
	return Workload{Setup: arena.Setup, Bot: arena.Bot, Players: 8, Seed: seed}
}

func play(t *testing.T, seed uint64, switches replica.Switches) *NetReport {
	t.Helper()
	r, err := Net(t.Context(), NetConfig{
		Workload: smallMatch(seed), Duration: 20 * time.Second, Switches: switches,
		Link: netsim.Config{RTT: 100 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.05},
	})
	require.NoError(t, err)
	r.ClientFrameMS = measure.Summary{} // it alone does not repeat
	return r
}

func TestShotsAgreeOverALinkThatCannotCarryEverySnapshot(t *testing.T) {
	match := smallMatch(1)
	match.Players = 24
	r, err := Net(t.Context(), NetConfig{
		Workload: match, Duration: 16 * time.Second, FPS: 30,
		Link: netsim.Config{RTT: 60 * time.Millisecond, DownRate: 32_000, Queue: 500 * time.Millisecond},
	})
	require.NoError(t, err)
	assert.Less(t, r.DownBytesPerS/(r.DatagramBytes.Mean+28), 18.0, "updates a second")
	assert.InDelta(t, 30, r.LinkQueueMS.Mean, 25)
	assert.Less(t, r.LinkDroppedShare, 0.01)
	assert.Greater(t, r.HitAgreement, 0.98)
	assert.Less(t, r.ShotsClamped, r.Shots/10, "the render clock has caught up with the drained queue")
	assert.Zero(t, r.InputsLost+r.EventsLost)
}

func TestTheQueueOfTheWayUpIsMeasuredIfOnlyThatHasARate(t *testing.T) {
	r, err := Net(t.Context(), NetConfig{
		Workload: smallMatch(1), Duration: 6 * time.Second, Link: netsim.Config{UpRate: 8000, Queue: 100 * time.Millisecond},
	})
	require.NoError(t, err)
	assert.InDelta(t, 100, r.LinkQueueMS.Max, 5)
	assert.Greater(t, r.LinkDroppedShare, 0.1)
}

func TestEachMeasureWorsensWithoutItsRemedy(t *testing.T) {
	allOn := play(t, 1, replica.Switches{})
	assert.Zero(t, allOn.InputsLost+allOn.InputsAppliedTwice+allOn.EventsLost+allOn.EventsDuplicated+allOn.EventsOutOfOrder)
	assert.Zero(t, *allOn.CorrectionsUnexplained+allOn.ChecksumMismatches)
	assert.Positive(t, allOn.EventsSent)
	assert.Less(t, allOn.ArtifactShare, 0.005)
	assert.Less(t, allOn.DownBytesPerS, 10_000.0)

	r := play(t, 1, replica.Switches{NoRedundancy: true})
	assert.InDelta(t, 0.05, measure.Share(r.InputsLost, r.InputsSent), 0.025)
	assert.Greater(t, r.HeldShare, 5*allOn.HeldShare)

	r = play(t, 1, replica.Switches{NoInterpolation: true})
	assert.Greater(t, r.ArtifactShare, 0.5)
	assert.Greater(t, r.RemoteError.Mean, 5*allOn.RemoteError.Mean)

	r = play(t, 1, replica.Switches{NoReconciliation: true})
	assert.Greater(t, r.Corrections, 3*allOn.Corrections)
	assert.Positive(t, *r.CorrectionsUnexplained)
}

func TestPredictionIsMeasuredInAGameThatPredictsOnlyThePlayer(t *testing.T) {
	r := play(t, 1, replica.Switches{})
	assert.InDelta(t, 1, r.PredictedPerClient, 0.01)
	assert.Positive(t, r.MispredictedShare)
	assert.Less(t, r.MispredictedShare, 0.1)
	assert.Positive(t, r.Correction.Mean)
	assert.Less(t, r.Correction.Max, 1.0, "a respawn is a teleport")
	assert.Positive(t, r.DrawnJump.Max)
	assert.Less(t, r.DrawnJump.Max, r.Correction.Max)
	assert.InDelta(t, 2.5, r.RollbackTicks.Mean, 1, "the round trip and the server's queue")
	assert.Zero(t, r.InputDelayMS)
	assert.Zero(t, r.PredictedError)
}

func TestTheMeasuresSeeAGameWithItsOwnPosition(t *testing.T) {
	workload.SkipUnlessFull(t, "it plays blobs with 24 bots several times")
	blobs := func(setup func(*netsys.Game), switches replica.Switches) *NetReport {
		r, err := Net(t.Context(), NetConfig{
			Workload: Workload{Setup: setup, Bot: game.Bot, Players: 24, Seed: 1}, Duration: 6 * time.Second, Switches: switches,
			Link: netsim.Config{RTT: 100 * time.Millisecond, Loss: 0.05},
		})
		require.NoError(t, err)
		return r
	}
	allOn := blobs(game.Setup, replica.Switches{})
	assert.Greater(t, allOn.MeanSpeed, 4.0)
	assert.Positive(t, allOn.RemoteError.Mean)
	assert.Less(t, allOn.RemoteError.P99, 0.1)
	assert.Less(t, allOn.ArtifactShare, 0.002)
	assert.Zero(t, *allOn.CorrectionsUnexplained+allOn.ChecksumMismatches)

	assert.Greater(t, blobs(game.Setup, replica.Switches{NoInterpolation: true}).ArtifactShare, 0.5)

	assert.Positive(t, *blobs(driftingBlobs, replica.Switches{}).CorrectionsUnexplained)
}

// driftingBlobs has each world count steps on its own, so the server's and a client's disagree.
func driftingBlobs(g *netsys.Game) {
	game.Setup(g)
	steps := 0
	netsys.Predict(g, func(_ netsys.Step, _ game.Input, e struct{ Place *game.Place }) {
		steps++
		e.Place.At.X += float32(steps%7) / 100
	})
}

func TestUnexplainedCorrectionsAreAmongTheCorrections(t *testing.T) {
	// The warm-up and the drain are each longer than the measured time.
	r, err := Net(t.Context(), NetConfig{
		Workload: Workload{Setup: driftingBlobs, Bot: game.Bot, Players: 4, Seed: 1},
		Duration: NetWarmUp + minDrain/2, Link: netsim.Config{RTT: 100 * time.Millisecond},
	})
	require.NoError(t, err)
	assert.Positive(t, *r.CorrectionsUnexplained)
	assert.LessOrEqual(t, *r.CorrectionsUnexplained, r.Corrections)
}

func TestAnEventAboutAnEntityIsOwedOnlyToThoseWhoSeeIt(t *testing.T) {
	type hummed struct{}
	r, err := Net(t.Context(), NetConfig{Duration: 3 * time.Second, Workload: Workload{Players: 4, Seed: 1, Setup: func(g *netsys.Game) {
		game.Setup(g)
		event := netsys.NewEvent[hummed](g)
		g.AddSystem(netsys.Gameplay, "hum", func(netsys.Tick) {
			for p := range g.Players() {
				event.SendAbout(p.Controlled(), hummed{})
			}
		})
	}}})
	require.NoError(t, err)
	assert.Positive(t, r.EventsSent)
	assert.Zero(t, r.EventsLost+r.EventsDuplicated)
}

func TestSameSeedGivesTheSameReport(t *testing.T) {
	first := play(t, 5, replica.Switches{})
	assert.Equal(t, first, play(t, 5, replica.Switches{}))
	assert.NotEqual(t, first, play(t, 6, replica.Switches{}))
}
