package servertest_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/retick/retick/geom"
	"github.com/retick/retick/internal/recording/shotreport"
	"github.com/retick/retick/netsys"
	"github.com/retick/retick/server/servertest"
)

func TestRecordTellsWhichPoseWasTestedAndWhy(t *testing.T) {
	r := rangeOpen(t, rangeConfig{})
	shooter := r.join(servertest.ClientConfig{Account: "ada", Link: servertest.Link{RTT: 100 * time.Millisecond}})
	target := r.place(rangeAt(-5, 0, -10), geom.Vec3{X: 6})

	shot := shooter.fireOn(target, geom.Vec3{Y: 1.65})
	report := r.report(shot.Record)
	assert.Equal(t, []string{"ada", "rifle", "hit", "struck"}, []string{report.Account, report.Weapon, report.Result, report.Outcome})
	assert.False(t, report.Projectile)
	assert.Equal(t, shot.rendered, shot.RenderTime)
	assert.Equal(t, report.RequestedMS, report.UsedMS)
	assert.InDelta(t, 100, report.RTTMS, 2)
	assert.InDelta(t, 200, report.ArrivalMS-report.UsedMS, 51, "a round trip, the view delay, and the wait for the next input")
	assert.InDelta(t, 25, report.AppliedMS-report.ArrivalMS, 25)
	assert.Equal(t, [3]float64{0, 1, 0}, report.Origin)
	assert.InDelta(t, shot.drawn.Point.Sub(rangeEye).Normalize().X, report.Direction[0], 0.0001)
	require.Len(t, report.Targets, 1)
	assert.InDelta(t, r.target(target).Body.Position.X, report.Targets[0].Present.Position[0], 0.001)
	assert.InDelta(t, 0.006*report.AgeMS, report.Targets[0].Present.Position[0]-report.Targets[0].Past.Position[0], 0.01)
	assert.Regexp(t, fmt.Sprintf(`^It hit the head of entity %v at [\d.]+ m, in a pose %.0f ms old; the target has since moved 1\.\d+ m, and the path misses`,
		target, report.AgeMS), report.Reason)
	assert.Equal(t, report.Reason, r.Shots()[0].Reason)
}

func TestEveryKindOfRecordIsExplainedAndDrawn(t *testing.T) {
	r := rangeOpen(t, rangeConfig{Cooldown: 1, Cover: []geom.Box{rangeBox(4, 0, -6, 6, 3, -5)}})
	shooter := r.joinAt(100 * time.Millisecond)
	open, hidden := r.place(rangeAt(0, 0, -10), geom.Vec3{}), r.place(rangeAt(10, 0, -10), geom.Vec3{})

	shooter.fireOn(open, rangeEye)
	shooter.fireOn(open, rangeAt(0.5, 1, 0))
	shooter.fireOn(hidden, rangeEye)
	shooter.fireAt(rangeAt(0, 1, 10))
	r.gunner(shooter).Gun.Jammed = true
	shooter.fireOn(open, rangeEye)

	records, scenery := r.Sim().Session.Shots()
	sentences := []string{
		fmt.Sprintf("It hit the body of entity %v at 9.7 m", open),
		fmt.Sprintf("It went its whole 100 m and missed the body of entity %v by 20 cm", open),
		fmt.Sprintf("It was stopped by the level at 7.07 m, 6.77 m short of the body of entity %v, which was in line.", hidden),
		"It went its whole 100 m and met nothing",
		"It was refused because the gun was jammed.",
	}
	require.Len(t, records, len(sentences))
	for i, sentence := range sentences {
		assert.Contains(t, shotreport.New(scenery, &records[i]).Reason, sentence)
		var picture bytes.Buffer
		require.NoError(t, shotreport.SVG(&picture, scenery, &records[i]))
		assert.NotContains(t, picture.String(), "NaN")
		assert.Contains(t, picture.String(), sentence[:20])
		assert.NoError(t, xml.Unmarshal(picture.Bytes(), new(struct{})))
	}
	assert.EqualValues(t, 1, r.stats().ShotsRefused)
}

func TestSessionKeepsOnlyItsLatestRecords(t *testing.T) {
	r := rangeOpen(t, rangeConfig{KeptShots: 3})
	shooter := r.joinAt(0)
	for range 8 {
		shooter.fireAt(rangeAt(0, 1, -10))
	}

	var ids []netsys.ShotID
	for _, shot := range r.Shots() {
		ids = append(ids, shot.ID)
	}
	assert.Equal(t, []netsys.ShotID{6, 7, 8}, ids)
	assert.EqualValues(t, 8, r.stats().Shots)
}
