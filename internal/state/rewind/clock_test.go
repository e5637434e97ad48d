package rewind_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/state/history"
	"github.com/retick/retick/internal/state/rewind"
)

const ms = time.Millisecond

var twenty = history.Rate{Hz: 20, Every: 1}

func TestReachIsTheCappedRoundTripPlusTheAllowances(t *testing.T) {
	assert.Equal(t, 380*ms, rewind.Limits{}.Reach(twenty, 80*ms, 0))
	assert.Equal(t, 500*ms, rewind.Limits{}.Reach(twenty, time.Second, 0))
	assert.Equal(t, 350*ms, rewind.Limits{Cap: 50 * ms}.Reach(twenty, time.Second, 0))
	assert.Equal(t, 400*ms, rewind.Limits{}.Reach(twenty, 20*ms, 100*ms), "an input that is delayed waits at the server")
	assert.Equal(t, 200*ms, rewind.Limits{Strict: true}.Reach(twenty, 0, 0))
	assert.Equal(t, 200*ms, rewind.Limits{Strict: true}.Reach(twenty, time.Second, 0))
}

func TestClockFollowsTheFormulaWhateverIsClaimed(t *testing.T) {
	for seed := range uint64(200) {
		random, clock := geom.NewRand(seed), rewind.Clock{}
		// The model counts in milliseconds.
		floor, last, age := math.Inf(-1), math.Inf(-1), 250.0
		for tick := history.Tick(1000); tick < 1200; tick += history.Tick(random.IntN(3)) {
			if age += float64(random.Range(-10, 10)); random.IntN(20) == 0 {
				age = float64(random.Range(-200, 900))
			}
			now, inputs, rtt := 50*float64(tick), 1+random.IntN(10)/8, float64(random.IntN(400))
			claim, oldest := now-age, now-(min(rtt, 200)+150+150)
			if math.IsInf(floor, -1) {
				floor = oldest
			}
			floor = min(floor+0.85*50*float64(inputs), now-100)
			last = min(now-50, max(claim, last, floor, oldest))
			floor = min(max(floor, claim-100), now-100)

			at := twenty.Instants(time.Duration(claim * float64(ms)))
			rendered, clamp := clock.Grant(twenty, rewind.Claim{
				RenderTime: history.RenderTimeAt(at, tick-1), Inputs: int64(inputs), Now: tick, Reach: rewind.Limits{}.Reach(twenty, time.Duration(rtt)*ms, 0),
			})
			// The clock rounds the floor's pace down to whole instants, which adds up while a claim lags.
			require.InDelta(t, last, twenty.Duration(rendered.At).Seconds()*1000, 5, "seed %d, tick %d", seed, tick)
			require.True(t, rendered.At == at || clamp != rewind.NotClamped)
			require.Less(t, rendered.To, tick, "only recorded ticks are named")
		}
	}
}

// A player makes one claim a tick, over a link that allows an age of 10 ticks.
type player struct {
	clock rewind.Clock
	rate  history.Rate
	now   history.Tick
}

func (p *player) claim(rendered history.RenderTime) (history.RenderTime, rewind.Clamp) {
	p.now++
	return p.clock.Grant(p.rate, rewind.Claim{RenderTime: rendered, Inputs: 1, Now: p.now, Reach: 500 * ms})
}

// honest is the render time of the next claim, three and a half ticks old.
func (p *player) honest() history.RenderTime {
	return history.RenderTimeAt((p.now-3).Instant()+history.PerTick/2, p.now)
}

func settled(t *testing.T) *player {
	p := &player{rate: twenty, now: 100}
	for range 20 {
		_, clamp := p.claim(p.honest())
		require.Equal(t, rewind.NotClamped, clamp)
	}
	return p
}

func TestViewThatStandsStillFallsBehindOnlySlowly(t *testing.T) {
	p := settled(t)
	frozen := p.honest()
	for range 3 {
		_, clamp := p.claim(frozen)
		assert.Equal(t, rewind.NotClamped, clamp)
	}
	for range 9 {
		p.claim(frozen)
	}

	rendered, clamp := p.claim(frozen)
	assert.Equal(t, rewind.TooOld, clamp)
	assert.InDelta(t, 175+100+0.15*12*50, twenty.Duration(p.now.Instant()-rendered.At).Milliseconds(), 1)
}

func TestFadeIsBelievedOnlyForAsLongAsARecoveryTakes(t *testing.T) {
	p := settled(t)
	fade := p.honest().From
	var clamps []rewind.Clamp
	for range 6 {
		rendered := p.honest()
		rendered.Fade, rendered.FadeWeight = fade, 255
		_, clamp := p.claim(rendered)
		clamps = append(clamps, clamp)
	}
	assert.Equal(t, []rewind.Clamp{"", "", "", "", rewind.FalseView, rewind.FalseView}, clamps)
}

func TestViewMustNameTicksThatWereSent(t *testing.T) {
	for rendered, clamp := range map[history.RenderTime]rewind.Clamp{
		{From: 96, To: 99}: rewind.NotClamped,
		{From: 97, To: 99}: rewind.FalseView,
		{From: 96, To: 98}: rewind.FalseView,
		{From: 99, To: 99}: rewind.FalseView,
		{From: 96, To: 93}: rewind.FalseView,
		{From: 87, To: 99}: rewind.FalseView,
		{From: 84, To: 84}: rewind.FalseView,
	} {
		p := &player{rate: history.Rate{Hz: 20, Every: 3}, now: 100}
		rendered.At = history.Tick(97).Instant()
		_, got := p.claim(rendered)
		assert.Equal(t, clamp, got, "%+v", rendered)
	}
}
